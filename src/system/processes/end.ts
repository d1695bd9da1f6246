import { existsSync, realpathSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../errors.ts';
import { hasProc, listPids, listProcesses, ps, readProcFile, workingFolders } from './table.ts';

/** Everything that an agent or a check starts inherits this variable. It finds daemons that no tree walk can. */
export const TAG_VARIABLE = 'KLIQUE_MARK';

/** Has the same value inside a sandbox whose own processes, at a SIGTERM, would kill what they run. */
export const INNER_TAG_VARIABLE = 'KLIQUE_INNER_MARK';

const GRACE_MS = 3000;
const MAX_KILL_ROUNDS = 20;
/** What a person may well have started from a worktree: a terminal multiplexer or an application. */
const PERSONAL = /^(?:\S*\/)?(?:tmux|screen|zellij)\b|\.app\/Contents\//i;

interface ProcessEntry {
  pid: number;
  parent: number;
  isTagged: boolean;
  /** It shows no environment, so it may have the tag all the same. */
  mayBeTagged?: boolean;
}

/**
 * Ends the processes with this tag and everything under them or under `root`: SIGTERM, then SIGKILL after 3 s.
 * macOS hides the tag of its own programs, such as sh, and of any that sets its title. Such an orphan is known by
 * working in `worktree`.
 */
export async function endProcesses(tag: string, root: number | null = null, worktree?: string): Promise<void> {
  if (root === null && hasProc() && !listPids().some((pid) => hasEntry(pid, `${TAG_VARIABLE}=${tag}`))) return;
  let family = await findFamily(tag, root === null ? [] : [root], worktree);
  if (family.length === 0) return;
  const inner = family.filter((pid) => hasEntry(pid, `${INNER_TAG_VARIABLE}=${tag}`));
  for (const pid of inner.length > 0 ? inner : family) signal(pid, 'SIGTERM');
  const deadline = performance.now() + GRACE_MS;
  for (let pauseMs = 2; family.length > 0 && performance.now() < deadline; pauseMs = Math.min(pauseMs * 2, 100)) {
    await sleep(pauseMs);
    family = await findFamily(tag, family);
  }
  for (let round = 0; family.length > 0 && round < MAX_KILL_ROUNDS; round++) {
    for (const pid of family) signal(pid, 'SIGKILL');
    await sleep(10);
    family = await findFamily(tag, family);
  }
}

/** A negative id means a process group. One that is gone already is no error. */
export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if (!hasCode(error, 'ESRCH', 'EPERM')) throw error;
  }
}

async function findFamily(tag: string, roots: readonly number[], worktree?: string): Promise<number[]> {
  const table = await readTable(`${TAG_VARIABLE}=${tag}`);
  const known = [...roots, ...(worktree ? await orphansIn(worktree, table) : [])];
  const heads = table.filter(({ pid, isTagged }) => isTagged || known.includes(pid));
  return withDescendants(heads, table).flatMap(({ pid }) => (pid === process.pid ? [] : pid));
}

function withDescendants(heads: readonly ProcessEntry[], table: readonly ProcessEntry[]): ProcessEntry[] {
  const family = new Set(heads);
  for (const member of family) {
    for (const other of table) if (other.parent === member.pid) family.add(other);
  }
  return [...family];
}

/** One with a descendant that shows an environment without the tag is someone else's. */
async function orphansIn(worktree: string, table: readonly ProcessEntry[]): Promise<number[]> {
  const orphans = table.filter(({ parent, mayBeTagged }) => parent === 1 && mayBeTagged);
  if (orphans.length === 0 || !existsSync(worktree)) return [];
  const inside = `${realpathSync(worktree)}/`;
  const folders = await workingFolders(orphans.map(({ pid }) => pid));
  return orphans
    .filter(({ pid }) => `${folders.get(pid)}/`.startsWith(inside))
    .filter((orphan) => withDescendants([orphan], table).every(({ isTagged, mayBeTagged }) => isTagged || mayBeTagged))
    .map(({ pid }) => pid);
}

async function readTable(entry: string): Promise<ProcessEntry[]> {
  if (hasProc()) return listProcesses().map(({ pid, parent }) => ({ pid, parent, isTagged: hasEntry(pid, entry) }));
  return [...(await ps('-xEww', 'ppid=,stat=,command='))].flatMap(([pid, line]) => {
    const [, parent, state, command = ''] = /^(\d+) +(\S+) *(.*)/.exec(line) ?? [];
    if (!state || state.startsWith('Z')) return [];
    const mayBeTagged = !/ (?:PATH|HOME)=/.test(command) && !PERSONAL.test(command);
    return [{ pid, parent: Number(parent), isTagged: `${line} `.includes(` ${entry} `), mayBeTagged }];
  });
}

function hasEntry(pid: number, entry: string): boolean {
  // Most processes are the kernel's or another user's. This tells so without the cost of an exception.
  return existsSync(`/proc/${pid}/exe`) && readProcFile(`/proc/${pid}/environ`).includes(`${entry}\0`);
}
