import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { COMMIT_HOOKS } from '../../project/doctor/commits.ts';
import type { PrivateThings } from '../../store/far-runs.ts';
import { findProgram } from '../../system/environment/environment.ts';
import { filterIgnored, uncommittedAmong } from '../../system/git/files.ts';
import type { Git } from '../../system/git/git.ts';
import { hooksFolderOf } from '../../system/git/worktrees/commands.ts';
import { oneLine } from '../../text/printable.ts';
import { someOf } from '../../text/words.ts';
import { includedFiles } from '../../worktree/setup/local-files.ts';

const MAX_LISTED = 12;

interface Sending {
  host: string;
  place: string;
  /** The files that go with the plan, and those that it names but that do not. */
  paths: string[];
  withheld: string[];
  offered: PrivateThings;
}

/** What the start question says of a far run: where it runs, what leaves this machine, and what it will lack. */
export async function remarksOnSending(
  git: Git,
  { host, place, paths, withheld, offered }: Sending,
): Promise<string[]> {
  const [uncommitted, included, hooks, signs] = await Promise.all([
    notInCommits(git, paths),
    includedFiles(git),
    localHooks(git),
    git.isOn('commit.gpgsign'),
  ]);
  const staying = [...new Set([...included, ...withheld])].filter((path) => !offered.files.includes(path));
  const some = (names: string[]) => oneLine(someOf(names, MAX_LISTED));
  return [
    `It runs on ${host} (${place}), with the logins there. Its branches are fetched here.`,
    `It is sent the base's commits, the plan and your config${uncommitted.length > 0 ? `, with these uncommitted files: ${oneLine(uncommitted.join(', '))}` : '.'}`,
    ...remarksOnPrivate(offered),
    staying.length > 0 && `These files stay here, unless the host's "files" names them: ${some(staying)}`,
    hooks.length > 0 &&
      `These git hooks of yours are not sent, so they run there only if "setup" installs them: ${some(hooks)}`,
    signs && `Its commits are signed only if git on ${host} is set up for that.`,
  ].filter((remark) => remark !== false);
}

export function remarksOnPrivate({ env, files }: PrivateThings): string[] {
  return [
    ...(env.length > 0 ? [`With your yes it also gets these variables of yours: ${env.join(', ')}`] : []),
    ...(files.length > 0 ? [`With your yes it also gets these files: ${oneLine(files.join(', '))}`] : []),
  ];
}

/** A run that goes on asks no start question, so a note names the uncommitted files that are new to it. */
export async function remarksOnNewFiles(git: Git, paths: string[], known: readonly string[]): Promise<string[]> {
  const added = (await notInCommits(git, paths)).filter((path) => !known.includes(path));
  return added.length > 0 ? [`These uncommitted files were sent too: ${oneLine(added.join(', '))}`] : [];
}

/** The hooks that no commit holds. */
async function localHooks(git: Git): Promise<string[]> {
  const folder = await hooksFolderOf(git);
  const active = COMMIT_HOOKS.filter((name) => findProgram(join(folder, name), git.env, git.folder));
  const setting = await git.config('core.hooksPath');
  const committed = await Promise.all(active.map((name) => setting && git.resolve(`HEAD:${join(setting, name)}`)));
  return active.filter((_, index) => !committed[index]);
}

async function notInCommits(git: Git, paths: string[]): Promise<string[]> {
  const present = paths.filter((path) => existsSync(join(git.folder, path)));
  return (await Promise.all([uncommittedAmong(git, present), filterIgnored(git, present)])).flat();
}
