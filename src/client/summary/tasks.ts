import { type SpentAttempt, spentAttempts } from '../../store/attempts.ts';
import { evidenceOf } from '../../store/evidence.ts';
import type { Home } from '../../store/home.ts';
import type { Milestone } from '../../workflow/milestones.ts';
import type { Run, Task } from '../../workflow/state.ts';
import { checksOf } from '../../workflow/task/checks.ts';
import { wasDoneByHand } from '../../workflow/task/overrides.ts';
import { doingOf, stageLabel } from '../views/labels.ts';
import { type TaskView, taskViews } from '../views/views.ts';
import { findingsOf } from './findings.ts';
import type { Moment, RecordedMoment } from './moments.ts';
import { isWait, type Span, taskSpans, timeByKind } from './spans.ts';
import { sum, usageOf } from './usage.ts';

export type TaskSummary = ReturnType<typeof taskSummaries>[number];
type TaskState = 'done' | 'skipped' | 'stale' | 'waiting' | 'under_way' | 'planned';

const STAGE_CHANGES: Milestone['kind'][] = ['implementing', 'reviewing', 'queued', 'freed', 'visited', 'ended'];

/** The run's tasks, and those that only its history still knows, such as a final review that is over. */
export function taskSummaries(home: Home, run: Run, moments: readonly RecordedMoment[], until: number) {
  const views = new Map(taskViews(run.tasks, run).map((view) => [view.key, view]));
  const attempts = spentAttempts(home, run.id);
  const tasks = inOrder(run, moments).map(({ key, address, task }) => {
    const view = views.get(key);
    const own = moments.filter((moment) => moment.key === key);
    const spent = attempts.filter((attempt) => attempt.key === key).map(({ key: _, ...attempt }) => attempt);
    const spans = spansOf(task, key, moments, task?.work ? until : (own.at(-1)?.at ?? 0));
    const time = timeByKind(spans);
    return {
      key,
      ...(view ? factsOf(view) : factsOfFormer(address, own)),
      summary: task?.summary ?? null,
      checks: task ? checkResults(home, run, task) : [],
      checks_outdated: task !== undefined && hasOutdatedChecks(task),
      findings: findingsOf(own),
      fix_rounds: own.filter(({ milestone }) => milestone.kind === 'implementing' && milestone.isFix).length,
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

/** A task that has left the state comes after the task that was at work before it. */
function inOrder(run: Run, moments: readonly RecordedMoment[]) {
  const rows = run.tasks.map((task): { key: string; address: string; task?: Task } => ({
    key: task.key,
    address: task.address,
    task,
  }));
  const known = new Set(rows.map(({ key }) => key));
  let previous: string | null = null;
  for (const { key, milestone, entry } of moments) {
    if (key === null || !STAGE_CHANGES.includes(milestone.kind)) continue;
    if (!known.has(key))
      rows.splice(rows.findIndex((row) => row.key === previous) + 1, 0, { key, address: entry.task ?? key });
    known.add(key);
    previous = key;
  }
  return rows;
}

function factsOf(view: TaskView) {
  const { address, title, delivery, commit, overrides, unverified, last_verify_result } = view;
  const stage = view.phase === 'done' && !commit ? 'done, with no commit of this run' : stageLabel(view);
  const status = [stage, doingOf(view), view.stale && 'no longer in the plan'].filter(Boolean).join(', ');
  const progress = { is_final_review: view.extra === 'final_review', state: stateOf(view), status };
  return { address, title, delivery, ...progress, commit, overrides, unverified, last_verify_result };
}

function factsOfFormer(address: string, own: readonly Moment[]) {
  const isFinalReview = own.some(
    ({ milestone }) => milestone.kind === 'reviewing' && milestone.by === 'final-reviewer',
  );
  const [title, state, status] = isFinalReview
    ? (['Final review', 'done', 'done'] as const)
    : (['A task that was taken out', 'stale', 'no longer in the plan'] as const);
  const nothing = { commit: null, overrides: [], unverified: [], last_verify_result: null };
  return { address, title, delivery: null, is_final_review: isFinalReview, state, status, ...nothing };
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

/** Whether the task's files may have changed since the checks last ran. */
function hasOutdatedChecks(task: Task): boolean {
  return task.verify_attempts > 0 && (task.phase === 'implementing' || wasDoneByHand(task));
}

function spansOf(task: Task | undefined, key: string, moments: readonly Moment[], until: number) {
  const relevant = moments.filter((moment) => moment.key === key || moment.key === null);
  // The history has no entry for the start of a task's set-up.
  if (task?.started_at) {
    const at = Date.parse(task.started_at);
    const place = relevant.findLastIndex((moment) => moment.at <= at) + 1;
    relevant.splice(place, 0, { at, key, milestone: { kind: 'begun' } });
  }
  return taskSpans(relevant, until);
}

/** Each of a task's agent stages is at least one attempt. */
function unrecorded(task: Task | undefined, own: readonly Moment[], spent: readonly SpentAttempt[]): number {
  const stages = own.filter(
    ({ milestone }) => milestone.kind === 'implementing' || milestone.kind === 'reviewing',
  ).length;
  const step = task?.work?.step;
  const isLive = step?.kind === 'agent' && !step.wait && !spent.some(({ op }) => op === step.op);
  return Math.max(stages - spent.length, isLive ? 1 : 0);
}
