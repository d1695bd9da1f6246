import {
  type AlertView,
  alertLine,
  BARE,
  choicesOf,
  commandFor,
  type DeliveryView,
  type Entry,
  type InstanceView,
  isGrave,
  type PlannerView,
  prText,
  type QuestionView,
  type RunView,
} from '../client/views/index.ts';
import { oneLine } from '../text/printable.ts';
import { shellQuote } from '../text/shell-quote.ts';
import { widthOf } from '../text/width.ts';
import { clip, count, indent } from '../text/words.ts';
import { bold, cyan, dim, green, plain, print, red, yellow } from './output.ts';

const EVENT_STYLES: Partial<Record<Entry['event'], typeof plain>> = {
  stage: cyan,
  commit: green,
  delivery: green,
  approved: green,
  note: dim,
  setback: red,
  warning: yellow,
  wait: yellow,
};

export function renderEntry({ at, event, text }: Entry): string {
  const time = new Date(at).toTimeString().slice(0, 8);
  const body = indent(text, ' '.repeat(time.length + 2)).trimStart();
  return `${dim(time)}  ${(EVENT_STYLES[event] ?? plain)(body)}`;
}

/** Questions are shown whole, and only while they are open. */
export function newsOf(entries: readonly Entry[]): Entry[] {
  return entries.filter(({ event }) => event !== 'question');
}

export function printNews(entries: readonly Entry[]): void {
  for (const entry of newsOf(entries)) print(renderEntry(entry));
}

/** A question with its choices under it. `remark` follows its first line. */
export function renderQuestion(
  question: QuestionView,
  choices: { name: string; does: string }[] = choicesOf(question),
  remark = '',
): string {
  const [heading = '', ...rest] = question.text.split('\n');
  const width = Math.max(...choices.map(({ name }) => name.length));
  const lines = choices.map(({ name, does }) => `  ${bold(name.padEnd(width))}  ${dim(does)}`);
  const body = rest.length > 0 ? `\n${plain(indent(rest.join('\n')))}` : '';
  return `${yellow(`? ${question.id}`)} ${bold(heading)}${dim(remark)}${body}\n\n${lines.join('\n')}`;
}

/** A line for each of the first few alerts, which names its task or branch if it has an `owner`. */
export function renderAlerts(alerts: readonly (AlertView & { owner?: string })[], max = Infinity): string {
  const lines = alerts.slice(0, max).map((alert) => {
    const owner = alert.owner === undefined ? '' : `${oneLine(alert.owner)}: `;
    return (isGrave(alert) ? red : yellow)(`! ${owner}${alertLine(alert)}`);
  });
  const rest = alerts.length - lines.length;
  if (rest > 0) lines.push(yellow(`… and ${count(rest, 'more alert')}, which klique summary lists.`));
  return lines.join('\n');
}

export function howToAnswer(question: QuestionView, spelling = BARE): string {
  if (question.kind === 'attention')
    return plain(`Answer it in the agent's pane: ${commandFor(spelling, 'attach', question.task ?? '')}`);
  const text = choicesOf(question).some((choice) => choice.text) ? ' [--text "..."]' : '';
  return plain(`Answer with: klique answer ${question.id} ${question.choices.join('|')}${text}`);
}

export function resumeHint(view: RunView, klique = 'klique'): string {
  const state = view.mode === 'paused' && view.busy ? 'pauses when its current stage has ended' : `is ${view.mode}`;
  return plain(`The ${view.resume_with} ${state}. To go on: ${klique} ${view.resume_with} ${shellQuote(view.path)}`);
}

export function queueHint({ path, queued }: RunView, klique = 'klique'): string {
  if (!queued) return plain(`${path} is queued.`);
  const below = shellQuote(queued.stack_on ?? '');
  const cure =
    queued.why === 'gone'
      ? `Add that plan again, or take this one off: ${klique} stop ${shellQuote(path)}`
      : `To see to that one: ${klique} run ${below}`;
  return plain(
    `${path} is number ${queued.position} in the queue, and ${queued.text}.${queued.is_held ? `\n${cure}` : ''}`,
  );
}

/** There is no view yet just after the command was sent. */
export function backgroundHint(plan: string, view: RunView | undefined): string {
  const [path, command] = [shellQuote(plan), view?.resume_with ?? 'run'];
  const state =
    !view || view.busy || (view.queued && view.queued.why !== 'consent') || view.only_watching
      ? 'goes on in the background'
      : 'waits for your answer';
  return plain(`The ${command} ${state}.\nTo follow it: klique ${command} ${path}\nTo stop it: klique stop ${path}`);
}

/** Its address, and how it stands if there is more to say than that it is open. */
export function describePullRequest(delivery: DeliveryView): string {
  const [url, text] = [delivery.pr_url, prText(delivery)];
  if (!url) return `its pull request is ${text}`;
  return oneLine(text === 'open' ? url : `${url}  ${text}`);
}

export function renderInstances(instances: readonly InstanceView[]): string {
  const rows = instances.map(({ title, status, busy, added, removed, branch, detail }) => [
    oneLine(title),
    busy ?? status,
    `+${added} -${removed}`,
    status === 'needs you' && detail ? `${branch}  (the agent ${oneLine(detail)})` : branch,
  ]);
  const widths = [0, 1, 2].map((column) => Math.max(...rows.map((row) => widthOf(row[column] ?? ''))));
  const pad = (cell: string, column: number) => cell + ' '.repeat(Math.max(0, (widths[column] ?? 0) - widthOf(cell)));
  return rows.map((row) => plain(row.map(pad).join('  '))).join('\n');
}

export function plannerHint(id: string, state: string, klique = 'klique'): string {
  return plain(`${state}\nTo follow it: ${klique} plan follow ${id}\nTo stop it: ${klique} plan stop ${id}`);
}

export function renderPlanner({ id, plan, request, state, activity }: PlannerView): string {
  const command = state === 'dialog' ? `To answer it: klique attach ${id}` : `To see more: klique plan follow ${id}`;
  const lines = [request && `  "${clip(oneLine(request), 200)}"`, `  ${command}`].filter(Boolean).join('\n');
  return `${bold(oneLine(plan))}  ${plain(oneLine(`its planner ${activity}`))}\n${dim(lines)}`;
}
