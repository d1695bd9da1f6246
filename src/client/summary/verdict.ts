import { shellQuote } from '../../text/shell-quote.ts';
import { count } from '../../text/words.ts';
import { commandFor, kliqueIn } from '../../wording/commands.ts';
import { labelOf } from '../../workflow/delivery/deliveries.ts';
import { failingFresh } from '../../workflow/delivery/fresh-check-due.ts';
import { isRunningOrQueued } from '../../workflow/queries.ts';
import type { Run } from '../../workflow/state.ts';
import { isBuiltFromOtherText } from '../../workflow/task/plan-edits.ts';
import { alertLine, alertsOf } from '../views/alerts.ts';
import { farNotes, progressOf } from '../views/labels.ts';
import { type Snag, snagsOf, watchTroubleText } from '../views/pull-request-labels.ts';
import type { RunView } from '../views/views.ts';
import type { TaskSummary } from './tasks.ts';

/** Something other than a question that the person should see to, or know of. */
interface Concern {
  kind:
    | 'alert'
    | 'run'
    | 'host'
    | 'override'
    | 'unverified'
    | 'skipped'
    | 'deferred'
    | 'final_review'
    | 'clean_check'
    | 'edited'
    | 'review'
    | 'watch'
    | Snag['kind'];
  task: string | null;
  text: string;
  command: string | null;
}

type VerdictState = 'needs_you' | 'running' | 'done' | 'done_with_concerns';

/** `repo` is given when the commands have to name it. */
export function concernsOf(
  run: Run,
  view: RunView,
  tasks: readonly TaskSummary[],
  hasEngine: boolean,
  repo: string | null,
): Concern[] {
  const onTask = (verb: string, address: string) => commandFor({ repo, plan: run.name }, verb, address);
  const standstill = standstillOf(view, hasEngine);
  const concerns: Concern[] = [];
  const add = (kind: Concern['kind'], task: string | null, text: string, command: string | null = null) =>
    concerns.push({ kind, task, text, command });
  for (const { owner, task, ...alert } of alertsOf({ tasks, deliveries: view.deliveries })) {
    const command = task && onTask('diff', task.address);
    add('alert', task?.address ?? null, `${owner}: ${alertLine(alert)}`, command);
  }
  // A queued run that is held cannot be set going. The one that it stands on has to be seen to.
  const below = view.queued?.why === 'held' && view.queued.stack_on;
  const [verb, plan] = below ? ['summary', below] : [view.queued?.why === 'gone' ? 'stop' : view.resume_with, run.name];
  if (standstill) add('run', null, standstill, `${kliqueIn(repo)} ${verb} ${shellQuote(plan)}`);
  for (const note of farNotes(view)) add('host', null, note);
  if (view.watch_trouble) add('watch', null, watchTroubleText(view.watch_trouble));
  for (const { kind, text, command } of view.deliveries.flatMap((delivery) => snagsOf(delivery, run.name, repo)))
    add(kind, null, text, command);
  const { review } = view;
  if (review?.verdict && (!review.verdict.passed || view.tasks[0]?.is_pass_outdated))
    add(
      'review',
      null,
      review.verdict.text,
      review.command.replace('klique', () => kliqueIn(repo)),
    );
  if (!run.settings.clean_check && !review)
    add('clean_check', null, 'clean_check is off, so nothing has shown that the work passes in a fresh clone.');
  for (const { address } of run.tasks.filter(isBuiltFromOtherText))
    add('edited', address, `Task ${address} was built from an earlier version of its text.`);
  for (const { address, stale } of run.tasks.filter((task) => task.edited_under_agent)) {
    const how = stale ? 'removed from' : 'changed in';
    add('edited', address, `Task ${address} was ${how} the plan while an agent was at work.`);
  }
  for (const delivery of run.deliveries) {
    const label = labelOf(delivery);
    if (delivery.deferred) add('deferred', null, `The project's checks fail on ${label}, and are deferred.`);
    const failing = failingFresh(delivery);
    if (failing.length > 0)
      add('clean_check', null, `In a fresh worktree of ${label}, these fail: ${failing.join(', ')}`);
    if (delivery.final_review?.verdict === 'waived')
      add('final_review', null, `The final review of ${label} was waived.`);
  }
  for (const { address, title, state, overrides, unverified } of tasks) {
    if (state === 'skipped')
      add('skipped', address, `Task ${address} was skipped: ${title}`, onTask('task reset', address));
    for (const what of overrides)
      add('override', address, `Task ${address} is overridden: ${what}`, onTask('diff', address));
    for (const step of unverified)
      add('unverified', address, `Task ${address} has a step that nobody verified: ${step}`);
  }
  return concerns;
}

