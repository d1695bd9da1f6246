import { ROLE_NAMES } from '../../wording/terms.ts';
import type { Milestone } from '../../workflow/milestones.ts';
import { wordedEntry } from '../../workflow/state/entry.ts';
import { REVIEWERS, type WordedEntry } from '../../workflow/state.ts';

/** Format 1 kept only an entry's words. They are shown as they are. */
export const format1Entry = wordedEntry.transform((entry) => ({ ...entry, kind: 'format_1' as const }));

type Rule = [event: WordedEntry['event'], said: RegExp, Milestone | null];

const ANY = /^/;

/** The first rule that fits counts. `said` is the entry's text without "Task N: ". */
const OF_TASK: Rule[] = [
  // This rule is first, since a title stands before its words and could begin like any of the others.
  ['stage', / — implementing$/, { kind: 'implementing', isFix: false }],
  ['stage', /^back to the implementer/, { kind: 'implementing', isFix: true }],
  ...REVIEWERS.map((by): Rule => ['stage', new RegExp(`^with the ${ROLE_NAMES[by]}$`), { kind: 'reviewing', by }]),
  ['stage', /^ready, and waits/, { kind: 'queued' }],
  ['stage', /^the wait is over/, { kind: 'freed' }],
  ['stage', /^you attached/, { kind: 'visited' }],
  ['stage', /^(skipped|back to planned|taken out)/, { kind: 'ended' }],
  ['report', ANY, { kind: 'checking' }],
  // A turn that broke off at a limit says nothing of the work.
  ['setback', new RegExp(`^the (${Object.values(ROLE_NAMES).join('|')}) `), null],
  ['setback', /^a commit hook/, { kind: 'refused', by: 'commit hook' }],
  ['setback', ANY, { kind: 'refused', by: 'checks' }],
  ['replay', /where it conflicts/, { kind: 'refused', by: 'replay' }],
  ['replay', ANY, { kind: 'replayed' }],
  ['wait', ANY, { kind: 'limited' }],
  ['checks', ANY, { kind: 'checked' }],
  ['approved', ANY, { kind: 'approved' }],
  ['commit', ANY, { kind: 'ended' }],
  ['note', /(checks run|checked and reviewed) again\.$/, { kind: 'checking' }],
];

const OF_RUN: Rule[] = [
  ['run', /^Resumed/, { kind: 'resumed' }],
  ['run', /^Pausing/, { kind: 'pausing' }],
  ['run', /^Paused/, { kind: 'lost' }],
  ['run', /^(Stopped|Not started)/, { kind: 'stopped' }],
  [
    'run',
    /^(All tasks complete|\d+ tasks? implemented|Task \S+ is complete|The task is no longer)/,
    { kind: 'finished' },
  ],
  ['run', ANY, { kind: 'moved_on' }],
  ['delivery', ANY, { kind: 'moved_on' }],
];

export function readMilestone({ event, task, key, text, detail }: WordedEntry): Milestone | null {
  if (event === 'question') {
    const kind = text.endsWith(' — committed, and waits for your approval') ? 'deferred' : 'asked';
    return { kind, id: /^Question (\w+)/.exec(text)?.[1] ?? null };
  }
  if (event === 'answer') {
    if (text.endsWith(' with auto.')) return { kind: 'all_approved' };
    return { kind: 'answered', id: /^You answered (\w+)/.exec(text)?.[1] ?? null };
  }
  const said = text.replace(`Task ${task}: `, '');
  const verdict = event === 'report' ? 'approves' : event === 'setback' && 'asks for changes';
  const by = REVIEWERS.find((role) => verdict && said.startsWith(`the ${ROLE_NAMES[role]} ${verdict}`));
  if (by) return { kind: 'reviewed', by, approved: event === 'report', ...readReport(detail ?? '') };
  return (key === null ? OF_RUN : OF_TASK).find((rule) => rule[0] === event && rule[1].test(said))?.[2] ?? null;
}

/** A report was written as its summary, then lists whose items' later lines are indented. */
export function readReport(words: string) {
  const [summary = '', ...lists] = words.split(/(?:^|\n\n)(Issues|Notes|Unverified):\n- /);
  const itemsUnder = (heading: string) =>
    lists
      .flatMap((list, index) => (index % 2 === 1 && lists[index - 1] === heading ? list.split('\n- ') : []))
      .map((item) => item.replaceAll('\n  ', '\n'));
  return { summary, issues: itemsUnder('Issues'), notes: itemsUnder('Notes') };
}
