import { existsSync } from 'node:fs';
import { KliqueError, unlessRefused } from '../../errors.ts';
import { readActivities } from '../../store/instances.ts';
import { KnownRuns } from '../../store/known-runs.ts';
import { isWithdrawn, openQuestions } from '../../workflow/queries.ts';
import type { Run } from '../../workflow/state.ts';
import type { Context } from '../context.ts';
import { alertsOf } from './alerts.ts';
import { savedMsOf } from './ended-lately.ts';
import { progressOf } from './labels.ts';
import { withCurrentPass } from './passes.ts';
import { plannerView, untoldPlanners } from './planners.ts';
import type { ReadRun } from './review.ts';
import { instanceView, type QuestionView, questionViews, runView } from './views.ts';

const MAX_FINISHED = 20;

export type Everything = Awaited<ReturnType<typeof readEverything>>;
export type RunRow = ReturnType<typeof rowOf>;
/** `key` is that of the task which it is about. */
export type PlacedQuestion = QuestionView & { repo: string; run: string | null; key: string | null };

/** Reading a finished run costs as much as reading all the rest. Only the row of a review can still change. */
const finishedRows = new Map<string, { savedMs: number; row: RunRow | null; review?: Run }>();

/** The questions, runs, planners and instances of every repository. Of the finished runs it has the latest. */
export async function readEverything(context: Context) {
  const { home } = context;
  const stored = new KnownRuns(home);
  const unfinished = Object.values(stored.state.plans).filter(
    (run) => run.mode !== 'stopped' || (existsSync(run.repo) && !isWithdrawn(run)),
  );
  const finished = stored
    .list()
    .filter(({ mode, repo }) => mode === 'finished' && existsSync(repo))
    .map((listed) => ({ ...listed, savedMs: savedMsOf(home, listed.id) }))
    .sort((one, other) => other.savedMs - one.savedMs)
    .slice(0, MAX_FINISHED)
    .flatMap(({ id, plan, savedMs }) => {
      if (finishedRows.get(id)?.savedMs !== savedMs) {
        const run = unlessRefused(() => stored.run(plan));
        finishedRows.set(id, {
          savedMs,
          row: run ? rowOf(run, new Date(savedMs).toISOString()) : null,
          review: run?.review ? run : undefined,
        });
      }
      return finishedRows.get(id) ?? [];
    })
    .map(async ({ row, review }) =>
      row && review ? rowOf(await withCurrentPass(context, review), row.ended_at) : row,
    );
  const planners = untoldPlanners(home)
    .filter(({ progress }) => !progress.outcome)
    .map((planner) => ({ ...plannerView(planner), repo: planner.order.repo }));
  const activities = readActivities(home);
  return {
    questions: [
      ...unfinished.filter(({ repo }) => existsSync(repo)).flatMap(placedQuestions),
      ...planners.flatMap(({ question, repo }) => (question ? { ...question, repo, run: null, key: null } : [])),
    ],
    runs: [
      ...unfinished.map((run) => rowOf(run, null)),
      ...(await Promise.all(finished)).filter((row) => row !== null),
    ],
    planners,
    instances: stored.instances.map((one) => ({ ...instanceView(one, activities.get(one.id)), repo: one.repo })),
  };
}

/** The run with this id, in whichever repository, with its open questions. */
export async function readRunById(context: Context, id: string) {
  const stored = new KnownRuns(context.home);
  const plan = stored.list().find((listed) => listed.id === id)?.plan;
  const run = plan && stored.run(plan);
  if (!plan || !run) throw new KliqueError('That run is gone.', 'It was declined, replaced or cleaned away.', 1);
  if (!existsSync(run.repo))
    throw new KliqueError(
      `The checkout ${run.repo} is gone.`,
      'If you have moved it, run klique status in its new place.',
      1,
    );
  return {
    id,
    plan,
    repo: run.repo,
    view: runView(await withCurrentPass(context, run)),
    questions: placedQuestions(run),
  };
}

function placedQuestions(run: Run): PlacedQuestion[] {
  const keys = new Map(openQuestions(run).map(({ id, task }) => [id, task?.key]));
  return questionViews(run).map((view) => ({ ...view, repo: run.repo, run: run.id, key: keys.get(view.id) ?? null }));
}

function rowOf(run: ReadRun, endedAt: string | null) {
  const view = runView(run);
  const { path, mode, far, busy, queued, spent, deliveries, tasks } = view;
  return {
    ...{ id: run.id, repo: run.repo, path, mode, far, busy, queued, spent, ended_at: endedAt },
    ...progressOf(view),
    only_watching: view.only_watching,
    /** Its checkout was moved or deleted, so its questions cannot be answered. */
    is_lost: !existsSync(run.repo),
    question_ids: openQuestions(run).map(({ id }) => id),
    skipped: tasks.filter(({ skipped, stale }) => skipped && !stale).length,
    /** The verdict of a `klique review`. */
    passed: tasks[0]?.passed ?? null,
    is_pass_outdated: tasks[0]?.is_pass_outdated ?? false,
    alerts: alertsOf(view).length,
    overridden: tasks.filter(({ overrides }) => overrides.length > 0).length,
    under_way: tasks.flatMap(({ under_way: isUnderWay, address, title, activity }) =>
      isUnderWay ? { address, title, activity } : [],
    ),
    pull_requests: deliveries.flatMap(({ label, pr_url: url, pr_state: state }) =>
      state ? { label, url, state } : [],
    ),
  };
}
