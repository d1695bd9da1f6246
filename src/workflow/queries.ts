import { KliqueError } from '../errors.ts';
import { someOf } from '../text/words.ts';
import { isUnmerged, parentsOf, tasksOf } from './delivery/deliveries.ts';
import type { ActiveTask, Delivery, Question, Run, Task, Work } from './state.ts';

/** What names a task, as a view or a history entry has it too. */
interface Named {
  address: string;
  key?: string | null;
}

export function nameOf(task: Named & Pick<Task, 'title'>): string {
  return namesFinalReview(task) ? task.title : `Task ${task.address}: ${task.title}`;
}

/** How a sentence about the task begins. */
export function shortNameOf(task: Named): string {
  return namesFinalReview(task) ? 'The final review' : `Task ${task.address}`;
}

/** The same in the middle of a sentence. */
export function nameWithin(task: Named): string {
  return namesFinalReview(task) ? 'the final review' : `task ${task.address}`;
}

/** A final review's address is only for commands. A plan's own task may have the same, but not such a key. */
function namesFinalReview({ address, key }: Named): boolean {
  return /^final(?:@|$)/.test(address) && Boolean(key?.startsWith('x'));
}

export function isActive(task: Task): task is ActiveTask {
  return task.work !== null;
}

/** Whether the task still has to be built. */
export function isOpen(task: Task): boolean {
  return task.phase !== 'done' && !task.stale && !task.skipped;
}

/** How the task stood when the person attached at its gate, for as long as that visit lasts. */
export function visitOf({ step }: Work) {
  return step.kind === 'agent' && step.restart?.kind === 'visit' ? step.restart : null;
}

export function isFinalReview({ extra }: Task): boolean {
  return extra?.kind === 'final_review';
}

/** A task that `klique fix` or a watch has added. */
export function isFix({ extra }: Task): boolean {
  return extra?.kind === 'fix';
}

/** Whether the plan blocks the task. It may not begin until an edit or the person's words settle that. */
export function isUnsettled({ hold, done_by_hand: byHand, carried, work }: ActiveTask): boolean {
  return Boolean(hold) && !byHand && !carried && work.amendments.length === 0;
}

export function isInScope(run: Run, { key, delivery, stale }: Task): boolean {
  return !stale && (run.only ? key === run.only : isAmong(delivery, run.only_pr));
}

/** The scope of a run that neither `--task` nor `--pr` limits. */
export function wholeScope({ site }: Run): Pick<Run, 'only' | 'only_pr'> {
  return { only: null, only_pr: site?.sections ?? null };
}

/** False for a section that another site has. */
export function mayBuild({ site }: Run, { id }: Delivery): boolean {
  return isAmong(id, site?.sections ?? null);
}

/** `sections` is a list such as "1,3", or null for all. */
export function isAmong(id: string, sections: string | null): boolean {
  return sections === null || sections.split(',').includes(id);
}

export function tasksInScope(run: Run): Task[] {
  return run.tasks.filter((task) => isInScope(run, task));
}

/** Takes an address as people type it: `3`, `T3`, `3@2`. */
export function findTask(run: Run, address: string): Task {
  const find = (typed: string) => run.tasks.find((task) => task.address.toLowerCase() === typed.toLowerCase());
  const found = find(address) ?? find(address.replace(/^t(ask)?\s*/i, ''));
  if (found) return found;
  const known = run.tasks.filter((task) => !task.stale).map((task) => task.address);
  // Other commands take a plan in that place.
  const hint = run.name.includes(address) && !/^\d+$/.test(address) ? ' To name a plan, use --plan.' : '';
  throw new KliqueError(`${run.name} has no task ${address}.`, `Its tasks are ${someOf(known, 30)}.${hint}`);
}

/** The branch and commit that the delivery starts from, or will start from. */
export function baseOf(run: Run, delivery: Delivery): Run['base'] {
  if (delivery.base) return delivery.base;
  const parent = parentsOf(run, delivery, (other) => isUnmerged(other) || tasksOf(run, other).some(isOpen)).at(-1);
  return parent ? { name: parent.branch, commit: parent.tip ?? run.base.commit } : run.base;
}

/** `klique watch --yes` passes no gate of the plan's own tasks, now or in a later run. */
function saysYes(run: Run): boolean {
  return Boolean(run.flags.yes || (run.watch?.yes && isMaintenanceOnly(run)));
}

export function gateMode(run: Run): Run['settings']['task_gate_mode'] {
  return run.flags.gate ?? (saysYes(run) || run.auto_gate ? 'auto' : run.settings.task_gate_mode);
}

