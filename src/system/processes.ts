import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync, realpathSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../errors.ts';
import { basicEnvironment } from './environment/environment.ts';
import { exec } from './exec.ts';
import { workingFolders } from './working-folders.ts';

/** Everything that an agent or a check starts inherits this variable. It finds daemons that no tree walk can. */
export const TAG_VARIABLE = 'KLIQUE_MARK';

const GRACE_MS = 3000;
const MAX_KILL_ROUNDS = 20;
const KERNEL_THREAD = 0x200000;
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
  let family = await findFamily(tag, root === null ? [] : [root], worktree);
  if (family.length === 0) return;
  for (const pid of family) signal(pid, 'SIGTERM');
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

/** One that has died counts as gone where the system tells, since in a container nobody may ever reap it. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0) && !/\) Z [^)]*$/.test(String(readProcFile(`/proc/${pid}/stat`)));
  } catch {
    return false;
  }
}

async function findFamily(tag: string, roots: readonly number[], worktree?: string): Promise<number[]> {
  const entry = `${TAG_VARIABLE}=${tag}`;
  const table = existsSync('/proc/self/stat') ? readProc(entry) : await readPs(entry);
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

function readProc(entry: string): ProcessEntry[] {
  return readdirSync('/proc').flatMap((name) => {
    if (!/^\d+$/.test(name)) return [];
    const stat = readProcFile(`/proc/${name}/stat`).toString('latin1');
    const [state, parent, , , , , flags] = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 7);
    if (!state || state === 'Z' || Number(flags) & KERNEL_THREAD) return [];
    const isTagged = readProcFile(`/proc/${name}/environ`).includes(`${entry}\0`);
    return [{ pid: Number(name), parent: Number(parent), isTagged }];
  });
}

const buffer = Buffer.allocUnsafe(64 * 1024);

/** Valid until the next call. There are hundreds to read at each hand-off, and `readFileSync` is several times slower. */
function readProcFile(path: string): Buffer {
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    const length = readSync(file, buffer, 0, buffer.length, null);
    return length < buffer.length ? buffer.subarray(0, length) : readFileSync(path);
  } catch {
    // The process has gone, or is another user's.
    return Buffer.alloc(0);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

async function readPs(entry: string): Promise<ProcessEntry[]> {
  const { stdout } = await exec('ps', ['-xEww', '-o', 'pid=,ppid=,stat=,command='], { env: basicEnvironment() });
  return stdout.split('\n').flatMap((line) => {
    const [, pid, parent, state, command = ''] = /^ *(\d+) +(\d+) +(\S+) *(.*)/.exec(line) ?? [];
    if (!state || state.startsWith('Z')) return [];
    const mayBeTagged = !/ (?:PATH|HOME)=/.test(command) && !PERSONAL.test(command);
    return [{ pid: Number(pid), parent: Number(parent), isTagged: `${line} `.includes(` ${entry} `), mayBeTagged }];
  });
}
