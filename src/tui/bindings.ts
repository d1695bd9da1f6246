import { whileQueued } from '../client/views/index.ts';
import { fix, sync, watch } from './actions/deliveries.ts';
import { editPlan, editWorktree } from './actions/editor.ts';
import { killInstance, newInstance, publish, sendPrompt, steer, switchRepo } from './actions/instances.ts';
import { doTask } from './actions/one-off.ts';
import { stopPlanner } from './actions/planners.ts';
import { nextQuestion } from './actions/questions.ts';
import { queueOrUnqueue, takeOffQueue } from './actions/queue.ts';
import { review } from './actions/reviews.ts';
import { advance, killTask, pause, run, sendBack, stop, switchPlan } from './actions/tasks.ts';
import type { App } from './app.ts';
import { lineField } from './dialogs/fields.ts';
import { HelpDialog } from './dialogs/help.ts';
import { enter, fold, launch, onInstance, onRun, onTask } from './key-actions.ts';
import { NO_PLAN, NOTHING_TO_RUN, type Offer } from './offer.ts';
import { TABS } from './pane.ts';
import { hasNothingToRun } from './rows.ts';

interface Binding {
  keys: string[];
  /** The keys as people read them. By default, the first. */
  label?: string;
  does: string;
  offer(app: App, key: string): Offer;
}

const always =
  (act: (app: App, key: string) => unknown, hint?: string) =>
  (app: App, key: string): Offer => ({ act: () => act(app, key), hint });
/** What is typed while a dialog is being made ready goes into that dialog. */
const opening = (open: (app: App) => Promise<void>, hint?: string) =>
  always((app) => app.holdKeys(() => open(app)), hint);
/** With a planner selected, `list.plan` is some other plan than the one that it writes. */
const onPlan =
  (offer: (app: App) => Offer) =>
  (app: App): Offer =>
    app.list.planner ? { why: 'This is a planner. Select a plan for that key.' } : offer(app);
/** A review has no plan file or branch of the person's, and waits in no queue. */
const onRealPlan = (offer: (app: App) => Offer) =>
  onPlan((app) => (app.list.plan?.review ? { why: 'That key is for plans, and not for a review.' } : offer(app)));
const step = (key: string, ...forward: string[]) => (forward.includes(key) ? 1 : -1);

const MAIN_KEYS: Binding[] = [
  {
    keys: ['o'],
    does: 'go to the next open question',
    offer: (app) =>
      app.waitingIds.length > 0 ? { act: () => nextQuestion(app), hint: 'answer' } : { why: 'No question is open.' },
  },
  { keys: ['enter'], label: 'Enter', does: 'launch a planned task, or attach to an agent', offer: enter },
];

