import { existsSync } from 'node:fs';
import { KliqueError, toFailure, unlessRefused } from '../../errors.ts';
import { sum } from '../../lists.ts';
import { planName } from '../../project/plans/name.ts';
import type { Home } from '../../store/home.ts';
import { KnownRuns } from '../../store/known-runs.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { count } from '../../text/words.ts';
import { kliqueIn } from '../../wording/commands.ts';
import { isWithdrawn } from '../../workflow/queries.ts';
import { enginePid } from '../connection/connection.ts';
import type { Context } from '../context.ts';
import { Project } from '../project.ts';
import { endedLately, LATELY_MS } from '../views/ended-lately.ts';
import { plannerView, untoldPlanners } from '../views/planners.ts';
import { type Summary, summarise, withAnswers } from './summary.ts';
import { usageOf } from './usage.ts';

/** What needs the person most comes first. */
const STATES: Summary['verdict']['state'][] = ['needs_you', 'done_with_concerns', 'running', 'done'];

/** The shape of `klique summary --all --json`, which scripts rely on. */
export type AllRuns = ReturnType<typeof allRunsOf>;

interface Unreadable {
  repo: string;
  plan: string;
  problem: string;
  cure: string;
}

/** Every run, of any repository, that is unfinished or has ended in the last day. */
export async function readAllRuns(context: Context): Promise<AllRuns> {
  const { home } = context;
  // Opening this folder's repository is what makes klique follow it after a move.
  const stored = (await unlessRefused(() => Project.open(context)))?.stored ?? new KnownRuns(home);
  const [now, hasEngine] = [Date.now(), (await enginePid(home)) !== null];
  const summaries: Summary[] = [];
  const unreadable: Unreadable[] = [];
  for (const listed of stored.list()) {
    const { plan, repo } = listed;
    try {
      const run = listed.mode === 'finished' && !endedLately(home, listed.id, now) ? undefined : stored.run(plan);
      if (!run || isWithdrawn(run)) continue;
      if (!existsSync(repo))
        throw new KliqueError(
          'Its checkout is gone.',
          'If you have moved it, run klique status in its new place. If not: klique clean --gone',
        );
      const summary = await summarise(context, run, { now, hasEngine, namesRepo: true });
      if (run.mode !== 'finished' || now - summary.totals.end_ms < LATELY_MS) summaries.push(summary);
    } catch (error) {
      // Whatever is wrong with one run, the others are still to be shown.
      unreadable.push({ repo, plan: planName(plan, repo), ...toFailure(error) });
    }
  }
  return allRunsOf(summaries, unreadable, now, waitingPlanners(home));
}

/** A planner has no run, but may wait for the person like one. */
function waitingPlanners(home: Home) {
  return untoldPlanners(home).flatMap((stored) => {
    const [{ plan, state, activity, question }, { repo }] = [plannerView(stored), stored.order];
    if (state !== 'asking' && state !== 'dialog') return [];
    const questions = question ? [withAnswers(question, [], { repo, plan: null })] : [];
    const dialog = { text: `The planner ${activity}`, command: `${kliqueIn(repo)} attach planner` };
    return [{ repo, plan, questions, concerns: question ? [] : [dialog] }];
  });
}

export function allRunsOf(
  summaries: readonly Summary[],
  unreadable: Unreadable[],
  now: number,
  planners: ReturnType<typeof waitingPlanners> = [],
) {
  const placeOf = ({ queued }: Summary) => queued?.position ?? 0;
  const runs = summaries
    .toSorted((a, b) => STATES.indexOf(a.verdict.state) - STATES.indexOf(b.verdict.state) || placeOf(a) - placeOf(b))
    .map((run) => ({ ...run, command: `${kliqueIn(run.repo)} summary ${shellQuote(run.plan)}` }));
  const attempts = runs.flatMap(({ tasks }) => tasks.flatMap((task) => task.attempts));
  const total = (of: (totals: Summary['totals']) => number) => sum(runs.map(({ totals }) => of(totals)));
  return {
    generated_at: new Date(now).toISOString(),
    verdict: verdictOfAll(runs, unreadable.length, planners.length),
    runs,
    planners,
    unreadable,
    totals: {
      runs: runs.length,
      tasks: total(({ tasks }) => tasks),
      done: total(({ done }) => done),
      usage: usageOf(attempts, total(({ usage }) => usage.attempts) - attempts.length),
    },
  };
}

function verdictOfAll(runs: readonly Summary[], unreadable: number, planners: number): Summary['verdict'] {
  if (runs.length + unreadable + planners === 0)
    return { state: 'done', text: 'No run is unfinished, and none has ended in the last day.' };
  const states = runs.map(({ verdict }) => verdict.state);
  const many = (...wanted: typeof states) => states.filter((state) => wanted.includes(state)).length;
  const queued = runs.filter((run) => run.queued && run.verdict.state === 'running').length;
  const questions = sum(runs.map((run) => run.questions.length));
  const alerts = runs.flatMap(({ concerns }) => concerns).filter(({ kind }) => kind === 'alert').length;
  const parts: [amount: number, what: string][] = [
    [many('needs_you'), 'waiting for you'],
    [many('running') - queued, 'under way'],
    [queued, 'queued'],
    [many('done', 'done_with_concerns'), 'finished'],
    [unreadable, 'unreadable'],
  ];
  const standing = parts
    .filter(([amount]) => amount > 0)
    .map(([amount, what], index) => `${index === 0 ? count(amount, 'run') : amount} ${what}`);
  const found = [questions > 0 && count(questions, 'open question'), alerts > 0 && count(alerts, 'alert')].filter(
    Boolean,
  );
  const facts = [standing, found, planners > 0 ? [`${count(planners, 'planner')} waiting for you`] : []]
    .flatMap((part) => part.join(', ') || [])
    .join('; ');
  const say = (state: Summary['verdict']['state'], lead: string) => ({ state, text: `${lead}: ${facts}.` });
  if (many('needs_you') + unreadable + planners > 0) return say('needs_you', 'Needs you');
  if (many('running') > 0) return say('running', 'Still running');
  return many('done_with_concerns') > 0
    ? say('done_with_concerns', 'Finished, but take a look')
    : say('done', 'Finished');
}