export function verdictOf(view: RunView, questions: number, concerns: readonly Concern[]) {
  const { done, total, state: standing } = progressOf(view);
  const many = (kind: Concern['kind']) => concerns.filter((concern) => concern.kind === kind);
  const overridden = new Set(many('override').map(({ task }) => task)).size;
  const pulls = (kind: Snag['kind'], what: string) =>
    many(kind).length > 0 && `${count(many(kind).length, 'pull request')} ${what}`;
  const facts = [
    view.far?.unreachable && `${view.far.host} is ${standing}`,
    questions > 0 && count(questions, 'open question'),
    `${done} of ${count(total, 'task')} done`,
    many('alert').length > 0 && count(many('alert').length, 'alert'),
    pulls('ci', 'with red CI'),
    pulls('changes_requested', 'with changes requested'),
    pulls('conflict', 'with a conflict'),
    pulls('closed', 'closed without a merge'),
    many('behind').length > 0 && 'the stack needs a sync',
    many('watch').length > 0 && 'the watch is held up',
    overridden > 0 && `${overridden} overridden`,
    many('skipped').length > 0 && `${many('skipped').length} skipped`,
    many('unverified').length > 0 && `${count(many('unverified').length, 'step')} to verify`,
    many('deferred').length > 0 && 'checks deferred',
    many('final_review').length > 0 && 'final review waived',
    many('clean_check').length > 0 && 'not shown to pass in a fresh clone',
    many('edited').length > 0 && 'the plan was edited',
  ].filter(Boolean);
  const say = (state: VerdictState, lead: string) => ({ state, text: `${lead}: ${facts.join(', ')}.` });
  if (questions > 0) return say('needs_you', 'Needs you');
  if (many('run').length > 0) {
    const leads = {
      queued: 'Queued',
      paused: 'Paused',
      stopped: 'Stopped',
      running: 'Interrupted',
      finished: 'Ended early',
    };
    return say('needs_you', leads[view.mode]);
  }
  const limited = view.tasks.find((task) => task.waits_until !== null);
  if (limited) facts.push(`task ${limited.address} ${limited.activity}`);
  if (view.review?.verdict) {
    const { subject, verdict } = view.review;
    const state: VerdictState = concerns.length > 0 ? 'done_with_concerns' : 'done';
    return { state, text: `${verdict.text} Review of ${subject}.` };
  }
  if (view.far?.unreachable) return say('running', 'As last heard');
  if (view.queued) return say('running', `Queued, and ${view.queued.text}`);
  if (view.only_watching) return say('running', 'Watching');
  if (view.mode !== 'finished') return say('running', 'Still running');
  return concerns.length > 0 ? say('done_with_concerns', 'Finished, but take a look') : say('done', 'Finished');
}

/** Why nothing will happen until the person runs the plan again. */
function standstillOf(
  { mode, far, queued, busy, tasks, resume_with: command }: RunView,
  hasEngine: boolean,
): string | null {
  if (queued?.why === 'gone') return `It ${queued.text}. Add that plan again, or take this one off the queue.`;
  if (queued?.is_held) return `It ${queued.text}.`;
  if (isRunningOrQueued({ mode })) return hasEngine || far ? null : 'The engine is not running.';
  if (mode === 'paused' && busy) return 'The run pauses when its current stage has ended.';
  if (command === 'watch') return `The watch is ${mode}.`;
  if (mode !== 'finished') return `The run is ${mode}. Its work is kept.`;
  const open = tasks.filter(({ phase, stale, skipped }) => phase !== 'done' && !stale && !skipped).length;
  return open > 0 ? `The run has ended with ${count(open, 'task')} still to build.` : null;
}
