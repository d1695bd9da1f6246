import { alertsOf, isGrave, type Summary } from '../../client/views/index.ts';
import { clock, cost, deliveryState, timeTotal } from '../../drawing/figures.ts';
import { count } from '../../text/words.ts';

const MAX_EACH = 5;

export type ToDo = Pick<Summary['concerns'][number], 'text' | 'command'>;

/** What the text and the page of all runs say of one. */
export function runInBrief(run: Summary) {
  const { concerns, deliveries, totals, mode } = run;
  const [alerts, overrides] = [alertsOf(run), concerns.filter(({ kind }) => kind === 'override')];
  const more = [
    alerts.length > MAX_EACH && count(alerts.length - MAX_EACH, 'more alert'),
    overrides.length > MAX_EACH && count(overrides.length - MAX_EACH, 'more override'),
  ].filter(Boolean);
  const { usd, attempts, attempts_without_usd: unknowns } = totals.usage;
  const kept = alerts.filter((alert) => isGrave(alert) && !alert.accepted).length;
  const toDo: ToDo[] = concerns.filter(({ kind }) => kind !== 'alert' && kind !== 'override');
  if (kept > 0)
    toDo.unshift({ text: `Read ${count(kept, 'alert')} that no agent has undone, under Runs.`, command: null });
  return {
    toDo,
    alerts: alerts.slice(0, MAX_EACH),
    overrides: overrides.slice(0, MAX_EACH),
    more: more.length > 0 && `… and ${more.join(' and ')}`,
    deliveries: deliveries
      .filter(({ state }) => state !== 'pending')
      .map((one) => ({ text: `${one.section ?? one.branch} — ${deliveryState(one)}`, url: one.pr_url })),
    facts: [
      ...(mode === 'finished' ? [`ended ${clock(totals.end_ms)}`] : []),
      ...(attempts > 0 ? [timeTotal(totals).worked, `cost ${cost(usd, unknowns)}`] : []),
    ],
  };
}