export function fixGateMode(run: Run): 'gated' | 'auto' {
  return saysYes(run) ? 'auto' : run.settings.fix_gate_mode;
}

/** `delivery` is an id, for a question about a delivery as a whole. */
export type OpenQuestion = Question & { task: Task | null; delivery: string | null };

/** A stopped run keeps its questions, and asks them when it is resumed. */
export function openQuestions(run: Run): OpenQuestion[] {
  // Maintenance may change what a delivery's question says, so that question is put aside, and keeps its id.
  const isAside = isInMaintenance(run) || run.question !== null;
  return isLive(run) ? questionsOf(run, ({ question }) => (isAside ? null : question)) : [];
}

/** The open questions, and those that the run may ask again as they are. */
export function keptQuestions(run: Run): OpenQuestion[] {
  return questionsOf(run, ({ question, aside }) => question ?? aside?.question);
}

function questionsOf(run: Run, ofDelivery: (delivery: Delivery) => Question | null | undefined): OpenQuestion[] {
  const open = (question: Question | null | undefined, task: Task | null, delivery: string | null) =>
    question ? [{ ...question, task, delivery }] : [];
  return [
    ...open(run.question, null, null),
    ...run.deliveries.flatMap(({ id, feedback }) => open(feedback?.question, null, id)),
    ...run.tasks.filter(isActive).flatMap((task) => open(task.work.question, task, null)),
    ...run.tasks.filter(({ approval }) => approval).flatMap((task) => open(task.approval, task, null)),
    ...open(run.job?.question, null, run.job?.delivery ?? null),
    ...run.deliveries.flatMap((delivery) => open(ofDelivery(delivery), null, delivery.id)),
  ];
}

export function advanceDoes({ work }: Task): 'run checks' | 'waive review' | 'commit' | null {
  if (work?.step.kind === 'agent') return work.step.role === 'implementer' ? 'run checks' : 'waive review';
  if (work?.question?.kind === 'task_gate') return 'commit';
  return work?.step.kind === 'gate' && work.feedback?.kind === 'review' ? 'waive review' : null;
}

export function hasJustStarted(before: Run | undefined, run: Run): boolean {
  return !run.is_new && (before?.id !== run.id || before.is_new);
}

export function isLive({ mode }: Run): boolean {
  return mode !== 'stopped' && mode !== 'finished';
}

/** A stopped run may still have a task under way, whose work is in its worktree. */
export function hasWorkUnderWay(run: Run): boolean {
  return isLive(run) || run.tasks.some(isActive);
}

export function isRunningOrQueued({ mode }: { mode: Run['mode'] | null }): boolean {
  return mode === 'running' || mode === 'queued';
}

/** Nobody is asked for a branch's name, whether to go on after a pull request, or how to finish. */
export function isUnattended({ flags, queue }: Run): boolean {
  return Boolean(flags.yes || queue);
}

/** It is running, and waits neither for a yes of its own nor for a change of git's settings to be put back. */
export function mayStartWork({ mode, question, git_changes: changes }: Run): boolean {
  return mode === 'running' && !question && changes.length === 0;
}

export function isInMaintenance({ errand }: Run): boolean {
  return errand?.status === 'under_way';
}

/** It runs for a sync, a fix or a watch alone, and builds no more of its plan. */
export function isMaintenanceOnly({ errand }: Partial<Pick<Run, 'errand'>>): boolean {
  return Boolean(errand?.back_to);
}

/** No start question is to come that would show an edit: it has had its yes, or the run is for maintenance alone. */
export function isPastStart(run: Pick<Run, 'confirmed'> & Partial<Pick<Run, 'errand'>>): boolean {
  return run.confirmed || isMaintenanceOnly(run);
}

/** Its plan is built. It may still be running, for its pull requests alone. */
export function hasFinished({ errand, mode }: Run): boolean {
  return (errand?.back_to ?? mode) === 'finished';
}

export function hasBegun({ deliveries, tasks }: Run): boolean {
  return deliveries.some(({ tip }) => tip !== null) || tasks.some(isActive);
}

/** Whether the run is that of a `klique do` with this text, or this issue. */
export function wasAsked({ asked }: Run, { text, issue }: NonNullable<Run['asked']>): boolean {
  return issue ? asked?.issue?.url === issue.url : !asked?.issue && asked?.text === text;
}

/** A queued run gets its base when its turn comes, unless it has work on one already. */
export function awaitsBase(run: Run): boolean {
  return run.queue !== null && run.queue.status !== 'started' && !hasBegun(run);
}

/** The person has said no to it, or has taken it off the queue, before any work. */
export function isWithdrawn(run: Run): boolean {
  return run.mode === 'stopped' && run.is_new && !run.tasks.some(isActive);
}
