import type { Git } from '../git.ts';

/** The commits that `tip` leads to and none of `not` does. */
export interface Range {
  tip: string;
  not: readonly string[];
  /** Also leaves out what this remote's branches have. `*` stands for every remote. */
  notOnRemote?: string;
  only?: 'merges' | 'no-merges' | 'first-parent';
}

/** Oldest first. */
export function listCommits(git: Git, range: Range): Promise<string[]> {
  return git.lines(['rev-list', '--reverse', ...argumentsOf(range)]);
}

export async function countCommits(git: Git, range: Range): Promise<number> {
  return Number(await git.run(['rev-list', '--count', ...argumentsOf(range)]));
}

/** The newest few, a line each with its id, author and subject. */
export function describeCommits(git: Git, range: Range, most: number): Promise<string> {
  return git.run(['log', `-${most}`, '--no-show-signature', '--format=%h %an: %s', ...argumentsOf(range)]);
}

/** The newest few, each with git's own words for its age and for how much it changes. */
export async function readLog(git: Git, range: Range, most: number) {
  const options = [
    `-${most}`,
    '--no-show-signature',
    '--no-color',
    '--shortstat',
    '--format=%x1e%H%x00%cr%x00%s%x00%B%x00',
  ];
  const [, ...records] = (await git.run(['log', ...options, ...argumentsOf(range)])).split('\x1e');
  return records.map((record) => {
    const [commit = '', age = '', subject = '', message = '', summary = ''] = record.split('\0');
    return { commit, age, subject, message, summary: summary.trim() };
  });
}

/** Oldest first. */
export function listSubjects(git: Git, range: Range): Promise<string[]> {
  return git.lines(['log', '--reverse', '--no-show-signature', '--format=%s', ...argumentsOf(range)]);
}

/** The newest commit of the range that was made since this time, if any. */
export function commitSince(git: Git, range: Range, time: string): Promise<string | null> {
  return git.ask(['rev-list', '--max-count=1', `--since=${time}`, ...argumentsOf(range)]);
}

function argumentsOf({ tip, not, notOnRemote, only }: Range): string[] {
  return [
    ...(only ? [`--${only}`] : []),
    tip,
    '--not',
    ...not,
    ...(notOnRemote ? [`--remotes=${notOnRemote}`] : []),
    '--',
  ];
}

export interface Commit {
  commit: string;
  tree: string;
  parents: string;
  message: string;
}

/** Each comes after its parents. */
export async function readCommits(git: Git, range: Range): Promise<Commit[]> {
  const options = ['-z', '--reverse', '--topo-order', '--no-show-signature', '--format=%H%n%T%n%P%n%B'];
  return (await git.list(['log', ...options, ...argumentsOf(range)])).map((record) => {
    const [commit = '', tree = '', parents = '', ...lines] = record.split('\n');
    return { commit, tree, parents, message: lines.join('\n') };
  });
}

export async function readCommit(git: Git, revision: string): Promise<Commit | null> {
  const found = await git.ask(['log', '-1', '--no-show-signature', '--format=%H%x00%T%x00%P%x00%B', revision, '--']);
  const [commit, tree = '', parents = '', message = ''] = found?.split('\0') ?? [];
  return commit ? { commit, tree, parents, message } : null;
}
