import { forgeOf } from '../delivery/forge.ts';
import { ifReachable } from '../delivery/remote.ts';
import type { Op } from '../loop/op.ts';
import { statusOf } from './points.ts';

/** Records how the delivery's pull request stands, for status to show. A watch does that by itself. */
export async function glanceAtPullRequest(op: Op): Promise<void> {
  const { run, delivery } = op;
  const number = delivery.pr?.number ?? null;
  if (run.watch || number === null) return;
  const look = await ifReachable(op, null, async (quick) => (await forgeOf(quick, delivery)).api?.look(number));
  if (look) op.tell({ type: 'pr_seen', delivery: delivery.id, status: statusOf(look), points: null });
}
