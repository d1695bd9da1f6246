import { oneLine } from '../../text/printable.ts';
import { clip, paragraphs } from '../../text/words.ts';
import type { Change } from '../change.ts';
import type { AgentObservation, Report } from '../events.ts';
import {
  advanceQuestion,
  attentionQuestion,
  blockedQuestion,
  loginQuestion,
  stuckQuestion,
} from '../questions/questions.ts';
import type { ActiveTask, AgentStep, Restart, Reviewer } from '../state.ts';
import { forgetLimit, noteLimit } from '../task/agent-choice.ts';
import { proceed, reject, repeatStep, verify } from '../task/steps.ts';
import { endVisit } from '../task/visits.ts';
import { listed, ROLE_NAMES } from '../wording.ts';

const MAX_REMINDERS = 2;

/** Decides what follows from where an agent stands. */
export function takeObservation(change: Change, task: ActiveTask, sighting: AgentObservation): void {
  const { work } = task;
  const { step } = work;
  if (step.kind !== 'agent') return;
  const who = `Task ${task.address}: the ${ROLE_NAMES[step.role]}`;
  remember(change, task, step, sighting);

  const { status: standing } = sighting;
  const restartOrAsk = (restart: Restart, what: string, remedy: string) => {
    if (step.reminders >= MAX_REMINDERS) {
      change.ask(task, stuckQuestion(task, step.role, `${what}, ${MAX_REMINDERS + 1} times`, ''));
      return;
    }
    step.reminders++;
    change.record('note', task, `${who} ${what}. ${remedy}`);
    repeatStep(change, task, restart);
  };
  switch (standing.kind) {
    case 'working':
      if (work.question) change.record('answer', task, `Question ${work.question.id} is closed: the agent went on.`);
      work.question = null;
      break;
    case 'dialog':
      change.ask(task, attentionQuestion(task, step.role, standing.what));
      break;
    case 'stuck':
      if (standing.cause === 'login') {
        change.ask(task, loginQuestion(task, step.role, standing.what, standing.screen));
      } else if (standing.cause === 'idle' && step.restart?.kind !== 'nudge' && !work.question) {
        change.record('note', task, `${who} ${standing.what}. Nudging it.`);
        repeatStep(change, task, { kind: 'nudge' });
      } else {
        change.ask(task, stuckQuestion(task, step.role, standing.what, standing.screen));
      }
      break;
    case 'limited':
      if (noteLimit(change, step, standing)) {
        change.record('setback', task, `${who} ${standing.what}.`, standing.screen || null);
        repeatStep(change, task, { kind: 'interrupted' });
      } else {
        change.ask(
          task,
          stuckQuestion(task, step.role, `${standing.what}, and waiting has not helped`, standing.screen),
        );
      }
      break;
    case 'lost':
      restartOrAsk({ kind: 'interrupted' }, standing.what, 'Starting it again.');
      break;
    case 'silent': {
      const what = standing.problem ? `wrote a report that ${standing.problem}` : 'ended its turn with no report';
      restartOrAsk({ kind: 'reminder', problem: standing.problem }, what, 'Reminding it.');
      break;
    }
    case 'tampered':
      if (step.has_tampered) {
        change.ask(task, stuckQuestion(task, step.role, 'changed files in two reviews, so neither counts', ''));
      } else {
        step.has_tampered = true;
        change.record('note', task, `${who} changed files, so its review does not count and runs once more.`);
        repeatStep(change, task, { kind: 'tampered' });
      }
      break;
    case 'left':
      endVisit(change, task, standing.changed);
      break;
    case 'reported':
      forgetLimit(change.run, step);
      if (step.role === 'implementer') implemented(change, task, standing.report);
      else reviewed(change, task, step.role, standing.report);
      break;
    default:
      standing satisfies never;
  }
}

function remember(change: Change, task: ActiveTask, step: AgentStep, { held, session, typed }: AgentObservation): void {
  const { work } = task;
  if (held !== step.held) {
    const text = held ? 'held while you type to its agent; detach to let it go on' : 'no longer held';
    change.record('note', task, `Task ${task.address}: ${text}`);
    step.held = held;
  }
  if (step.wait)
    change.record('stage', task, `Task ${task.address}: the wait is over, and the ${ROLE_NAMES[step.role]} goes on`);
  Object.assign(step, { session, wait: null });
  if (step.role === 'implementer') Object.assign(work, { session, seat: step.seat });
  for (const text of typed.slice(work.amendments.filter(({ op }) => op === step.op).length)) {
    work.amendments.push({ op: step.op, text });
    change.record('note', task, `Task ${task.address}: what you told its agent goes to the reviewers too`, text);
  }
}

function implemented(change: Change, task: ActiveTask, report: Report): void {
  if (report.status !== 'complete') {
    change.ask(task, blockedQuestion(task, report));
    return;
  }
  const { work } = task;
  if (work.has_new_text) {
    repeatStep(change, task, { kind: 'text_changed' });
    return;
  }
  if (work.question?.kind === 'advance' && !change.run.settings.auto_verify) return;
  if (work.feedback && task.summary) work.fix_summary = report.summary;
  else task.summary = report.summary || null;
  task.unverified = [...new Set([...task.unverified, ...report.unverified])];
  const said = report.summary && `: ${clip(oneLine(report.summary), 100)}`;
  change.record('report', task, `Task ${task.address}: the implementer reports complete${said}`, details(report));
  if (change.run.settings.auto_verify) verify(change, task);
  else change.ask(task, advanceQuestion(task));
}

function reviewed(change: Change, task: ActiveTask, by: Reviewer, report: Report): void {
  const { work } = task;
  const approved = report.status === 'approved';
  const unexplained = [report.summary || 'The reviewer asked for changes and named none.'];
  const issues = approved ? [] : report.issues.length > 0 ? report.issues : unexplained;
  const notes = approved ? [...report.issues, ...report.notes] : report.notes;
  const review = { by, tree: work.snapshot?.tree ?? '', approved, issues, notes };
  work.reviews = [...work.reviews.filter((earlier) => earlier.by !== by), review];
  task.unverified = [...new Set([...task.unverified, ...report.unverified])];
  const verdict = approved ? 'approves' : `asks for changes: ${clip(oneLine(issues.join('; ')), 100)}`;
  change.record(
    approved ? 'report' : 'setback',
    task,
    `Task ${task.address}: the ${ROLE_NAMES[by]} ${verdict}`,
    details(report),
  );
  if (approved) {
    work.passed.push(by);
    proceed(change, task);
  } else {
    reject(change, task, { kind: 'review', by, issues, notes });
  }
}

function details({ summary, issues, notes, unverified }: Report): string | null {
  return (
    paragraphs(summary, listed('Issues', issues), listed('Notes', notes), listed('Unverified', unverified)) || null
  );
}
