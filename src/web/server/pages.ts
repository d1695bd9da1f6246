import {
  alertsOf,
  choicesOf,
  doingOf,
  type PlacedQuestion,
  progressOf,
  stageLabel,
  type TaskView,
} from '../../client/views/index.ts';
import { KliqueError } from '../../errors.ts';
import { isApproval } from './actions.ts';
import type { ChangePlace, Clients, PanePlace } from './places.ts';

// What each page of the browser is sent. The words are made here, so that they are the terminal's.

const LIVE_CHECK_BYTES = 4000;

export type Question = ReturnType<typeof withChoices>;
export type TaskRow = ReturnType<typeof taskRow>;

export async function homePage(clients: Clients) {
  const all = await clients.anywhere.everything();
  return { ...all, questions: all.questions.map(withChoices) };
}

export async function runPage(clients: Clients, id: string) {
  const { client, plan, repo, view, questions } = await clients.run(id);
  const { path, mode, far, busy, queued, notes, deliveries } = view;
  return {
    ...{ id, repo, path, mode, far, busy, queued, notes, deliveries },
    ...progressOf(view),
    passed: view.tasks[0]?.passed ?? null,
    is_pass_outdated: view.tasks[0]?.is_pass_outdated ?? false,
    alerts: alertsOf(view),
    questions: questions.map(withChoices),
    tasks: view.tasks.map(taskRow),
    graph: await client.graph(plan),
  };
}

export async function taskPage(clients: Clients, id: string, key: string) {
  const { client, plan, repo, view, questions } = await clients.run(id);
  const task = view.tasks.find((one) => one.key === key);
  if (!task) throw new KliqueError('The run no longer has that task.', '', 1);
  const ref = { kind: 'task', plan, run: id, key } as const;
  return {
    run: { id, repo, path: view.path, mode: view.mode },
    task: { ...task, ...taskRow(task) },
    /** Null for `klique review`, which delivers nothing. */
    delivery_state: view.deliveries.find((one) => one.id === task.delivery)?.state ?? null,
    ...(await client.details(ref)),
    tree: await client.tree(ref),
    previous: view.tasks[view.tasks.indexOf(task) - 1]?.key ?? null,
    next: view.tasks[view.tasks.indexOf(task) + 1]?.key ?? null,
    live_check: await client.liveCheck(ref, LIVE_CHECK_BYTES),
    questions: questions.filter((question) => question.key === key).map(withChoices),
    /** The keys of the run's tasks that wait at a gate, in plan order. */
    at_gate: view.tasks.flatMap(
      (one) => questions.find((asked) => asked.kind === 'task_gate' && asked.key === one.key)?.key ?? [],
    ),
  };
}

export async function deliveryPage(clients: Clients, id: string, deliveryId: string) {
  const { client, plan, repo, view, questions } = await clients.run(id);
  const delivery = view.deliveries.find((one) => one.id === deliveryId);
  if (!delivery) throw new KliqueError('The run no longer has that section.', '', 1);
  const tasks = view.tasks.filter((task) => task.delivery === deliveryId);
  const ref = { kind: 'delivery', plan, id: deliveryId } as const;
  return {
    run: { id, repo, path: view.path, mode: view.mode },
    delivery,
    tasks: tasks.map((task) => ({ ...taskRow(task), overrides: task.overrides, unverified: task.unverified })),
    alerts: alertsOf({ tasks, deliveries: [delivery] }),
    ...(await client.deliveryDetails(ref)),
    tree: await client.tree(ref),
    questions: questions.filter((question) => question.delivery === deliveryId).map(withChoices),
  };
}

export async function changePage(clients: Clients, place: ChangePlace) {
  const { client, ref } = await clients.change(place);
  return client.change(ref);
}

export async function panePage(clients: Clients, place: PanePlace) {
  const { client, ref } = await clients.pane(place);
  return client.pane(ref);
}

function withChoices(question: PlacedQuestion) {
  const choices = choicesOf(question).map((choice) => ({ ...choice, is_approval: isApproval(question, choice.name) }));
  return { ...question, choices };
}

/** A long plan has thousands, so a row has only what a list shows. */
function taskRow(task: TaskView) {
  const { key, address, title, group, delivery, phase, stale, skipped, under_way, question, commit } = task;
  return {
    ...{ key, address, title, group, delivery, phase, stale, skipped, under_way, question, commit },
    stage: stageLabel(task),
    doing: doingOf(task),
    alert_count: task.alerts.length,
    is_overridden: task.overrides.length > 0,
    has_no_checks: task.last_verify_result === 'no checks',
  };
}
