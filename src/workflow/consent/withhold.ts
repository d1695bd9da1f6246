import type { Change } from '../change.ts';
import type { Reading } from '../events.ts';
import { wantedFor } from '../next.ts';
import { isActive } from '../queries.ts';
import type { Run } from '../state.ts';
import { type Edit, editsIn } from './edits.ts';

/** What the person has just allowed: the `edits` that they were asked about, or by a flag any new `commands`. */
export type Allowed = 'edits' | 'commands' | null;

/**
 * The reading without the edits that wait for the person's yes. Taking a safeguard away always does. A done mark, or a
 * command that `--yes` would let through, does when an agent was at work as it appeared.
 */
export function withhold(change: Change, offered: Reading, allowed: Allowed): Reading {
  const { run } = change;
  const reading: Reading = {
    settings: { ...offered.settings },
    tasks: offered.tasks.map((task) => ({ ...task })),
    deliveries: offered.deliveries.map((one) => ({ ...one, tracked: one.tracked && { ...one.tracked } })),
  };
  const earlier = new Map(run.withheld.map((edit) => [edit.id, edit]));
  // Before the person's yes, the start question shows everything.
  const isAgreed = run.confirmed || hasAgentAtWork(run);
  const mayBeAgents = change.runsOfCheckout.some(hasAgentAtWork);
  const needsYes = ({ kind }: Edit) =>
    kind === 'safeguard' || (mayBeAgents && (kind === 'trust' || (run.flags.yes === true && allowed !== 'commands')));

  run.withheld = editsIn(reading, run).flatMap((edit) => {
    const { id, text, commands, isMoot = false } = edit;
    const known = earlier.get(id);
    const isDeclined = known?.text === text && known.is_declined;
    const isWithheld = isDeclined || (allowed !== 'edits' && (known || (isAgreed && needsYes(edit))));
    if (!isWithheld) return [];
    edit.undo();
    return { id, text, commands, is_declined: isDeclined || isMoot };
  });
  run.offered = run.withheld.some(({ is_declined: isDeclined }) => !isDeclined) ? offered : null;
  return reading;
}

export function hasAgentAtWork(run: Run): boolean {
  return run.tasks.filter(isActive).some((task) => {
    const { step, question, halt } = task.work;
    if (step.kind !== 'agent' || step.wait) return false;
    // An agent that has reported, or died, is only watched.
    return halt !== null || (wantedFor(run, task) !== null && (!question || question.kind === 'attention'));
  });
}
