import {
  type DeliveryView,
  type Finding,
  KIND_NAMES,
  prText,
  SPAN_KINDS,
  type SpanKind,
  type Summary,
  type TaskSummary,
  tasksNamed,
  type Usage,
} from '../client/views/index.ts';
import { oneLine } from '../text/printable.ts';
import { count, duration, someOf } from '../text/words.ts';

// The words that the text and the page share.

const TASK_MARKS: Record<TaskSummary['state'], string> = {
  done: '✓',
  skipped: '-',
  stale: '-',
  waiting: '?',
  under_way: '●',
  planned: '○',
};

const DELIVERY_STATES: Record<DeliveryView['state'], string> = {
  pending: 'not started',
  in_progress: 'in progress',
  kept: 'left on its branch',
  open: 'pull request open',
  merged: 'merged',
  completed: 'completed',
};

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

export function deliveryState(delivery: DeliveryView): string {
  return delivery.state === 'open' ? `pull request ${prText(delivery)}` : DELIVERY_STATES[delivery.state];
}

/** The run's time and when it was. A watch or a wait in the queue may last for days, so that time is told apart. */
export function timeTotal({ start_ms, end_ms, elapsed_ms, time_ms: time }: Summary['totals']) {
  const apart = (['queue', 'watch'] as const).filter((kind) => time[kind] > 0);
  return {
    worked: lasting(elapsed_ms - time.queue - time.watch),
    apart: apart.map((kind) => `plus ${lasting(time[kind])} ${KIND_NAMES[kind]}, `).join(''),
    period: `${clock(start_ms)} to ${clock(end_ms)}`,
  };
}

export function taskMark({ passed, is_pass_outdated: isOutdated, overrides, alerts, state }: TaskSummary): string {
  if (passed === false) return '✗';
  if (isOutdated) return '!';
  return overrides.length + alerts.length > 0 ? '!' : TASK_MARKS[state];
}

export function fileList({ files, file_count: total }: TaskSummary, max: number): string {
  const shown = files.slice(0, max).map(oneLine);
  return shown.join(', ') + (total > shown.length ? ` and ${total - shown.length} more` : '');
}

/** Alerts have a section of their own. */
export function otherConcerns({ concerns }: Summary): Summary['concerns'] {
  return concerns.filter(({ kind }) => kind !== 'alert');
}

export function lasting(ms: number): string {
  return ms < 500 ? '<1 s' : duration(ms);
}

export function timeShares(time: Record<SpanKind, number>) {
  return SPAN_KINDS.map((kind) => ({ kind, name: KIND_NAMES[kind], ms: time[kind] })).filter(({ ms }) => ms > 0);
}

export function overlapRemark(tasks: readonly TaskSummary[]): string | false {
  const hasOverlap = tasks.some(({ beside }) => beside.length > 0);
  return hasOverlap && 'Tasks ran side by side, so their times add up to more than the run took.';
}

export function cost(usd: number | null, unknowns = 0): string {
  if (usd === null) return 'unknown';
  // A small cost must not round to nothing.
  const amount = usd > 0 && usd < 0.01 ? Number(usd.toPrecision(2)).toString() : usd.toFixed(2);
  return `${unknowns > 0 ? 'at least ' : ''}$${amount}`;
}

/** The count leaves out tokens that were read from a cache, as a budget does. */
export function tokenCount(tokens: Usage['tokens'], unknowns = 0): string {
  if (!tokens) return 'unknown';
  return `${unknowns > 0 ? 'at least ' : ''}${compact.format(tokens.input + tokens.output)}`;
}

export function tokenParts({ input, cached, output }: NonNullable<Usage['tokens']>): string {
  return `${compact.format(input)} in, ${compact.format(output)} out, plus ${compact.format(cached)} cached`;
}

