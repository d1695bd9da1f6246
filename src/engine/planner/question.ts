import * as z from 'zod';
import { ANSWERED_FEEDBACK } from '../../briefs/planner.ts';
import { type Progress, planOf } from '../../store/drafts.ts';
import type { Home } from '../../store/home.ts';
import { readStored, writeDurably } from '../../system/files.ts';
import { describePlannerQuestion } from '../../wording/planner.ts';
import { type Notice, notify, questionNotice } from '../notifications/notify.ts';
import type { PlannerContext } from './context.ts';

/** A run's questions are q1, q2 and so on. */
export function isPlannerQuestion(id: string): boolean {
  return /^p\d+$/.test(id);
}

export function askPerson(planner: PlannerContext, text: string, session: string | null): void {
  const question = { id: nextQuestionId(planner.folder.home), text };
  planner.save({ question, session, asking: null, isDetached: true });
  const worded = describePlannerQuestion(planOf(planner.order), question);
  const notice = questionNotice(worded, '');
  notifyPerson(planner, { ...notice, variables: { ...notice.variables, KLIQUE_TASK: '' } });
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

export function notifyPerson({ order, worktree, folder }: PlannerContext, notice: Omit<Notice, 'repo' | 'page'>): void {
  const variables = { ...notice.variables, KLIQUE_PLAN: planOf(order) };
  notify({ page: `planner/${folder.id}`, ...notice, repo: order.repo, variables }, order.notify, worktree.env);
}

/** No id is used twice, so a late answer cannot land on another question. */
function nextQuestionId(home: Home): string {
  const path = home.path('last-planner-question');
  const number = (readStored(path, z.int()) ?? 0) + 1;
  writeDurably(path, String(number));
  return `p${number}`;
}
