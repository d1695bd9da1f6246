import { bullets, paragraphs } from '../text/words.ts';
import { describeAlert } from '../wording/alerts.ts';
import { listed } from '../wording/terms.ts';
import { deliveryOf, tasksToTellOf } from '../workflow/delivery/deliveries.ts';
import { isFinalReview } from '../workflow/queries.ts';
import { alertLevel } from '../workflow/state/alerts.ts';
import type { Alert, Task } from '../workflow/state.ts';
import type { BriefInput } from './input.ts';
import { section } from './markdown.ts';

const MAX_ALERTS = 40;

/** What a reviewer reads first. */
export function alertsSection(input: BriefInput): string {
  const { run, task } = input;
  const isFinal = isFinalReview(task);
  const found = alertsOf(isFinal ? tasksToTellOf(run, deliveryOf(run, task)) : [task]);
  if (found.length === 0) return '';
  const lines = found.map(({ address, alert }) => (isFinal ? `Task ${address}: ` : '') + describeAlert(alert));
  const ruling = isFinal
    ? 'A later task may have put one right. Make an issue of any that still holds and that its reason does not justify.'
    : 'Rule on each alert marked (back): the implementer has not undone it. If the task and the reason justify it, say so in a note. If not, ask for changes.';
  return section(
    'Alerts',
    `klique inspected ${isFinal ? "each task's" : 'the'} change itself, and found these. Look into each, since a check can pass for the wrong reason.`,
    bullets(bounded(lines, input)),
    !run.review && found.some(({ alert }) => isOpen(alert)) && ruling,
  );
}

/** What an implementer is told of alerts in a fix round. `sent` are those that the round is for. */
export function alertsToUndo(input: BriefInput, sent: readonly Alert[]): string {
  const others = input.task.alerts.filter((alert) => isOpen(alert) && !sent.some(({ id }) => id === alert.id));
  const all = [...sent, ...others];
  if (all.length === 0) return '';
  return paragraphs(
    listed('klique inspected the change, and found', bounded(sent.map(describeAlert), input)),
    listed(
      `These alerts stand${sent.length > 0 ? ' too' : ' on the change'}`,
      bounded(others.map(describeAlert), input),
    ),
    'Undo what caused each alert, and do not merely hide it. If one has to stay, leave it and give the reason in your summary, which the reviewers and the person will read. If the checks cannot pass honestly, report blocked.',
    all.some(({ level }) => level === 'stop') && 'One marked (stop) holds up the task until the person accepts it.',
  );
}

/** The gravest come first. */
export function alertsOf(tasks: readonly Task[]): { address: string; alert: Alert }[] {
  const rank = ({ alert }: { alert: Alert }) => alertLevel.options.indexOf(alert.level);
  return tasks
    .flatMap(({ address, alerts }) => alerts.map((alert) => ({ address, alert })))
    .sort((a, b) => rank(a) - rank(b));
}

function isOpen({ level, is_accepted: isAccepted }: Alert): boolean {
  return level !== 'show' && !isAccepted;
}

function bounded(lines: string[], { historyPath }: BriefInput): string[] {
  const rest = lines.length - MAX_ALERTS;
  return rest > 0 ? [...lines.slice(0, MAX_ALERTS), `${rest} more, under "alerts" in ${historyPath}`] : lines;
}
