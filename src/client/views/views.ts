import { basename } from 'node:path';
import type { Activity, Instance } from '../../store/instances.ts';
import { paragraphs } from '../../text/words.ts';
import { BARE, type Spelling } from '../../wording/commands.ts';
import { spellQuestion } from '../../wording/questions.ts';
import { describeQueueWait } from '../../wording/queue.ts';
import { describeOverride, ROLE_NAMES } from '../../wording/terms.ts';
import { describeCiGap } from '../../wording/watch.ts';
import { labelOf } from '../../workflow/delivery/deliveries.ts';
import { isBusy, wantedJob } from '../../workflow/next.ts';
import { tasksUnder } from '../../workflow/parallel/bases.ts';
import { isConcurrent } from '../../workflow/parallel/pace.ts';
import { blockers, blockersInOrder } from '../../workflow/parallel/waiting.ts';
import { advanceDoes, awaitsBase, baseOf, isActive, isWithdrawn, openQuestions } from '../../workflow/queries.ts';
import { isHeld } from '../../workflow/queue/order.ts';
import type { AgentSpec, Delivery, Job, Run, Task, WordedQuestion } from '../../workflow/state.ts';
import { overridesOf } from '../../workflow/task/overrides.ts';
import { agentOf } from '../../workflow/task/roles.ts';
import { endedUnchanged } from '../../workflow/watch/replies.ts';
import { activityOf, checkingOp } from './activity.ts';
import { alertView, alertViews } from './alerts.ts';
import { pullRequestView, watchView } from './pull-requests.ts';
import { type ReadRun, reviewView } from './review.ts';
import { waitsIn } from './waits.ts';

export type { Move } from '../../workflow/events.ts';
export type { Flags, WordedEntry as Entry } from '../../workflow/state.ts';

export const NO_PLAN_FOUND = 'There is no plan with tasks in docs/plans/ or the other usual places.';

// These are the shapes of `klique status --json`, which scripts rely on.

export interface QuestionView extends WordedQuestion {
  task: string | null;
  delivery: string | null;
  plan: string;
  /** A task gate whose task is committed already. */
  deferred?: true;
  /** The id of the planner that asks. */
  planner?: string;
}

export type RunView = ReturnType<typeof runView>;
export type DeliveryView = ReturnType<typeof deliveryViews>[number];
export type TaskView = ReturnType<typeof taskViews>[number];
export type InstanceView = ReturnType<typeof instanceView>;

/** Without an engine, nothing looks at the forge, whatever the state says. */
export function runView(run: ReadRun, hasEngine = true) {
  return {
    path: run.name,
    mode: run.mode,
    /** Null unless it runs on another host. */
    far: run.far ?? null,
    /** The person has declined it, or taken it off the queue, so nothing of it is kept. */
    withdrawn: isWithdrawn(run),
    /** Where it stands in the queue, for as long as it waits there. */
    queued: queuedView(run),
    /** This is false while the run only waits for a person, or only watches. */
    busy: isBusy(run),
    /** The address of the one task that was asked for. */
    only: run.tasks.find(({ key }) => key === run.only)?.address ?? null,
    /** The id of the one PR section that was asked for. */
    only_pr: run.only_pr,
    /** How the last `klique sync` or `klique fix` stands. */
    errand: run.errand?.status ?? null,
    ...watchView(run, hasEngine),
    /** Null unless it is a run of `klique review`. */
    review: reviewView(run),
    /** The run's tasks get worktrees of their own, so a delivery's may never be made. */
    has_slots: isConcurrent(run),
    spent: run.spent,
    /** The person's standing notes. */
    notes: run.notes,
    /** A review delivers nothing. */
    deliveries: run.review ? [] : deliveryViews(run, hasEngine),
    tasks: taskViews(run.tasks, run),
  };
}

export function queuedView(run: Run) {
  const { mode, queue } = run;
  if (mode !== 'queued' || !queue?.wait) return null;
  const { position, why } = queue.wait;
  const stackOn = queue.stack_on?.name ?? null;
  return {
    position,
    stack_on: stackOn,
    is_held: isHeld(run),
    why,
    text: describeQueueWait(queue.wait),
  };
}

