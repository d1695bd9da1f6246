import { groupBy, sum } from '../../lists.ts';
import { type SpentAttempt, spentAttempts } from '../../store/attempts.ts';
import { evidenceOf } from '../../store/evidence.ts';
import type { Home } from '../../store/home.ts';
import { labelOf } from '../../workflow/delivery/deliveries.ts';
import type { Milestone } from '../../workflow/milestones.ts';
import type { Delivery, Run, Task } from '../../workflow/state.ts';
import { checksOf } from '../../workflow/task/checks.ts';
import { wasDoneByHand } from '../../workflow/task/overrides.ts';
import { doingOf, stageLabel } from '../views/labels.ts';
import { type TaskView, taskViews } from '../views/views.ts';
import { findingsOf } from './findings.ts';
import { beginsFixRound, type Moment, type RecordedMoment } from './moments.ts';
import { openIssues, openNotes } from './open-points.ts';
import { isWait, type Span, taskSpans, timeByKind } from './spans.ts';
import { usageOf } from './usage.ts';
import { wrongGuessesOf } from './wrong-guesses.ts';

export type TaskSummary = ReturnType<typeof taskSummaries>[number];
type TaskState = 'done' | 'skipped' | 'stale' | 'waiting' | 'under_way' | 'planned';
/** The paths that each commit changes, by its id. */
export type CommitFiles = ReadonlyMap<string, string[]>;

/** `former` is the delivery that a task which has left the state came after. */
type Row = { key: string; address: string; task?: Task; former?: string };

const MAX_FILES = 30;
const STAGE_CHANGES: Milestone['kind'][] = ['implementing', 'reviewing', 'queued', 'freed', 'visited', 'ended'];

