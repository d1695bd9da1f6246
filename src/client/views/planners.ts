import { existsSync } from 'node:fs';
import { DraftFolder, type Outcome, type PlanRequest, type Progress, planOf } from '../../store/drafts.ts';
import type { Home } from '../../store/home.ts';
import { stampOf } from '../../system/files.ts';
import { statsOf } from '../../system/folders.ts';
import { TmuxServer } from '../../system/tmux/server.ts';
import { Session } from '../../system/tmux/session.ts';
import { firstLine } from '../../text/words.ts';
import { describePlannerQuestion } from '../../wording/planner.ts';
import type { Project } from '../project.ts';
import type { QuestionView } from './views.ts';

/** A result that nobody has looked at is listed for this long. */
const RESULT_SHOWN_MS = 24 * 3_600_000;

/** A planner in `klique status --json`. */
export interface PlannerView {
  id: string;
  /** The plan's path. A planner may still pick another name for a new one. */
  plan: string;
  /** The person's words, and the document that it plans from. */
  request: string | null;
  from: string | null;
  /** It changes a plan that exists. */
  is_revision: boolean;
  /** At a `dialog` it is answered in its pane, and while `asking` by its question. */
  state: 'working' | 'dialog' | 'asking' | Outcome['status'];
  /** The state in a few words. */
  activity: string;
  question: QuestionView | null;
  /** What has happened so far, oldest first. */
  news: string[];
}

export interface StoredPlanner {
  folder: DraftFolder;
  order: PlanRequest;
  progress: Progress;
}

/** This repository's planners that are at work, or have ended unseen. Oldest first. */
export function plannerViews(project: Project): PlannerView[] {
  return listedPlanners(project).map(plannerView);
}

export function plannerQuestions(project: Project): QuestionView[] {
  return plannerViews(project).flatMap(({ question }) => question ?? []);
}

/** Changes whenever `plannerViews` may. The engine sends no notice of a planner's progress. */
export function plannersStamp({ home }: Pick<Project, 'home'>): string {
  return DraftFolder.all(home)
    .map((folder) => (existsSync(folder.toldMark) ? '' : stampOf(folder.path('progress.json'))))
    .join();
}

export function plannerSession({ home, key }: DraftFolder): Session {
  return new Session(new TmuxServer(home.tmuxSocket), key);
}

export function listedPlanners(project: Project): StoredPlanner[] {
  const isRecent = (folder: DraftFolder) => Date.now() - changedMs(folder, 'progress.json') < RESULT_SHOWN_MS;
  return untoldPlanners(project.home, project.repo).filter(
    ({ folder, progress }) => !progress.outcome || (progress.isDetached && !progress.isStopped && isRecent(folder)),
  );
}

/** Those of whose ending the person has not been told, which includes all that are at work. With no `repo`, anywhere. */
export function untoldPlanners(home: Home, repo?: string): StoredPlanner[] {
  return DraftFolder.all(home)
    .filter(({ toldMark }) => !existsSync(toldMark))
    .sort((one, other) => changedMs(one, 'order.json') - changedMs(other, 'order.json'))
    .flatMap((folder) => {
      const stored = folder.read();
      return stored && (repo ?? stored.order.repo) === stored.order.repo ? [{ folder, ...stored }] : [];
    });
}

export function plannerView({ folder: { id }, order, progress }: StoredPlanner): PlannerView {
  const plan = progress.outcome?.plan ?? planOf(order);
  const asked = progress.question && describePlannerQuestion(plan, progress.question);
  return {
    id,
    plan,
    request: order.idea,
    from: order.revision ? null : (order.source?.name ?? null),
    is_revision: order.revision !== null,
    ...stateOf(progress),
    question: asked && { ...asked, task: null, delivery: null, plan, planner: id },
    news: progress.news,
  };
}

function stateOf({ outcome, question, asking, outage }: Progress): Pick<PlannerView, 'state' | 'activity'> {
  if (outcome)
    return {
      state: outcome.status,
      activity: outcome.plan ? 'has finished' : `has ended: ${firstLine(outcome.message)}`,
    };
  if (question) return { state: 'asking', activity: 'waits for your answer' };
  if (asking) return { state: 'dialog', activity: asking };
  const isWaiting = outage && outage.untilMs > Date.now();
  return { state: 'working', activity: isWaiting ? 'waits out a limit or an API error' : 'is at work' };
}

function changedMs(folder: DraftFolder, file: string): number {
  return statsOf(folder.path(file))?.mtimeMs ?? 0;
}