const PLAN_KEYS: Binding[] = [
  {
    keys: ['t'],
    does: 'next stage: run the checks, waive the review, or commit',
    offer: onPlan((app) =>
      app.selection?.kind === 'task' && !app.selection.task.under_way
        ? { ...launch(app, app.selection), hint: undefined }
        : onTask(app, advance, app.list.task?.advance ?? undefined),
    ),
  },
  {
    keys: ['b'],
    does: 'send the task back to its implementer, with a note',
    offer: onPlan((app) => onTask(app, sendBack, 'back')),
  },
  {
    keys: ['R'],
    does: 'run or resume the plan',
    offer: onPlan((app) => {
      const { plan } = app.list;
      if (!plan) return NO_PLAN;
      if (plan.mode === 'running' && plan.only === null && app.view.engine === 'up' && !plan.watch?.only_watching)
        return { why: 'The plan is running already.' };
      return (
        whileQueued(plan) ??
        (hasNothingToRun(plan)
          ? NOTHING_TO_RUN
          : { act: () => run(app, plan, 'whole'), hint: app.list.isInPlan ? 'run plan' : undefined })
      );
    }),
  },
  {
    keys: ['p'],
    does: 'pause the run after its current stage',
    offer: onPlan((app) => onRun(app, ['running', 'queued'], pause)),
  },
  {
    keys: ['X'],
    does: 'stop the run or the planner now, and keep its work',
    offer: (app) =>
      app.list.planner
        ? stopPlanner(app, app.list.planner)
        : onRun(app, ['running', 'paused', 'queued'], app.list.plan?.isInQueue ? takeOffQueue : stop),
  },
  { keys: ['Q'], does: 'add the plan to the queue, or take it off', offer: onRealPlan(queueOrUnqueue) },
  {
    keys: ['F'],
    does: "fix a branch: from your note, or its pull request's feedback",
    offer: onRealPlan((app) => {
      const { plan, delivery } = app.list;
      if (!plan || !delivery || delivery.state === 'pending')
        return { why: 'Select a task or a section that has a branch.' };
      if (delivery.state === 'merged') return { why: `${delivery.label} is merged.` };
      return { act: () => fix(app, plan.path, delivery), hint: delivery.pr_state === 'open' ? 'fix' : undefined };
    }),
  },
  {
    keys: ['Y'],
    does: 'sync: notice merges, and restack the rest',
    offer: onRealPlan((app) => {
      const { plan } = app.list;
      if (!plan?.deliveries.some(({ state }) => state !== 'pending')) return { why: 'The plan has no branch yet.' };
      return { act: () => sync(app, plan.path), hint: app.list.delivery?.state === 'open' ? 'sync' : undefined };
    }),
  },
  {
    keys: ['w'],
    does: 'watch the pull requests, and see them through to the merge',
    offer: onPlan((app) => {
      const [{ plan }, { engine }] = [app.list, app.view];
      if (!plan?.watch?.can_watch) return { why: 'The plan has no open pull request that klique can watch.' };
      if (plan.watch.watching && plan.mode === 'running' && engine === 'up')
        return { why: 'The pull requests are watched already. X ends that.' };
      return { act: () => watch(app, plan.path), hint: app.list.delivery?.pr_state === 'open' ? 'watch' : undefined };
    }),
  },
  { keys: ['d'], does: 'do one task, from a sentence or an issue', offer: always(doTask) },
  { keys: ['e'], does: 'open the plan in your editor', offer: onRealPlan(editPlan) },
  { keys: ['S'], does: 'switch plan', offer: opening(switchPlan) },
];

const INSTANCE_KEYS: Binding[] = [
  { keys: ['m'], does: 'send a prompt', offer: onInstance('send', 'prompt', sendPrompt) },
  { keys: ['v'], does: 'review its work, or show the verdict', offer: review },
  {
    keys: ['r'],
    does: 'resume',
    offer: onInstance('resume', 'resume', (app, instance) => steer(app, instance, { kind: 'resume' })),
  },
  {
    keys: ['s'],
    does: 'commit and push',
    offer: onInstance('publish', 'push', (app, instance) => app.holdKeys(() => publish(app, instance, 'push'))),
  },
  {
    keys: ['P'],
    does: 'commit, push and open a pull request',
    offer: onInstance('publish', 'PR', (app, instance) => app.holdKeys(() => publish(app, instance, 'pr'))),
  },
  {
    keys: ['c'],
    does: 'pause: commit, and free the branch for checkout',
    offer: onInstance('pause', 'pause', (app, instance) => steer(app, instance, { kind: 'pause' })),
  },
  {
    keys: ['D'],
    does: "kill an instance, or a task's; its work is saved first",
    offer: (app) => {
      const { task, instance } = app.list;
      if (instance) return { act: () => killInstance(app, instance), hint: 'kill' };
      return task ? onTask(app, killTask, 'kill') : { why: 'Select an instance, or a task that is under way.' };
    },
  },
  { keys: ['n'], does: 'new instance', offer: opening((app) => newInstance(app, false), 'new') },
  { keys: ['N'], does: 'new instance, with a prompt', offer: opening((app) => newInstance(app, true)) },
];