const JOB_ACTIVITIES: Record<Job['kind'], string> = {
  base: 'reading its base',
  open: 'getting its branch ready',
  fresh_check: 'checking it in a fresh worktree',
  publish: 'checking and pushing',
  merge: 'checking and merging',
  record: 'writing tasks.json',
  sync: 'looking for merges',
  rewind: 'reopening a task',
};

/** Which branch a stacked run starts from is known only once its turn has come. */
function shownBase(run: Run, delivery: Delivery): string {
  const [{ name }, below] = [baseOf(run, delivery), awaitsBase(run) && run.queue?.stack_on];
  return below && name === run.base.name ? `the branch of ${below.name}` : name;
}

function jobActivity({ settings }: Run, { kind }: Job): string {
  return kind === 'fresh_check' && !settings.clean_check ? 'running its slow checks' : JOB_ACTIVITIES[kind];
}

export function deliveryViews(run: Run, hasEngine = true) {
  const job = wantedJob(run);
  const questions = openQuestions(run);
  return run.deliveries.map((delivery) => ({
    id: delivery.id,
    label: labelOf(delivery),
    section: delivery.section,
    title: delivery.title,
    branch: delivery.branch,
    base: shownBase(run, delivery),
    worktree: delivery.worktree,
    blocked_by: delivery.blocked_by,
    /** It is `open` for any pull request that is not merged. `pr_state` tells a closed one. */
    state: stateOf(delivery),
    activity: job?.delivery === delivery.id ? jobActivity(run, job) : null,
    question: questions.find((question) => question.delivery === delivery.id)?.id ?? null,
    pr_url: delivery.pr?.url ?? null,
    ...pullRequestView(run, delivery, hasEngine),
    checks_deferred: delivery.deferred !== null,
    /** The secrets that the person accepted before a push or a merge. */
    alerts: delivery.alerts.map(alertView),
  }));
}

type DeliveryState = 'pending' | 'in_progress' | 'kept' | 'open' | 'merged' | 'completed';

function stateOf({ merged, pr, kept, tip, marked }: Delivery): DeliveryState {
  if (merged) return 'merged';
  if (pr) return 'open';
  if (tip && kept === tip) return 'kept';
  return marked === 'completed' ? 'completed' : tip ? 'in_progress' : 'pending';
}

/** A plan that has not been run has tasks and no run. */
export function taskViews(tasks: Task[], run: ReadRun | undefined) {
  const blockedBy = run ? blockers({ ...run, tasks }) : blockersInOrder({ tasks, deliveries: [] });
  const waitOf = waitsIn(run && { ...run, tasks }, blockedBy);
  const waits = new Map(tasks.map((task) => [task, waitOf(task)]));
  return tasks.map((task) => ({
    id: task.id,
    key: task.key,
    address: task.address,
    title: task.title,
    group: task.group,
    delivery: task.delivery,
    /** The kind of a task that is not in the plan. */
    extra: task.extra?.kind ?? null,
    phase: task.phase,
    blocked: blockedBy.has(task.key),
    blocked_by: blockedBy.get(task.key)?.address ?? null,
    wait: waits.get(task) ?? null,
    stale: task.stale,
    skipped: task.skipped,
    held: task.work?.step.kind === 'agent' && task.work.step.held,
    under_way: task.work !== null,
    /** Its checks, or those of its base, are running. */
    checking: run !== undefined && checkingOp(run, task) !== null,
    /** When it goes on after a usage limit or an API error. */
    waits_until:
      task.work?.step.kind === 'agent' && task.work.step.wait
        ? new Date(task.work.step.wait.until_ms).toISOString()
        : null,
    /** What `task advance` would do now. */
    advance: run?.review ? null : advanceDoes(task),
    activity: run
      ? (activityOf(run, task) ?? (blockedBy.has(task.key) ? null : (waits.get(task)?.text ?? null)))
      : null,
    agent: run ? agentView(run, task) : null,
    question: (run?.mode !== 'stopped' && (task.work?.question ?? task.approval)?.id) || null,
    /** The task is committed, and its deferred gate is open. */
    awaits_approval: task.approval !== null,
    /** A task that runs beside others has a worktree's number, and may build on a task that is in review. */
    slot: task.work?.slot?.number ?? null,
    ahead_of: task.work?.on.length
      ? (tasks.find(({ key }) => key === task.work?.on.at(-1)?.key)?.address ?? null)
      : null,
    /** All the tasks whose uncommitted work is in its base, in plan order. */
    stands_on: run && task.work ? addressesIn(run, tasksUnder(run, task.work.on)) : [],
    queued: task.work?.step.kind === 'queue',
    replays: task.replays,
    verify_attempts: task.verify_attempts,
    last_verify_result: task.last_verify_result,
    commit: task.commit,
    /** It is a watch's fix that called for no change, so it is done with no commit. */
    unchanged: endedUnchanged(task),
    /** Whether the work of `klique review` has passed. Null before its verdict, and for any other task. */
    passed: run?.review?.verdict?.passed ?? null,
    /** The work has changed since it passed, or is gone. */
    is_pass_outdated: run?.isPassOutdated ?? false,
    alerts: run?.review ? task.alerts.map(alertView) : alertViews(task),
    overrides: (isActive(task) ? overridesOf(task) : task.overrides).map(describeOverride),
    unverified: task.unverified,
  }));
}

