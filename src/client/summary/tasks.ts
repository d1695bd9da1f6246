import { type SpentAttempt, spentAttempts } from '../../store/attempts.ts';
import { evidenceOf } from '../../store/evidence.ts';
import type { Home } from '../../store/home.ts';
import type { Entry, Run, Task } from '../../workflow/state.ts';
import { checksOf } from '../../workflow/task/checks.ts';
import { DONE_BY_HAND } from '../../workflow/task/overrides.ts';
import { doingOf, stageLabel } from '../views/labels.ts';
import { type TaskView, taskViews } from '../views/views.ts';
import type { Mark } from './cues.ts';
import { findingsOf } from './findings.ts';
import { isWait, type Span, taskSpans, timeByKind } from './spans.ts';
import { sum, usageOf } from './usage.ts';

export type TaskSummary = ReturnType<typeof taskSummaries>[number];
type TaskState = 'done' | 'skipped' | 'stale' | 'waiting' | 'under_way' | 'planned';

/** The run's tasks, and those that only its history still knows, such as a final review that is over. */
export function taskSummaries(home: Home, run: Run, entries: readonly Entry[], marks: readonly Mark[], until: number) {
  const views = new Map(taskViews(run.tasks, run).map((view) => [view.key, view]));
  const attempts = spentAttempts(home, run.id);
  const tasks = inOrder(run, entries).map(({ key, address, task }) => {
    const view = views.get(key);
    const own = marks.filter((mark) => mark.key === key);
    const spent = attempts.filter((attempt) => attempt.key === key).map(({ key: _, ...attempt }) => attempt);
    const spans = spansOf(task, key, marks, task?.work ? until : (own.at(-1)?.at ?? 0));
    const time = timeByKind(spans);
    return {
      key,
      ...(view ? factsOf(view) : factsOfFormer(address, own)),
      summary: task?.summary ?? null,
      checks: task ? checkResults(home, run, task) : [],
      checks_outdated: task !== undefined && hasOutdatedChecks(task),
      findings: findingsOf(own),
      fix_rounds: own.filter(({ cue }) => cue.kind === 'implementing' && cue.isFix).length,
      replays: task?.replays ?? 0,
      elapsed_ms: sum(Object.values(time)),
      time_ms: time,
      usage: usageOf(spent, unrecorded(task, own, spent)),
      attempts: spent,
      spans,
    };
  });
  const beside = overlaps(tasks);
  return tasks.map((task, index) => ({ ...task, beside: beside[index] ?? [] }));
}

/** For each task, those whose agents or checks were at work while its own were. */
function overlaps(tasks: readonly { address: string; spans: Span[] }[]): string[][] {
  const work = tasks
    .flatMap(({ spans }, index) => spans.map((span) => ({ ...span, index })))
    .filter((span) => !isWait(span) && span.kind !== 'klique')
    .sort((a, b) => a.start_ms - b.start_ms);
  const met = tasks.map(() => new Set<number>());
  let open: typeof work = [];
  for (const span of work) {
    open = open.filter(({ end_ms: end }) => end > span.start_ms);
    for (const { index } of open) {
      met[index]?.add(span.index);
      met[span.index]?.add(index);
    }
    open.push(span);
  }
  return met.map((others) => [...others].sort((a, b) => a - b).flatMap((index) => tasks[index]?.address ?? []));
}

/** One that has left the state comes after the task that was at work before it. */
function inOrder(run: Run, entries: readonly Entry[]) {
  const rows = run.tasks.map((task): { key: string; address: string; task?: Task } => ({
    key: task.key,
    address: task.address,
    task,
  }));
  const known = new Set(rows.map(({ key }) => key));
  let previous: string | null = null;
  for (const { key, task: address, event } of entries) {
    if (key === null || (event !== 'stage' && event !== 'commit')) continue;
    if (!known.has(key))
      rows.splice(rows.findIndex((row) => row.key === previous) + 1, 0, { key, address: address ?? key });
    known.add(key);
    previous = key;
  }
  return rows;
}

function factsOf(view: TaskView) {
  const { address, title, commit, overrides, unverified, last_verify_result } = view;
  const state = stateOf(view);
  const stage = view.phase === 'done' && !commit ? 'done, with no commit of this run' : stageLabel(view);
  const status = [stage, doingOf(view), view.stale && 'no longer in the plan'].filter(Boolean).join(', ');
  const delivery: string | null = view.delivery;
  const isFinalReview = view.extra === 'final_review';
  return {
    address,
    title,
    delivery,
    is_final_review: isFinalReview,
    state,
    status,
    commit,
    overrides,
    unverified,
    last_verify_result,
  };
}

function factsOfFormer(
  address: string,
  own: readonly Mark[],
): Omit<ReturnType<typeof factsOf>, 'delivery'> & { delivery: null } {
  const isFinalReview = own.some(({ cue }) => cue.kind === 'reviewing' && cue.by === 'final reviewer');
  return {
    address,
    title: isFinalReview ? 'Final review' : 'A task that was taken out',
    delivery: null,
    is_final_review: isFinalReview,
    state: isFinalReview ? 'done' : 'stale',
    status: isFinalReview ? 'done' : 'no longer in the plan',
    commit: null,
    overrides: [],
    unverified: [],
    last_verify_result: null,
  };
}

function stateOf({ phase, skipped, stale, question, under_way: isUnderWay }: TaskView): TaskState {
  if (stale) return 'stale';
  if (phase === 'done') return question ? 'waiting' : 'done';
  if (skipped) return 'skipped';
  return question ? 'waiting' : isUnderWay ? 'under_way' : 'planned';
}

/** A check that has not run has `passed: null`. */
function checkResults(home: Home, run: Run, task: Task) {
  const { checks } = evidenceOf(home, run, task);
  const lacksSome = task.work !== null || task.overrides.length > 0;
  const notRun = lacksSome
    ? checksOf(run, task).filter((one) => !checks.some((ran) => ran.command === one.command))
    : [];
  return [
    ...checks.map(({ command, passed, ending }) => ({ command, passed, ending })),
    ...notRun.map(({ command }) => ({ command, passed: null, ending: 'not run' })),
  ];
}

/** Its files may have changed since the checks last ran. */
function hasOutdatedChecks({ phase, overrides, verify_attempts: runs }: Task): boolean {
  return runs > 0 && (phase === 'implementing' || overrides.includes(DONE_BY_HAND));
}

function spansOf(task: Task | undefined, key: string, marks: readonly Mark[], until: number) {
  const moments = marks.filter((mark) => mark.key === key || mark.key === null);
  // The history has no entry for the start of a task's set-up.
  if (task?.started_at) {
    const at = Date.parse(task.started_at);
    const place = moments.findLastIndex((mark) => mark.at <= at) + 1;
    moments.splice(place, 0, { at, key, cue: { kind: 'begun' }, detail: null });
  }
  return taskSpans(moments, until);
}

/** Each of a task's agent stages is at least one attempt. */
function unrecorded(task: Task | undefined, own: readonly Mark[], spent: readonly SpentAttempt[]): number {
  const stages = own.filter(({ cue }) => cue.kind === 'implementing' || cue.kind === 'reviewing').length;
  const step = task?.work?.step;
  const isLive = step?.kind === 'agent' && !step.wait && !spent.some(({ op }) => op === step.op);
  return Math.max(stages - spent.length, isLive ? 1 : 0);
}
