import { z } from 'zod';
import { ANSWERED_FEEDBACK } from '../../briefs/planner.ts';
import { type Progress, planOf } from '../../store/drafts.ts';
import type { Home } from '../../store/home.ts';
import { readStored, writeDurably } from '../../system/files.ts';
import { printable } from '../../text/printable.ts';
import { clip } from '../../text/words.ts';
import { describePlannerQuestion } from '../../wording/planner.ts';
import { notify } from '../loop/notify.ts';
import type { PlannerContext } from './context.ts';

const MAX_NOTICE_TEXT = 20_000;

/** A run's questions are q1, q2 and so on. */
export function isPlannerQuestion(id: string): boolean {
  return /^p\d+$/.test(id);
}

export function askPerson(planner: PlannerContext, text: string, session: string | null): void {
  const question = { id: nextQuestionId(planner.folder.home), text };
  planner.save({ question, session, asking: null, isDetached: true });
  const worded = describePlannerQuestion(planOf(planner.order), question);
  notifyPerson(planner, worded.text, {
    KLIQUE_QUESTION_ID: worded.id,
    KLIQUE_QUESTION_KIND: worded.kind,
    KLIQUE_QUESTION_TEXT: clip(printable(worded.text), MAX_NOTICE_TEXT),
    KLIQUE_TASK: '',
  });
}

/** The next attempt resumes the conversation. Its brief has every answer too, for a CLI that cannot. */
export function withAnswer(progress: Progress, answer: string | null): Progress {
  return {
    ...progress,
    question: null,
    answers: [...progress.answers, { question: progress.question?.text ?? '', answer }],
    attempt: progress.attempt + 1,
    reminders: 0,
    outage: null,
    feedback: ANSWERED_FEEDBACK,
    news: [...progress.news, answer ? 'The planner goes on with your answer.' : 'The planner is to decide by itself.'],
  };
}

export function notifyPerson({ order, worktree }: PlannerContext, message: string, own: Record<string, string> = {}) {
  const variables = { KLIQUE_PLAN: planOf(order), ...own };
  notify({ ...order.notify, repo: order.repo, message, variables }, worktree.env);
}

/** No id is used twice, so a late answer cannot land on another question. */
function nextQuestionId(home: Home): string {
  const path = home.path('last-planner-question');
  const number = (readStored(path, z.int()) ?? 0) + 1;
  writeDurably(path, String(number));
  return `p${number}`;
}
