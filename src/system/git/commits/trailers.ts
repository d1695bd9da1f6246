import { createHash } from 'node:crypto';
import { fitLine, MAX_COMMIT_LINE } from '../../../text/commit-line.ts';
import { defuse } from '../../../text/forge-triggers.ts';
import { oneLine, printable } from '../../../text/printable.ts';
import type { Git } from '../git.ts';
import { alertValue, type RecordedAlert, readAlertValue } from './alert-trailer.ts';
import { foldTrailer, unfoldValue } from './folding.ts';

const RECENT_COMMITS = 2000;
const MAX_ALERTS = 40;
const TASK_KEY = 'Klique-Task: ';
/** Ends a task's trailer that does not have its name word for word. */
const STATED_LABEL = / \[id ([0-9a-f]{12})\]$/;
/** A squash merge indents the lines. Only an override or an alert is ever folded. */
const TRAILER = /^( *)Klique-(?:(Task|Tree): (.*)|(Override|Alert): (.*(?:\n\1 +(?!Klique-)\S.*)*))$\n?/gm;

interface TaskName {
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
  /** Whether its trailers name this plan. One that was shortened may not. */
  names(plan: string): boolean;
  overrides: string[];
  alerts: RecordedAlert[];
}

/** What a task's commit is known by, whichever form its trailer has: a hash of its whole name. */
export function taskLabel(task: TaskName): string {
  return hashOf(wholeName(task));
}

/** The trailers are written by hand: `git commit --trailer` loses them after a `---` line. */
export function withTrailers(
  message: string,
  task: TaskName,
  tree: string,
  overrides: readonly string[],
  width = MAX_COMMIT_LINE,
  alerts: readonly RecordedAlert[] = [],
): string {
  const trailers = [
    taskTrailer(task, width),
    `Klique-Tree: ${tree}`,
    ...overrides.map((override) => foldTrailer('Klique-Override', oneLine(override), width)),
    ...alerts.slice(0, MAX_ALERTS).map((alert) => foldTrailer('Klique-Alert', alertValue(alert), width)),
  ];
  // A plan's message must not be able to mark another task as done.
  const body = printable(message)
    .trim()
    .replace(/^(?= *Klique-\w+:)/gm, '> ');
  return `${body}\n\n${trailers.join('\n')}\n`;
}

/** The message less klique's own lines, and what those say. */
export function splitTrailers(message: string): { body: string; trailers: string } {
  const trailers = (message.match(TRAILER) ?? []).map((trailer) => trailer.trim());
  return { body: message.replace(TRAILER, ''), trailers: trailers.join('\n') };
}

/** Searches the whole message, since a commit-msg hook may have added a paragraph after ours. A task's is its label. */
export function trailerValues(message: string, key: 'Task' | 'Tree' | 'Override' | 'Alert'): string[] {
  return [...message.matchAll(TRAILER)].flatMap(([, , plainKey, value = '', foldedKey, folded = '']) => {
    if ((plainKey ?? foldedKey) !== key) return [];
    if (foldedKey) return unfoldValue(folded);
    return key === 'Task' ? (STATED_LABEL.exec(value)?.[1] ?? hashOf(value)) : value;
  });
}

/** The tasks that a branch holds beyond its base, newest first, less those that were reverted. */
export function findTaskCommits(git: Git, base: string, tip: string): Promise<TaskCommit[]> {
  return taskCommitsIn(git, `${base}..${tip}`);
}

/** The same for the last stretch of a commit's history. */
export function findRecentTaskCommits(git: Git, tip: string): Promise<TaskCommit[]> {
  return taskCommitsIn(git, `--max-count=${RECENT_COMMITS}`, tip);
}

/** The whole name where that fits and is harmless. Otherwise as much of it as helps a reader, and the label. */
function taskTrailer(task: TaskName, width: number): string {
  const whole = TASK_KEY + wholeName(task);
  const named = wholeName({ ...task, occurrence: 1 });
  if (whole.length <= width && defuse(named) === named && !STATED_LABEL.test(whole)) return whole;
  const label = ` [id ${taskLabel(task)}]`;
  const room = width - TASK_KEY.length - label.length;
  return TASK_KEY + fitLine(named.length <= room ? named : task.title, room) + label;
}

function wholeName({ plan, title, occurrence }: TaskName): string {
  return oneLine(`${plan}: ${title}${occurrence > 1 ? ` (#${occurrence})` : ''}`);
}

function hashOf(name: string): string {
  return createHash('sha256').update(name).digest('hex').slice(0, 12);
}

async function taskCommitsIn(git: Git, ...range: string[]): Promise<TaskCommit[]> {
  const records = await git.list(['log', '-z', '--no-show-signature', '--format=%H %B', ...range, '--']);
  const reverted = new Set<string>();
  return records.flatMap((record) => {
    const commit = record.slice(0, record.indexOf(' '));
    if (reverted.has(commit)) return [];
    for (const [, id = ''] of record.matchAll(/^This reverts commit ([0-9a-f]{40,})/gm)) reverted.add(id);
    const overrides = trailerValues(record, 'Override');
    const alerts = trailerValues(record, 'Alert').flatMap((value) => readAlertValue(value) ?? []);
    const names = (plan: string) => record.includes(`${TASK_KEY}${plan}: `);
    return trailerValues(record, 'Task').map((label) => ({ commit, label, names, overrides, alerts }));
  });
}
