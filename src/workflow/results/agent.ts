import { type Change, update } from '../change.ts';
import type { AgentObservation, Report } from '../events.ts';
import { match } from '../state/unions.ts';
import type { ActiveTask, AgentStep, Restart, Review, Reviewer, Role, Trouble } from '../state.ts';
import { keepReason } from '../task/alerts.ts';
import { forgetLimit, noteLimit } from '../task/limits.ts';
import { awaitNamed } from '../task/missing-work.ts';
import { keepNotes } from '../task/notes.ts';
import { agentOf } from '../task/roles.ts';
import { proceed, reject, repeatStep, verify } from '../task/steps.ts';
import { endVisit } from '../task/visits.ts';

export const MAX_REMINDERS = 2;

/** Decides what follows from an agent's status. */
export function takeObservation(change: Change, task: ActiveTask, observation: AgentObservation): void {
  const { work } = task;
  const { step } = work;
  if (step.kind !== 'agent') return;
  const { role } = step;
  const { command } = agentOf(change.run, role, step.seat);
  remember(change, task, step, observation);

  const restartIf = (mayRestart: boolean, trouble: Trouble, restart: Restart) => {
    if (!mayRestart) return giveUp(change, task, role, trouble);
    if (trouble.kind === 'lost' || trouble.kind === 'silent') step.reminders++;
    if (trouble.kind === 'tampered') step.has_tampered = !trouble.second;
    change.record(task, { kind: 'restarted', role, trouble });
    repeatStep(change, task, restart);
  };
  const mayRemind = step.reminders < MAX_REMINDERS;
  match(observation.status, {
    working: () => change.withdraw(task, 'agent_went_on'),
    dialog: ({ what, request }) => {
      if (!request) change.ask(task, { kind: 'attention', role, what });
      // A new engine sees a request again whose answer the last one had no time to hand over.
      else if (request.id !== step.answer?.request) change.ask(task, { kind: 'permission', role, request });
    },
    stuck: (stuck) => {
      const mayNudge = stuck.cause === 'idle' && step.restart?.kind !== 'nudge' && !work.question;
      if (stuck.cause === 'login') change.ask(task, { kind: 'error', cause: { ...stuck, kind: 'login', role } });
      else restartIf(mayNudge, stuck, { kind: 'nudge' });
    },
    limited: (limited) => restartIf(noteLimit(change, command, limited), limited, { kind: 'interrupted' }),
    lost: (lost) => restartIf(mayRemind, lost, { kind: 'interrupted' }),
    silent: (silent) => restartIf(mayRemind, silent, { kind: 'reminder', problem: silent.problem }),
    tampered: ({ kind }) =>
      restartIf(!step.has_tampered, { kind, ...(step.second && { second: step.second.role }) }, { kind }),
    left: ({ changed }) => endVisit(change, task, changed),
    reported: ({ report }) => {
      forgetLimit(change, command);
      if (role === 'implementer') implemented(change, task, report);
      else {
        const second = step.second && observation.second && { by: step.second.role, report: observation.second };
        reviewed(change, task, [{ by: role, report }, ...(second ? [second] : [])]);
      }
    },
  });
}

/** The person is asked. A review goes on without the reviewer instead, and can no longer pass. */
function giveUp(change: Change, task: ActiveTask, role: Role, trouble: Trouble): void {
  const { review } = change.run;
  if (!review || role === 'implementer') {
    change.ask(task, { kind: 'blocked', cause: { kind: 'agent', role, trouble } });
    return;
  }
  review.unheard.push({ by: role, trouble });
  change.record(task, { kind: 'unheard', by: role, trouble });
  proceed(change, task);
}

function remember(change: Change, task: ActiveTask, step: AgentStep, { held, session, typed }: AgentObservation): void {
  const { work } = task;
  if (held !== step.held) change.record(task, { kind: 'typing', is_typing: held });
  if (step.wait) change.record(task, { kind: 'wait_over', role: step.role });
  update(step, { held, session, wait: null });
  if (step.role === 'implementer') update(work, { session, seat: step.seat });
  for (const text of typed.slice(work.amendments.filter(({ op }) => op === step.op).length)) {
    work.amendments.push({ op: step.op, text });
    change.record(task, { kind: 'told_agent', text });
  }
}

function implemented(change: Change, task: ActiveTask, report: Report): void {
  keepNotes(task, 'implementer', report.notes);
  if (awaitNamed(change, task, report)) return;
  if (report.status !== 'complete') {
    change.ask(task, { kind: 'blocked', cause: { kind: 'report', ...report } });
    return;
  }
  const { work } = task;
  if (work.has_new_text) {
    repeatStep(change, task, { kind: 'text_changed' });
    return;
  }
  if (work.question?.kind === 'advance' && !change.run.settings.auto_verify) return;
  keepReason(task, report.summary || report.notes.join(' '));
  if (work.feedback && task.summary) work.fix_summary = report.summary;
  else task.summary = report.summary || null;
  const round = work.rounds.at(-1);
  if (round) round.summary = report.summary || null;
  task.unverified = [...new Set([...task.unverified, ...task.to_verify, ...report.unverified])];
  change.record(task, { kind: 'implemented', report });
  if (change.run.settings.auto_verify) verify(change, task);
  else change.ask(task, { kind: 'advance', summary: task.summary });
}

/** The findings of reviewers who read the same files go back together. */
function reviewed(change: Change, task: ActiveTask, reports: { by: Reviewer; report: Report }[]): void {
  const reviews = reports.map(({ by, report }) => keepReview(change, task, by, report));
  const refusals = reviews.filter(({ approved }) => !approved);
  const [first, second] = refusals;
  if (!first) {
    proceed(change, task);
    return;
  }
  const issues = [...new Set(refusals.flatMap((review) => review.issues))];
  const notes = [...new Set(refusals.flatMap((review) => review.notes))];
  reject(change, task, { kind: 'review', by: first.by, ...(second && { second: second.by }), issues, notes });
}

function keepReview(change: Change, task: ActiveTask, by: Reviewer, report: Report): Review {
  const { work } = task;
  const approved = report.status === 'approved';
  const issues = approved ? [] : issuesOf(report);
  const notes = approved ? [...report.issues, ...report.notes] : report.notes;
  const review = { by, tree: work.snapshot?.tree ?? '', approved, issues, notes };
  work.reviews = [...work.reviews.filter((earlier) => earlier.by !== by), review];
  keepNotes(task, by, notes);
  task.unverified = [...new Set([...task.unverified, ...report.unverified])];
  change.record(task, { kind: 'reviewed', by, report });
  if (approved) work.passed.push(by);
  return review;
}

/** What a reviewer who asks for changes wants of the implementer. */
export function issuesOf({ issues, summary }: Report): string[] {
  return issues.length > 0 ? issues : [summary || 'The reviewer asked for changes and named none.'];
}
