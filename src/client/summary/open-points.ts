import { ROLE_NAMES } from '../../wording/terms.ts';
import type { Task } from '../../workflow/state.ts';
import type { Finding } from './findings.ts';

/** What agents left for the person to know: the notes that the task keeps, and those of each reviewer's last review. */
export function openNotes(task: Task | undefined, findings: readonly Finding[]): { by: string; text: string }[] {
  const kept = (task?.notes ?? []).map(({ by, text }) => ({ by: ROLE_NAMES[by], text }));
  const reviewed = lastOfEach(findings).flatMap(({ by, notes }) => notes.map((text) => ({ by, text })));
  return [...new Map([...kept, ...reviewed].map((note) => [note.text.trim(), note])).values()];
}

/** The issues of each reviewer who has not approved since. */
export function openIssues(findings: readonly Finding[]): { by: string; text: string }[] {
  return lastOfEach(findings).flatMap(({ by, issues }) => issues.map((text) => ({ by, text })));
}

function lastOfEach(findings: readonly Finding[]): Finding[] {
  return [...new Map(findings.map((finding) => [finding.by, finding])).values()];
}
