import { ok } from 'node:assert';
import type { AgentObservation, Report } from '../../../src/workflow/events.ts';
import type { ActiveTask, Role } from '../../../src/workflow/state.ts';
import { soulOf } from './checkout.ts';

export type Verdict = { role: Role; report: Report };

/** The reports that count in an observation, refusals last. */
export function verdictsIn({ status, second }: AgentObservation, role: Role, secondRole: Role | undefined): Verdict[] {
  if (status.kind !== 'reported') return [];
  const verdicts = [{ role, report: status.report }, ...(second ? [{ role: secondRole, report: second }] : [])];
  return verdicts.toSorted((a, b) => Number(isRefusal(a)) - Number(isRefusal(b)));
}

export function isRefusal({ report }: Verdict): boolean {
  return report.status === 'needs-changes';
}

/** All the findings on one tree go back together, in one fix round. */
export function checkOneRound(before: ActiveTask, after: ActiveTask, verdicts: Verdict[]): void {
  const refusals = verdicts.filter(isRefusal);
  if (refusals.length === 0 || before.extra?.kind === 'final_review') return;
  const { feedback, fix_rounds: rounds } = after.work;
  const passedOn = feedback?.kind === 'review' ? feedback.issues : [];
  for (const { role, report } of refusals) {
    const isPassedOn = report.issues.every((issue) => passedOn.includes(issue));
    ok(isPassedOn, `the findings of the ${role} on ${soulOf(before)} are lost`);
  }
  ok(rounds <= before.work.fix_rounds + 1, `one review of ${soulOf(before)} costs two fix rounds`);
}
