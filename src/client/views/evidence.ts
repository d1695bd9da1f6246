import { existsSync } from 'node:fs';
import { evidenceOf } from '../../store/evidence.ts';
import { HistoryReader } from '../../store/history.ts';
import { readEnds } from '../../system/files.ts';
import { plainOutput } from '../../text/printable.ts';
import { lastLines } from '../../text/words.ts';
import { describeEntry } from '../../wording/history.ts';
import { describeAssignment, ROLE_NAMES } from '../../wording/terms.ts';
import { findTask } from '../../workflow/queries.ts';
import type { Run, WordedEntry } from '../../workflow/state.ts';
import { checksOf } from '../../workflow/task/checks.ts';
import type { Project } from '../project.ts';
import type { TaskSubject } from './subject.ts';

const OUTPUT_BYTES = 8000;

/** A run's history, or one task's with the folder that holds its briefs, reports and output. */
export function readEntries(
  { home }: Project,
  run: Run,
  address: string | undefined,
): { entries: WordedEntry[]; folder: string } {
  const entries = new HistoryReader(home, run.id).upTo(run.last_entry).map(describeEntry);
  if (address === undefined) return { entries, folder: home.run(run.id) };
  const { key } = findTask(run, address);
  return { entries: entries.filter((entry) => entry.key === key), folder: home.run(run.id, key) };
}

export type TaskDetails = ReturnType<typeof taskDetails>;

/** All that there is to know about a task, apart from its change. A check that has not run has `passed: null`. */
export function taskDetails({ project, stored, text }: TaskSubject) {
  const { checks, reviews } = stored ? evidenceOf(project.home, stored.run, stored.task) : { checks: [], reviews: [] };
  const planned = stored ? checksOf(stored.run, stored.task).map(({ command }) => command) : (text?.checks ?? []);
  const results = checks.map(({ command, passed, ending, log }) => {
    const output = existsSync(log) ? lastLines(plainOutput(readEnds(log, 0, OUTPUT_BYTES)), passed ? 5 : 40) : '';
    return { command, passed, ending, output };
  });
  const toCome = planned.filter((command) => !checks.some((check) => check.command === command));
  const history = stored
    ? readEntries(project, stored.run, undefined).entries.filter(({ key }) => key === stored.task.key)
    : [];
  const assignment = stored?.task.extra?.assignment;
  return {
    text: text?.text ?? (assignment ? describeAssignment(assignment) : null),
    files: text?.files ?? [],
    checks: [...results, ...toCome.map((command) => ({ command, passed: null, ending: '', output: '' }))],
    findings: reviews.map((review) => ({ ...review, by: ROLE_NAMES[review.by] })),
    history,
  };
}