/** A program that reports neither would fill each line with "unknown", which the totals say once. */
export function usageFacts(usage: Pick<Usage, 'tokens' | 'usd'> & Partial<Usage>): string[] {
  if (usage.tokens === null && usage.usd === null) return [];
  return [
    `tokens ${tokenCount(usage.tokens, usage.attempts_without_tokens)}`,
    `cost ${cost(usage.usd, usage.attempts_without_usd)}`,
  ];
}

/** What all attempts took together. With no attempt there is nothing to say. */
export function usageTotals(usage: Usage): [name: string, value: string, remark: string | null][] {
  const { attempts, tokens, usd, attempts_without_usd: unknowns } = usage;
  if (attempts === 0) return [];
  const gap = unknowns > 0 ? `no cost is known for ${unknowns} of ${count(attempts, 'attempt')}` : null;
  return [
    ['Tokens', tokenCount(tokens, usage.attempts_without_tokens), tokens && tokenParts(tokens)],
    ['Cost', cost(usd, unknowns), gap],
  ];
}

export function taskFacts({ elapsed_ms: elapsed, fix_rounds: rounds, replays, beside, usage }: TaskSummary): string[] {
  return [
    ...(elapsed > 0 ? [lasting(elapsed)] : []),
    ...(rounds > 0 ? [count(rounds, 'fix round')] : []),
    ...(replays > 0 ? [count(replays, 'replay')] : []),
    ...(beside.length > 0 ? [`beside ${beside.length > 1 ? 'tasks' : 'task'} ${someOf(beside, 8)}`] : []),
    ...usageFacts(usage),
  ];
}

export function agentTotals({ usage, fix_rounds: rounds, wrong_guesses: guesses }: Summary['totals']): string {
  const wrong = guesses > 0 ? `, ${guesses} wrong ${guesses > 1 ? 'guesses' : 'guess'}` : '';
  return `${count(usage.attempts, 'attempt')}, ${count(rounds, 'fix round')}${wrong}`;
}

export function wrongGuessText(guess: TaskSummary['wrong_guesses'][number]): string {
  const { lacked, found_by: by, spent_ms: spentMs, usd, waited_ms: waitedMs } = guess;
  const spent = lasting(spentMs) + (usd === null ? '' : ` and ${cost(usd)}`);
  const found = by === 'checks' ? `Its checks failed after ${spent}` : `Its implementer said so after ${spent}`;
  return `Wrong guess: it lacked ${tasksNamed(lacked)}. ${found}, and it waited ${lasting(waitedMs)}.`;
}

/** Neither an empty list of checks nor an old result may look like a pass. */
export function checksCaveat(task: TaskSummary): string | null {
  const { checks, commit, last_verify_result: result } = task;
  if (checks.length > 0) return task.checks_outdated ? 'its files may have changed since these checks ran' : null;
  return result === 'no checks' ? 'no checks' : commit && 'no check result is recorded';
}

export function findingHeading({ round, by, approved, output }: Finding): string {
  return `Round ${round}: the ${by} ${approved ? 'approved' : output === null ? 'asked for changes' : 'sent it back'}`;
}

const TIME_FORMATS = {
  usual: { month: 'short', day: 'numeric' },
  full: { year: 'numeric', month: 'short', day: 'numeric', timeZoneName: 'short' },
  weekday: { weekday: 'short' },
  minutes: {},
  seconds: { second: '2-digit' },
} as const;

// Making a format takes far longer than using it, and a large page has thousands of times.
const formats: Record<string, Intl.DateTimeFormat> = {};

/** Times are in the zone of the machine that makes the summary. */
export function clock(at: number | string, format: keyof typeof TIME_FORMATS = 'usual'): string {
  const time = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
  formats[format] ??= new Intl.DateTimeFormat('en', { ...time, ...TIME_FORMATS[format] });
  return formats[format].format(new Date(at));
}

/** Without this, a summary with no alerts would say more than klique knows. */
export function alertsOffRemark({ alerts_off: kinds }: Summary): string | false {
  return kinds.length > 0 && `The config turns these alerts off: ${kinds.join(', ')}.`;
}
