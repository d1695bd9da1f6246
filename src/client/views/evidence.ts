import { existsSync } from 'node:fs';
import { evidenceOf } from '../../store/evidence.ts';
import { HistoryReader } from '../../store/history.ts';
import { readEnds } from '../../system/files.ts';
import { failureExcerpt } from '../../system/runner/failure-excerpt.ts';
import { plainOutput } from '../../text/printable.ts';
import { lastLines } from '../../text/words.ts';
import { describeTests } from '../../wording/alerts.ts';
import { describeEntry } from '../../wording/history.ts';
import { describeAssignment, ROLE_NAMES } from '../../wording/terms.ts';
import { findDelivery } from '../../workflow/delivery/deliveries.ts';
import { findTask } from '../../workflow/queries.ts';
import type { Run } from '../../workflow/state.ts';
import { checksOf } from '../../workflow/task/checks.ts';
import type { Project } from '../project.ts';
import { type LiveCheck, liveCheckOf } from './live-check.ts';
import { shownPlan } from './shown-plan.ts';
import { type DeliveryRef, resolveTask, type TaskRef } from './subject.ts';

const OUTPUT_BYTES = 8000;

/** A run's history, or one task's with the folder that holds its briefs, reports and output. */
export function readHistory(project: Project, typedPlan: string | undefined, address: string | undefined) {
  const { run } = project.pickRunWith(typedPlan, (one) => address && findTask(one, address));
  const folder = run.far?.folder ?? project.home.run(run.id);
  if (address === undefined) return { entries: historyOf(project, run), folder };
  const { key } = findTask(run, address);
  return { entries: historyOf(project, run, key), folder: `${folder}/${key}` };
}

function historyOf({ home }: Project, run: Run, key?: string) {
  const entries = new HistoryReader(home, run.id).upTo(run.last_entry);
  return entries.filter((entry) => key === undefined || entry.key === key).map(describeEntry);
}

/** The check that is running for the task or its branch, with the last `bytes` of its output. */
export function readLiveCheck(project: Project, ref: TaskRef, bytes: number): LiveCheck | null {
  const { stored } = resolveTask(project, ref);
  return stored ? liveCheckOf(project.home, stored.run, [stored.task], bytes) : null;
}

function outputOf(log: string, passed: boolean): string {
  return passed
    ? lastLines(plainOutput(readEnds(log, 0, OUTPUT_BYTES)), 5)
    : failureExcerpt(log, OUTPUT_BYTES / 2).text;
}

/** What was found of a delivery as a whole. */
export function readDeliveryDetails(project: Project, { plan, id }: DeliveryRef) {
  const { run } = project.pickRun(plan);
  const { fresh, final_review: review, tip } = findDelivery(run, id);
  const outcomes = (commands: string[] = [], passed: boolean) => commands.map((command) => ({ command, passed }));
  // A result for an earlier commit says nothing of this one.
  const checks = fresh?.commit === tip ? [...outcomes(fresh?.failed, false), ...outcomes(fresh?.passed, true)] : [];
  // The review's tree is not kept. It comes after the plan's tasks, so only a fix can have changed the files since.
  const isOlder = run.tasks.some(({ delivery, extra, commit }) => delivery === id && extra && commit);
  return { checks, final_review: review && { ...review, is_older: isOlder } };
}

export type TaskDetails = ReturnType<typeof readDetails>;

/** All that there is to know about a task, apart from its change. A check that has not run has `passed: null`. */
export function readDetails(project: Project, ref: TaskRef) {
  const { stored } = resolveTask(project, ref);
  const text = shownPlan(project, ref.plan).textOf(ref.key);
  const evidence = stored && evidenceOf(project.home, stored.run, stored.task);
  const { checks = [], reviews = [], rounds = [] } = evidence ?? {};
  // A commit's tree may differ from the reviewed one, by what a tracker marks as done.
  const committed = stored?.task.work ? null : evidence?.snapshot?.tree;
  const planned = stored ? checksOf(stored.run, stored.task).map(({ command }) => command) : (text?.checks ?? []);
  const results = checks.map(({ command, passed, ending, log, tests }) => {
    const output = existsSync(log) ? outputOf(log, passed) : '';
    return { command, passed, ending, output, tests: describeTests({ tests }) };
  });
  const toCome = planned.filter((command) => !checks.some((check) => check.command === command));
  const assignment = stored?.task.extra?.assignment;
  return {
    text: text?.text ?? (assignment ? describeAssignment(assignment) : null),
    files: text?.files ?? [],
    checks: [...results, ...toCome.map((command) => ({ command, passed: null, ending: '', output: '', tests: null }))],
    findings: reviews.map((review) => {
      // A replay forgets which tree was read. An approval that outlasts it is of the same change.
      const holds = review.approved && (stored?.task.work?.passed.includes(review.by) ?? true);
      const tree = review.tree || (holds && evidence?.snapshot?.tree) || '';
      return { ...review, tree, by: ROLE_NAMES[review.by], is_of_commit: tree === committed };
    }),
    summary: stored?.task.summary ?? null,
    implementer_notes: stored?.task.notes.flatMap(({ by, text: note }) => (by === 'implementer' ? note : [])) ?? [],
    /** The number of its last fix round, and what the implementer said of it. */
    last_round: rounds.map(({ number, summary }) => ({ number, summary })).at(-1) ?? null,
    history: stored ? historyOf(project, stored.run, ref.key) : [],
  };
}
