import { bullets, clip, count, paragraphs } from '../../text/words.ts';
import { describeAlert } from '../../wording/alerts.ts';
import { describeOverride } from '../../wording/terms.ts';
import { failingFresh } from '../../workflow/delivery/fresh-check-due.ts';
import type { AlertLevel, Delivery } from '../../workflow/state.ts';
import { alertsOf } from '../alerts.ts';
import { inert, inertCode } from '../forge-text.ts';
import { firstWithin, section } from '../markdown.ts';
import type { BodyInput, Built } from './input.ts';
import { labelled, listWithin } from './lists.ts';

// In characters. Together they leave room in the longest body that a forge takes.
const ALERTS_BUDGET = 40_000;
const LIST_BUDGET = 3500;
const MAX_ITEM = 600;

const LEVELS: Record<AlertLevel, string> = {
  stop: '"stop" needs a person to accept it',
  back: '"back" is for the coding agent to undo or explain',
  show: '"show" is for information',
};

/** What a reader must not miss. */
export function attention({ delivery, verified }: BodyInput, built: readonly Built[]): string {
  const byTask = (pick: (one: Built) => readonly string[]) =>
    built.flatMap((one) => pick(one).map((text) => item(`Task ${one.task.address}: ${text}`)));
  const waived = delivery.final_review?.verdict === 'waived' ? delivery.final_review : null;
  const overrides = [
    ...failingFresh(delivery)
      .filter((command) => !verified.includes(command))
      .map((command) => `${inertCode(command)} **failed** on the last commit, and passed when its task was committed`),
    ...byTask(({ task }) => (task.skipped ? [`skipped (${task.title})`] : task.overrides.map(describeOverride))),
    ...(waived ? ['The final review was waived'] : []),
  ];
  const findings = [
    ...byTask(({ reviews }) => reviews.flatMap(({ approved, issues }) => (approved ? [] : issues))),
    ...(waived?.issues ?? []).map((issue) => item(`Final review: ${issue}`)),
  ];
  const unverified = byTask(({ task }) => task.unverified);
  return section(
    'Needs your attention',
    alerts(delivery, built),
    labelled('Overrides and failures', listWithin(overrides, LIST_BUDGET)),
    labelled('Review findings left open', listWithin(findings, LIST_BUDGET)),
    labelled('Not verified', listWithin(unverified, LIST_BUDGET, '- [ ] ')),
  );
}

function item(text: string): string {
  return inert(clip(text, MAX_ITEM));
}

/** Hundreds do not fit in any body. The least grave are then counted by kind, so that none goes unmentioned. */
function alerts(delivery: Delivery, built: readonly Built[]): string {
  const found = [
    ...delivery.alerts.map((alert) => ({ address: null, alert })),
    ...alertsOf(built.map(({ task }) => task)),
  ];
  if (found.length === 0) return '';
  const lines = firstWithin(found, ALERTS_BUDGET, ({ address, alert }) =>
    inert(`${address === null ? 'The branch' : `Task ${address}`}: ${describeAlert(alert)}`),
  );
  const rest = new Map<string, number>();
  for (const { alert } of found.slice(lines.length)) {
    const name = `${alert.kind} (${alert.level})`;
    rest.set(name, (rest.get(name) ?? 0) + 1);
  }
  const counted = [...rest].map(([name, amount]) => `${count(amount, 'more alert')} of the kind ${name}`);
  const legend = [...new Set(found.map(({ alert }) => LEVELS[alert.level]))].join('; ');
  return paragraphs(`**Alerts** that klique raised on the commits (${legend})`, bullets([...lines, ...counted]));
}