/** The run's tasks, and those that only its history still knows, such as a final review that is over. */
export function taskSummaries(
  home: Home,
  run: Run,
  moments: readonly RecordedMoment[],
  until: number,
  files: CommitFiles,
) {
  const views = new Map(taskViews(run.tasks, run).map((view) => [view.key, view]));
  const attempts = groupBy(spentAttempts(home, run.id), ({ key }) => key);
  const momentsOf = groupBy(moments, ({ key }) => key);
  const tasks = inOrder(run, moments).map(({ key, address, task, former }) => {
    const view = views.get(key);
    const own = momentsOf.get(key) ?? [];
    const spent = (attempts.get(key) ?? []).map(({ key: _, ...attempt }) => attempt);
    const relevant = [...own, ...(momentsOf.get(null) ?? [])].sort((a, b) => a.entry.seq - b.entry.seq);
    const spans = spansOf(task, key, relevant, task?.work ? until : (own.at(-1)?.at ?? 0));
    const findings = findingsOf(own);
    const time = timeByKind(spans);
    return {
      key,
      ...(view ? factsOf(view) : factsOfFormer(address, own, reviewedDelivery(run, former))),
      is_review: run.review !== null,
      summary: task?.summary ?? reasonForNoChange(own),
      ...filesOf(task, files),
      issues: task?.work || task?.overrides.length || run.review ? openIssues(findings) : [],
      notes: task && !task.work && !task.commit && !run.review ? [] : openNotes(task, findings),
      checks: task ? checkResults(home, run, task) : [],
      checks_outdated: task !== undefined && hasOutdatedChecks(task),
      findings,
      fix_rounds: own.filter(beginsFixRound).length,
      wrong_guesses: wrongGuessesOf(own, spans, spent),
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

/** A task that ends with no commit keeps nothing of its work, so only the history has this. */
function reasonForNoChange(own: readonly RecordedMoment[]): string | null {
  const { entry } = own.at(-1) ?? {};
  return entry?.kind === 'unchanged' ? entry.said : null;
}

/** The first files of the task's commit, or else of its last checked change, and the number of all. */
function filesOf(task: Task | undefined, ofCommits: CommitFiles): { files: string[]; file_count: number } {
  const committed = task?.commit ? ofCommits.get(task.commit) : undefined;
  const { files = [], file_count = 0 } = task?.work?.snapshot ?? {};
  return committed ? { files: committed.slice(0, MAX_FILES), file_count: committed.length } : { files, file_count };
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
  const rows = run.tasks.map(
    (task): Row => ({
      key: task.key,
      address: task.address,
      task,
    }),
  );
  const known = new Set(rows.map(({ key }) => key));
  let previous: string | null = null;
  for (const { key, milestone, entry } of moments) {
    if (key === null || !STAGE_CHANGES.includes(milestone.kind)) continue;
    if (!known.has(key)) {
      const place = rows.findIndex((row) => row.key === previous);
      rows.splice(place + 1, 0, { key, address: entry.task ?? key, former: rows[place]?.task?.delivery });
    }
    known.add(key);
    previous = key;
  }
  return rows;
}

function factsOf(view: TaskView) {
  const { address, title, delivery, commit, alerts, overrides, unverified, last_verify_result, unchanged } = view;
  const stage =
    view.phase === 'done' && !commit && !unchanged && view.passed === null
      ? 'done, with no commit of this run'
      : stageLabel(view);
  const status = [stage, doingOf(view), view.stale && 'no longer in the plan'].filter(Boolean).join(', ');
  const progress = { is_final_review: view.extra === 'final_review', state: stateOf(view), status };
  return {
    address,
    title,
    delivery,
    ...progress,
    wait: view.wait,
    commit,
    unchanged,
    passed: view.passed,
    is_pass_outdated: view.is_pass_outdated,
    alerts,
    overrides,
    unverified,
    last_verify_result,
  };
}

/** The history does not say what a final review was of. It follows the last task of its delivery. */
function reviewedDelivery({ deliveries }: Run, after: string | undefined): Delivery | undefined {
  return deliveries.length > 1 ? deliveries.find(({ id, final_review: review }) => review && id === after) : undefined;
}

function factsOfFormer(address: string, own: readonly Moment[], reviewed: Delivery | undefined) {
  const isFinalReview = own.some(
    ({ milestone }) => milestone.kind === 'reviewing' && milestone.by === 'final-reviewer',
  );
  const [title, state, status] = isFinalReview
    ? ([`Final review${reviewed ? ` of ${labelOf(reviewed)}` : ''}`, 'done', 'done'] as const)
    : (['A task that was taken out', 'stale', 'no longer in the plan'] as const);
  const nothing = { wait: null, commit: null, alerts: [], overrides: [], unverified: [], last_verify_result: null };
  return {
    address,
    title,
    delivery: null,
    is_final_review: isFinalReview,
    state,
    status,
    unchanged: false,
    passed: null,
    is_pass_outdated: false,
    ...nothing,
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
    ...checks.map(({ command, passed, ending, tests = null }) => ({ command, passed, ending, tests })),
    ...notRun.map(({ command }) => ({ command, passed: null, ending: 'not run', tests: null })),
  ];
}

/** Whether the task's files may have changed since the checks last ran. */
function hasOutdatedChecks(task: Task): boolean {
  return task.verify_attempts > 0 && (task.phase === 'implementing' || wasDoneByHand(task));
}

/** Takes the task's moments and the run's, in order. */
function spansOf(task: Task | undefined, key: string, moments: readonly Moment[], until: number) {
  const relevant = [...moments];
  // The history has no entry for the start of a task's set-up.
  if (task?.started_at) {
    const at = Date.parse(task.started_at);
    const place = relevant.findLastIndex((moment) => moment.at <= at) + 1;
    relevant.splice(place, 0, { at, key, milestone: { kind: 'begun' } });
  }
  return taskSpans(relevant, until);
}

/** Each of a task's agent stages is at least one attempt, and two reviews at once are two. */
function unrecorded(task: Task | undefined, own: readonly Moment[], spent: readonly SpentAttempt[]): number {
  const agentsOf = ({ milestone }: Moment) =>
    milestone.kind === 'reviewing' && milestone.second
      ? 2
      : Number(milestone.kind === 'implementing' || milestone.kind === 'reviewing');
  const step = task?.work?.step;
  const lacksPlace = step?.kind === 'agent' && Boolean(task?.work?.place);
  const isLive = step?.kind === 'agent' && !step.wait && !lacksPlace && !spent.some(({ op }) => op === step.op);
  return Math.max(sum(own.map(agentsOf)) - Number(lacksPlace) - spent.length, isLive ? 1 : 0);
}
