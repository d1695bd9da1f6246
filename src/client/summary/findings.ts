import { describeEntry, withoutTask } from '../../wording/history.ts';
import { ROLE_NAMES } from '../../wording/terms.ts';
import { beginsFixRound, type RecordedMoment } from './moments.ts';

/** One reviewer's verdict, or one refusal by the checks or a commit hook. */
export interface Finding {
  /** 1 until the task first goes back to its implementer. */
  round: number;
  at: string;
  by: string;
  approved: boolean;
  summary: string;
  issues: string[];
  notes: string[];
  /** What the checks or the hook printed. */
  output: string | null;
}

/** The state keeps only each reviewer's last review, so these come from a task's history. */
export function findingsOf(moments: readonly RecordedMoment[]): Finding[] {
  let round = 1;
  return moments.flatMap(({ at, milestone, entry }): Finding[] => {
    if (beginsFixRound({ milestone })) round++;
    const when = { round, at: new Date(at).toISOString() };
    if (milestone.kind === 'refused') {
      const words = describeEntry(entry);
      const [summary, output] = [withoutTask(words), words.detail];
      return [{ ...when, by: milestone.by, approved: false, summary, issues: [], notes: [], output }];
    }
    if (milestone.kind !== 'reviewed') return [];
    const { by, approved, summary, issues, notes } = milestone;
    const points = approved ? { issues: [], notes: [...issues, ...notes] } : { issues, notes };
    return [{ ...when, by: ROLE_NAMES[by], approved, summary, ...points, output: null }];
  });
}
