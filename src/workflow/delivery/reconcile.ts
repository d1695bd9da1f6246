import { slug } from '../../text/words.ts';
import { update } from '../change.ts';
import type { OutlineDelivery } from '../events.ts';
import { blank } from '../schemas.ts';
import { delivery as deliverySchema } from '../state/delivery.ts';
import type { Delivery, Run } from '../state.ts';
import { branchName } from './deliveries.ts';

export function readDeliveries(run: Run, outline: readonly OutlineDelivery[]): Delivery[] {
  return outline.map(({ tracked, ...facts }, index) => {
    const known = run.deliveries.find(({ id }) => id === facts.id);
    const chained = { blocked_by: outline.slice(Math.max(0, index - 1), index).map(({ id }) => id) };
    const read = tracked && { ...tracked, is_tracked: true };
    if (known) return update(known, { ...facts, ...(!known.is_tracked && chained), ...read });
    const branch = branchName(run.topic, run.flags, facts, outline.length);
    const name = `${slug(branch.replace(/^klique\//, ''), 'work').slice(0, 40)}-${slug(facts.id, 'x')}`;
    return {
      ...blank(deliverySchema),
      marked: 'pending',
      ...facts,
      branch,
      worktree: `${run.worktrees}/${name}`,
      ...chained,
      ...read,
      // The start question names the one branch of a plan that has no sections.
      ...(facts.section === null && { named: true, base: { ...run.base } }),
    };
  });
}

/** Keeps the given order, except that each delivery comes after those that block it. */
export function inOrder(deliveries: readonly Delivery[]): Delivery[] {
  const waiting = new Map(deliveries.map((delivery) => [delivery.id, delivery]));
  const ordered: Delivery[] = [];
  while (waiting.size > 0) {
    const all = [...waiting.values()];
    // tasks.json has no cycle, but what is remembered of an older one may make one with it.
    const ready = all.find(({ blocked_by: ids }) => !ids.some((id) => waiting.has(id))) ?? all[0];
    if (!ready) break;
    waiting.delete(ready.id);
    ordered.push(ready);
  }
  return ordered;
}