const SCREEN_KEYS: Binding[] = [
  {
    keys: ['down', 'j', 'up', 'k'],
    label: '↓ ↑ j k',
    does: 'move through the plans and the instances',
    offer: always(({ list }, key) => list.move(step(key, 'down', 'j'))),
  },
  {
    keys: ['home', 'g', 'end', 'G'],
    label: 'g G',
    does: 'go to the first or the last row',
    offer: always(({ list }, key) => list.move(step(key, 'end', 'G') * list.rows.length)),
  },
  {
    keys: ['left', 'h', 'right', 'l'],
    label: '← → h l',
    does: 'fold or unfold',
    offer: ({ list }, key) =>
      !list.isInPlan ? { why: 'Only plans, groups and tasks fold.' } : fold(list, step(key, 'right', 'l') > 0),
  },
  {
    keys: ['tab', 'shift+tab', '1', '2', '3', '4'],
    label: 'Tab 1-4',
    does: 'switch tab: Agent, Diff, Task, Git',
    offer: always(({ pane }, key) =>
      pane.choose(Number(key) ? Number(key) - 1 : TABS.indexOf(pane.tab) + step(key, 'tab')),
    ),
  },
  {
    keys: ['pageDown', 'pageUp'],
    label: 'PgDn PgUp',
    does: 'scroll the tab by a page',
    offer: always(({ pane }, key) => pane.page(step(key, 'pageDown'))),
  },
  {
    keys: ['J', 'shift+down', 'K', 'shift+up'],
    label: 'J K',
    does: 'scroll the tab by a line',
    offer: always(({ pane }, key) => pane.scroll(step(key, 'J', 'shift+down'))),
  },
  {
    keys: [']', '['],
    label: '] [',
    does: 'go to the next or the previous file or section',
    offer: ({ pane }, key) =>
      pane.hasStops ? { act: () => pane.jump(step(key, ']')) } : { why: 'This tab has no files or sections.' },
  },
  {
    keys: ['z'],
    does: 'give the tabs the whole width, or bring the list back',
    offer: (app) => ({
      act: () => Object.assign(app, { isZoomed: !app.isZoomed }),
      hint: app.isZoomed ? 'show the list' : undefined,
    }),
  },
  {
    keys: ['/'],
    does: 'search the list',
    offer: always((app) => {
      app.isZoomed = false;
      app.searchField = lineField('', app.list.search);
    }),
  },
  {
    keys: ['escape'],
    label: 'Esc',
    does: 'end the search',
    offer: ({ list }) => ({ act: () => list.search && list.setSearch(''), hint: list.search && 'end search' }),
  },
  { keys: ['E'], does: "open the selected row's worktree in your editor", offer: editWorktree },
  { keys: ['W'], does: 'switch repository', offer: opening(switchRepo) },
  { keys: ['?'], does: 'show the keys', offer: always(showHelp) },
  { keys: ['ctrl+z'], label: 'Ctrl-Z', does: 'go to the shell; fg comes back', offer: always((app) => app.suspend()) },
  { keys: ['q', 'ctrl+c'], does: 'quit, and leave everything running', offer: always((app) => app.quit()) },
];

/** The one table of keys. The help, the footer and the list in docs/tui.md are made from it, in this order. */
export const BINDINGS = [
  ...inSection('Anywhere', MAIN_KEYS),
  ...inSection('Plan', PLAN_KEYS),
  ...inSection('Instances', INSTANCE_KEYS),
  ...inSection('Anywhere', SCREEN_KEYS),
];

function inSection(section: string, bindings: Binding[]) {
  return bindings.map((binding) => ({ ...binding, section }));
}

export function labelOf({ label, keys }: Binding): string {
  return label ?? keys[0] ?? '';
}

function showHelp(app: App): void {
  const entries = BINDINGS.map((one) => ({ ...one, label: labelOf(one), canAct: 'act' in one.offer(app, '') }));
  app.open(HelpDialog, { title: 'Keys', entries, press: app.onKey });
}
