import { agentTotals, timeTotal, usageTotals } from '../../cli/summary/figures.ts';
import { html } from '../../cli/summary/safe-html.ts';
import { shares, timeline } from '../../cli/summary/timeline.ts';
import type { Clients } from './places.ts';

/** A run's verdict, cost and timeline. It reads the whole history, so a page asks for it apart from the tasks. */
export async function figuresPage(clients: Clients, id: string) {
  const { client, plan } = await clients.run(id);
  const summary = await client.summary(plan);
  const { verdict, concerns, totals } = summary;
  const { worked, period } = timeTotal(totals);
  const tiles = [
    ['Tasks done', `${totals.done} of ${totals.tasks}`, agentTotals(totals)],
    ['Time', worked, period],
    ...usageTotals(totals.usage),
  ];
  return {
    verdict,
    concerns: concerns.filter(({ kind }) => kind !== 'alert').map(({ text }) => text),
    tiles: tiles.map(([name, value, remark]) => ({ name, value, remark })),
    /** The summary page's own drawing, in which all text is escaped. */
    timeline: totals.elapsed_ms > 0 ? html`${shares(totals.time_ms)}${timeline(summary)}`.source : null,
  };
}
