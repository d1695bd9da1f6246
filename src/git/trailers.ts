import { oneLine, printable } from '../text/printable.ts';
import type { Git } from './git.ts';

const RECENT_COMMITS = 2000;

export interface TaskName {
  /** Relative to the checkout. */
  plan: string;
  title: string;
  /** 1 for the first task with this title. */
  occurrence: number;
}

export interface TaskCommit {
  commit: string;
  /** As `taskLabel` gives it. */
  label: string;
  overrides: string[];
}

export function taskLabel({ plan, title, occurrence }: TaskName): string {
  return oneLine(`${plan}: ${title}${occurrence > 1 ? ` (#${occurrence})` : ''}`);
}

/** The trailers are written by hand: `git commit --trailer` loses them after a `---` line. */
export function withTrailers(message: string, task: TaskName, tree: string, overrides: readonly string[]): string {
  const trailers = [
    `Klique-Task: ${taskLabel(task)}`,
    `Klique-Tree: ${tree}`,
    ...overrides.map((override) => `Klique-Override: ${oneLine(override)}`),
  ];
  // A plan's message must not be able to mark another task as done.
  const body = printable(message)
    .trim()
    .replace(/^(?= *Klique-\w+:)/gm, '> ');
  return `${body}\n\n${trailers.join('\n')}\n`;
}

/** The message less klique's own lines, and what those say. */
export function splitTrailers(message: string): { body: string; trailers: string } {
  const own = /^Klique-(Task|Tree|Override): .*\n?/gm;
  return { body: message.replace(own, ''), trailers: (message.match(own) ?? []).map((line) => line.trim()).join('\n') };
}

/** Searches the whole message, since a commit-msg hook may have added a paragraph after ours. A squash merge indents them. */
export function trailerValues(message: string, key: 'Task' | 'Tree' | 'Override'): string[] {
  return [...message.matchAll(new RegExp(`^ *Klique-${key}: (.*)$`, 'gm'))].map((match) => match[1] ?? '');
}

/** The tasks that a branch holds beyond its base, newest first, less those that were reverted. */
export function findTaskCommits(git: Git, base: string, tip: string): Promise<TaskCommit[]> {
  return taskCommitsIn(git, `${base}..${tip}`);
}

/** The same for the last stretch of a commit's history. */
export function findRecentTaskCommits(git: Git, tip: string): Promise<TaskCommit[]> {
  return taskCommitsIn(git, `--max-count=${RECENT_COMMITS}`, tip);
}

async function taskCommitsIn(git: Git, ...range: string[]): Promise<TaskCommit[]> {
  const records = await git.list(['log', '-z', '--no-show-signature', '--format=%H %B', ...range, '--']);
  const reverted = new Set<string>();
  return records.flatMap((record) => {
    const commit = record.slice(0, record.indexOf(' '));
    if (reverted.has(commit)) return [];
    for (const [, id = ''] of record.matchAll(/^This reverts commit ([0-9a-f]{40,})/gm)) reverted.add(id);
    const overrides = trailerValues(record, 'Override');
    return trailerValues(record, 'Task').map((label) => ({ commit, label, overrides }));
  });
}
