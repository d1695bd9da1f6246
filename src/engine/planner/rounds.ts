import { findingsFeedback, reminderFeedback } from '../../briefs/planner.ts';
import { KliqueError } from '../../errors.ts';
import { makeOutcome, type Outcome, type Progress, planPathOf } from '../../store/drafts.ts';
import { clockTime } from '../../text/time.ts';
import { bullets, count, paragraphs } from '../../text/words.ts';
import { retryTime } from '../../workflow/task/back-off.ts';
import { runPlanner } from './agent.ts';
import type { PlannerContext } from './context.ts';
import type { Draft } from './draft.ts';
import { findNewPlan } from './new-plan.ts';
import { saveNotes } from './notes.ts';
import { askPerson } from './question.ts';
import { findRevision } from './revision.ts';
import { makeWorktree } from './worktree.ts';

const MAX_REMINDERS = 2;

/**
 * Runs the planner until its plan is clean, and puts that in the checkout. It gives null when the planner has asked
 * a question, and is called again after the answer. Any other ending is thrown.
 */
export async function writePlan(planner: PlannerContext): Promise<Outcome | null> {
  if (!planner.progress.before) await makeWorktree(planner);
  for (;;) {
    const { ending, session } = await runPlanner(planner);
    // A stop that came as the turn ended must leave neither a question nor a plan.
    planner.worktree.abort.throwIfAborted();
    const { attempt, fixRounds, reminders } = planner.progress;
    const again = (changes: Partial<Progress>, ...news: string[]) =>
      planner.save({ attempt: attempt + 1, session, asking: null, outage: null, ...changes }, ...news);
    const remind = (fault: string) => {
      if (reminders >= MAX_REMINDERS) throw failure(`The planner's turn ${fault}, also after two reminders.`);
      again({ reminders: reminders + 1, feedback: reminderFeedback(fault) }, `Its turn ${fault}. Reminding it.`);
    };

    if (ending.kind === 'stuck') throw failure(`The planner ${ending.what}.`, ending.screen);
    if (ending.kind === 'limited') {
      const { outage } = planner.progress;
      const tries = outage?.cause === ending.cause ? outage.tries : 0;
      const untilMs = retryTime(ending, { tries, firstWaitMs: planner.order.retryMs, nowMs: Date.now() });
      if (untilMs === null) throw failure(`The planner ${ending.what}, and waiting has not helped.`, ending.screen);
      const feedback = planner.progress.feedback || reminderFeedback('broke off on an error');
      again(
        { outage: { cause: ending.cause, tries: tries + 1, untilMs }, feedback },
        `The planner ${ending.what}. It goes on at ${clockTime(untilMs)}.`,
      );
      continue;
    }
    if (ending.kind === 'lost') {
      if (ending.cause === 'host') throw failure(`The planner ${ending.what}.`);
      again({ session: null }, 'The planner could not resume its conversation, so it starts a new one.');
      continue;
    }
    if (ending.kind === 'silent') {
      remind(ending.problem ? `left a report that ${ending.problem}` : 'ended with no report');
      continue;
    }
    const { status, summary, issues, notes } = ending.report;
    if (status === 'blocked') {
      const text = paragraphs(summary, bullets([...issues, ...notes]));
      askPerson(planner, text || 'It is blocked, and did not say by what.', session);
      return null;
    }
    if (status !== 'complete') throw failure(`The planner failed. ${summary}`, bullets(issues));
    planner.save({
      summaries: [...new Set([...planner.progress.summaries, summary])].filter(Boolean),
      assumptions: [...new Set([...planner.progress.assumptions, ...issues, ...notes])],
    });
    const draft = findDraft(planner);
    if (!draft) {
      remind(`left no plan at ${planner.order.revision?.copy ?? planPathOf(planner.order.feature)}`);
      continue;
    }

    const { findings } = draft;
    const errors = findings.filter(({ severity }) => severity === 'error').length;
    const hasRoundsLeft = fixRounds < planner.order.maxFixRounds;
    // Some tasks rightly have no check, so warnings go back only once.
    if (errors === 0 && (findings.length === 0 || fixRounds > 0 || !hasRoundsLeft)) {
      return deliver(planner, draft);
    }
    if (!hasRoundsLeft) {
      throw failure(`The plan still has ${count(errors, 'error')} after ${count(fixRounds, 'fix round')}.`);
    }
    again(
      { fixRounds: fixRounds + 1, reminders: 0, feedback: findingsFeedback(draft.path, findings) },
      `The plan goes back with ${count(findings.length, 'finding')} (fix round ${fixRounds + 1} of ${planner.order.maxFixRounds}):`,
      ...findings.slice(0, 5).map(({ line, message }) => `  line ${line}: ${message}`),
    );
  }
}

async function deliver(planner: PlannerContext, draft: Draft): Promise<Outcome> {
  const { summaries, assumptions } = planner.progress;
  const landed = await draft.land();
  return makeOutcome({
    ...landed,
    message: [...summaries, bullets(assumptions)].filter(Boolean).join('\n'),
    findings: [...draft.remarks, ...draft.findings],
    notes: landed.status === 'written' ? saveNotes(planner, landed.plan) : null,
  });
}

export function keepDraft(planner: PlannerContext): Pick<Outcome, 'draft' | 'findings'> {
  const draft = findDraft(planner);
  return { draft: draft?.keep() ?? null, findings: draft?.findings ?? [] };
}

function findDraft(planner: PlannerContext): Draft | null {
  const { revision } = planner.order;
  if (!planner.progress.before) return null;
  return revision ? findRevision(planner, revision) : findNewPlan(planner);
}

function failure(cause: string, detail = ''): KliqueError {
  return new KliqueError(cause.trim(), detail, 1);
}
