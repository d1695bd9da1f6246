import type { Mark } from './cues.ts';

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
export function findingsOf(marks: readonly Mark[]): Finding[] {
  let round = 1;
  return marks.flatMap(({ at, cue, detail }): Finding[] => {
    if (cue.kind === 'implementing' && cue.isFix) round++;
    const when = { round, at: new Date(at).toISOString() };
    if (cue.kind === 'refused')
      return [{ ...when, by: cue.by, approved: false, summary: cue.why, issues: [], notes: [], output: detail }];
    if (cue.kind !== 'reviewed') return [];
    const { summary, issues, notes } = readReport(detail ?? '');
    const points = cue.approved ? { issues: [], notes: [...issues, ...notes] } : { issues, notes };
    return [{ ...when, by: cue.by, approved: cue.approved, summary, ...points, output: null }];
  });
}

/** The history has a report as its summary, then lists whose items' later lines are indented. */
function readReport(detail: string) {
  const [summary = '', ...lists] = detail.split(/(?:^|\n\n)(Issues|Notes|Unverified):\n- /);
  const itemsUnder = (heading: string) =>
    lists
      .flatMap((list, index) => (index % 2 === 1 && lists[index - 1] === heading ? list.split('\n- ') : []))
      .map((item) => item.replaceAll('\n  ', '\n'));
  return { summary, issues: itemsUnder('Issues'), notes: itemsUnder('Notes') };
}
