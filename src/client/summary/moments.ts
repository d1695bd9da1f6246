import { readMilestone } from '../../store/format-1/history.ts';
import { type Milestone, milestoneOf } from '../../workflow/milestones.ts';
import type { Entry } from '../../workflow/state.ts';

export interface Moment {
  at: number;
  milestone: Milestone;
  /** The task's key, or null for the run as a whole. */
  key: string | null;
}

export interface RecordedMoment extends Moment {
  entry: Entry;
}

export function momentsOf(entries: readonly Entry[]): RecordedMoment[] {
  let latest = 0;
  const moments = entries.flatMap((entry) => {
    // A clock that was set back must not make a stage end before it began.
    latest = Math.max(latest, Date.parse(entry.at));
    const milestone = entry.kind === 'format_1' ? readMilestone(entry) : milestoneOf(entry);
    return milestone ? [{ at: latest, milestone, key: entry.key, entry }] : [];
  });
  return withoutFalseRounds(moments);
}

/** A wrong guess sends nothing back: the checks that showed it are no refusal, and what follows it is no new round. */
function withoutFalseRounds(moments: readonly RecordedMoment[]): RecordedMoment[] {
  const wasFix = new Map<string | null, boolean>();
  const heldBack = new Set<string | null>();
  return moments.map((moment, index) => {
    const { key, milestone } = moment;
    const next = moments[index + 1];
    if (milestone.kind === 'held_back') heldBack.add(key);
    if (milestone.kind === 'replayed' || milestone.kind === 'ended') heldBack.delete(key);
    if (milestone.kind === 'refused' && next?.key === key && next.milestone.kind === 'held_back')
      return { ...moment, milestone: { kind: 'checked' } };
    if (milestone.kind !== 'implementing') return moment;
    if (heldBack.delete(key))
      return { ...moment, milestone: { ...milestone, isFix: wasFix.get(key) ?? false, goesOn: true } };
    wasFix.set(key, milestone.isFix);
    return moment;
  });
}

export function beginsFixRound({ milestone }: Pick<Moment, 'milestone'>): boolean {
  return milestone.kind === 'implementing' && milestone.isFix && !milestone.goesOn;
}
