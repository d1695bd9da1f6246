import {
  agentTotals,
  alertsOffRemark,
  deliveryState,
  otherConcerns,
  timeTotal,
  usageTotals,
} from '../../drawing/figures.ts';
import { html } from '../../drawing/safe-html.ts';
import { shares, timeline } from '../../drawing/timeline.ts';
import type { Clients } from './places.ts';

/** A run's verdict, cost and timeline. It reads the whole history, so a page asks for it apart from the tasks. */
export async function figuresPage(clients: Clients, id: string) {
  const { client, plan } = await clients.run(id);
  const summary = await client.summary(plan);
  const { verdict, totals } = summary;
  const hrefOf = (key: string) => `#/run/${encodeURIComponent(id)}/task/${encodeURIComponent(key)}`;
  const { worked, apart, period } = timeTotal(totals);
  const tiles = [
    ['Tasks done', `${totals.done} of ${totals.tasks}`, agentTotals(totals)],
    ['Time', worked, apart + period],
    ...usageTotals(totals.usage),
  ];
  return {
    verdict,
    concerns: [...otherConcerns(summary).map(({ text }) => text), alertsOffRemark(summary) || []].flat(),
    /** How each delivery stands, by its id. */
    states: Object.fromEntries(summary.deliveries.map((delivery) => [delivery.id, deliveryState(delivery)])),
    tiles: tiles.map(([name, value, remark]) => ({ name, value, remark })),
    /** The summary page's own drawing, in which all text is escaped. */
    timeline: totals.elapsed_ms > 0 ? html`${shares(totals.time_ms)}${timeline(summary, hrefOf)}`.source : null,
  };
}