function addressesIn({ tasks }: Run, some: ReadonlySet<Task>): string[] {
  return some.size > 0 ? tasks.filter((task) => some.has(task)).map(({ address }) => address) : [];
}

export function instanceView(instance: Instance, activity: Activity | undefined) {
  const { id, title, branch, worktree, base, agent, autoyes, paused, pr_url } = instance;
  const { status = 'exited', detail = null, busy = null, lost = false, added = 0, removed = 0 } = activity ?? {};
  return {
    id,
    title,
    status: paused ? ('paused' as const) : status,
    detail: paused ? null : detail,
    at_dialog: status === 'needs you' && !paused && !activity?.failed,
    busy,
    lost: lost && !paused,
    branch,
    worktree,
    base: base.name,
    base_commit: base.commit,
    program: agent.command,
    autoyes,
    added,
    removed,
    pr_url,
  };
}

/** The task's instance, from its first agent until its tmux session ends. */
function agentView(run: Run, { work, phase }: Task) {
  if (!work || phase === 'planned' || run.mode === 'stopped') return null;
  const role = work.step.kind === 'agent' ? work.step.role : 'implementer';
  const second = work.step.kind === 'agent' ? work.step.second : null;
  const programOf = ({ argv }: AgentSpec) => basename(argv[0] ?? '');
  return {
    role: ROLE_NAMES[role],
    program: programOf(agentOf(run, role, work.step.kind === 'agent' ? work.step.seat : work.seat)),
    /** The reviewer who reads at the same time. */
    second: second && { role: ROLE_NAMES[second.role], program: programOf(agentOf(run, second.role)) },
    working: work.step.kind === 'agent' && !work.step.wait && !work.place && !work.question && isBusy(run),
    ended: work.step.kind !== 'agent',
  };
}

export function questionViews(run: Run): QuestionView[] {
  return spelledQuestions(run, BARE);
}

/** The questions for a shell in the run's repository. Their commands name the plan if another has a run there. */
export function questionsAmong(all: readonly { repo: string }[], run: Run): QuestionView[] {
  const hasOthers = all.filter(({ repo }) => repo === run.repo).length > 1;
  return spelledQuestions(run, hasOthers ? { repo: null, plan: run.name } : BARE);
}

export function spelledQuestions(run: Run, spelling: Spelling): QuestionView[] {
  return openQuestions(run).map((question) => {
    const worded = spellQuestion(question, spelling);
    const gap = ciGapOf(run, question.id) ?? farMergeOf(run, worded);
    return {
      ...worded,
      text: gap ? paragraphs(worded.text, gap) : worded.text,
      delivery: question.delivery,
      task: question.task?.address ?? null,
      plan: run.name,
      ...(question.task?.approval?.id === question.id && { deferred: true }),
    };
  });
}

/** The question of `klique fix` would otherwise pass for all that is wrong. A watch gets to CI later by itself. */
function ciGapOf({ deliveries }: Run, questionId: string): string | null {
  const asked = deliveries.find(({ feedback }) => feedback?.question?.id === questionId && !feedback.doubt);
  return asked ? describeCiGap(labelOf(asked), asked.pr_status?.ci) : null;
}

function farMergeOf({ far }: Run, { choices }: WordedQuestion): string | null {
  return far && choices.includes('merge')
    ? `A merge is into the copy on ${far.host}. Your own branch does not move.`
    : null;
}
