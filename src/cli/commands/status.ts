import {
  type DeliveryView,
  doingOf,
  farNotes,
  type Gain,
  gainText,
  isRunningOrQueued,
  progressOf,
  prText,
  type RunView,
  snagsOf,
  stageLabel,
  standsOn,
  type TaskView,
  watchTroubleText,
} from '../../client/views/index.ts';
import { client } from '../../startup/local-client.ts';
import { oneLine } from '../../text/printable.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { widthOf } from '../../text/width.ts';
import { clip, count, indent, shortId } from '../../text/words.ts';
import { bold, cyan, dim, green, plain, print, printJson, yellow } from '../output.ts';
import { howToAnswer, renderAlerts, renderInstances, renderPlanner, renderQuestion, resumeHint } from '../render.ts';

const MAX_FINISHED = 5;
const MAX_ALERTS_EACH = 5;

export async function status(typed: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const { older, ...facts } = await client.status(typed, json ? null : MAX_FINISHED);
  if (json) return printJson(facts, 2);
  const { engine, plans: views, instances, planners, questions } = facts;
  if (views.length + instances.length + planners.length === 0)
    print(plain('No plan has been run in this repository. Start one with klique run.'));
  // Old plans get a line each. `klique status PLAN` shows one whole.
  const parts = views.map((view, index) =>
    view.mode === 'finished' && index < views.length - 1 && !view.far?.notes.length
      ? heading(view)
      : renderRun(view, engine.pid !== null),
  );
  if (older > 0) parts.unshift(dim(`Finished earlier: ${older} more. klique status PLAN shows one, and --json all.`));
  const asked = questions.map((question) => {
    const plan = views.length > 1 || typed !== undefined ? question.plan : null;
    const heading = views.length > 1 ? `  (${oneLine(question.plan)})` : '';
    return `${renderQuestion(question, undefined, heading)}\n\n${howToAnswer(question, { repo: null, plan })}`;
  });
  parts.push(...planners.map(renderPlanner));
  if (instances.length > 0) parts.push(`${bold('Instances')}\n${renderInstances(instances)}`);
  if (parts.length > 0) print([...parts, ...asked].join('\n\n'));
}

function heading(view: RunView): string {
  return `${bold(view.path)}  ${plain(progressOf(view).progress)}`;
}

function renderRun(view: RunView & { gain: Gain | null }, hasEngine: boolean): string {
  const lines = [heading(view)];
  lines.push(...farNotes(view).map((note) => yellow(oneLine(note))));
  if (view.review) lines.push(dim(`review of ${view.review.subject}`));
  for (const delivery of view.deliveries) {
    lines.push(dim(describeDelivery(delivery)), ...pullRequestLines(delivery, view.path));
    if (delivery.alerts.length > 0) lines.push(indent(renderAlerts(delivery.alerts, MAX_ALERTS_EACH)));
  }
  const names = view.tasks.map(({ address, title }) => clip(oneLine(`${address}  ${title}`), 48));
  const width = names.reduce((widest, name) => Math.max(widest, widthOf(name)), 0);
  view.tasks.forEach((task, index) => {
    const name = names[index] ?? '';
    if (task.group && task.group !== view.tasks[index - 1]?.group && !task.stale)
      lines.push(plain(oneLine(task.group)));
    const [mark, paint] = taskMark(task);
    lines.push(`  ${paint(`${mark} ${name}${' '.repeat(width - widthOf(name))}  ${stateOf(task)}`)}`);
    if (task.alerts.length > 0) lines.push(indent(renderAlerts(task.alerts, MAX_ALERTS_EACH), '      '));
    for (const override of task.overrides) lines.push(yellow(`      overridden: ${oneLine(override)}`));
    for (const step of task.unverified) lines.push(yellow(`      not verified: ${oneLine(step)}`));
  });
  if (view.review?.verdict) lines.push(plain(`${view.review.verdict.text} To see it all: ${view.review.command}`));
  if (view.gain) lines.push(plain(`${gainText(view.gain)}${view.mode === 'finished' ? '' : ', so far'}.`));
  if (view.notes.length > 0 && view.mode !== 'finished')
    lines.push(dim(`Briefs carry ${count(view.notes.length, 'standing note')}, which klique note lists.`));
  if (view.mode === 'paused' || view.mode === 'stopped') lines.push(resumeHint(view));
  if (isRunningOrQueued(view) && !hasEngine && !view.far)
    lines.push(yellow(`The engine is not running. klique ${view.resume_with} starts it and goes on.`));
  if (view.watch_trouble) lines.push(yellow(oneLine(watchTroubleText(view.watch_trouble))));
  if (view.mode === 'finished' && view.can_watch)
    lines.push(dim(`Nothing watches its pull requests. To see them through: klique watch ${shellQuote(view.path)}`));
  return lines.join('\n');
}

/** How its pull request stands, where that is more than "open", and a stack that needs a sync. */
function pullRequestLines(delivery: DeliveryView, plan: string): string[] {
  const snags = snagsOf(delivery, plan);
  const paint = snags.some(({ kind }) => kind !== 'behind') ? yellow : plain;
  const isNews = delivery.pr_status !== null || delivery.pr_state === 'closed';
  const behind = snags.find(({ kind }) => kind === 'behind');
  return [
    ...(isNews ? [paint(`  ${prText(delivery)}`)] : []),
    ...(behind ? [yellow(`  ! ${behind.text} To restack it: ${behind.command}`)] : []),
  ];
}

function describeDelivery(delivery: DeliveryView): string {
  const { section, label, branch, base, state, activity, pr_url: url, pr_state: prState } = delivery;
  const outcome =
    state === 'open'
      ? (url ?? `its pull request is ${prState}`)
      : (state === 'merged' || state === 'completed') && state;
  return [`${section ? `${label}  ` : ''}branch ${branch}, from ${base}`, outcome, activity].filter(Boolean).join(', ');
}

function taskMark(task: TaskView): [string, typeof plain] {
  if (task.passed === false) return ['✗', yellow];
  if (task.is_pass_outdated) return ['!', yellow];
  if (task.awaits_approval && !task.under_way) return ['?', yellow];
  if (task.phase === 'done' && task.alerts.length > 0) return ['!', yellow];
  if (task.phase === 'done') return ['✓', task.stale ? dim : green];
  if (task.stale || task.skipped) return ['-', dim];
  if (task.wait && !task.under_way) return ['○', dim];
  return task.under_way ? ['●', cyan] : [' ', plain];
}

function stateOf(task: TaskView): string {
  const { phase, commit, last_verify_result: checks } = task;
  const facts = [
    stageLabel(task),
    commit && shortId(commit),
    phase === 'done' && checks === 'no checks' && checks,
    doingOf(task),
    standsOn(task),
    task.slot !== null && `slot ${task.slot}`,
    task.replays > 0 && `replayed${task.replays > 1 ? ` ${task.replays} times` : ''}`,
    task.stale && 'stale: no longer in the plan',
  ];
  return oneLine(facts.filter(Boolean).join(', '));
}
