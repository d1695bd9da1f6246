import { KliqueError } from '../../errors.ts';
import { oneOffName } from '../../project/plans/name.ts';
import type { Params } from '../../protocol/methods.ts';
import { instanceCalled } from '../../store/instances.ts';
import { findRevision } from '../../system/git/refs/refs.ts';
import { oneLine } from '../../text/printable.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { findingsPrompt, verdictLine } from '../../wording/review.ts';
import type { Run } from '../../workflow/state.ts';
import { reviewCommand } from '../../workflow/task/review.ts';
import { Connection } from '../connection/connection.ts';
import { Follower } from '../connection/follower.ts';
import { requireEnv } from '../context.ts';
import { isOutdated } from '../outdated-review.ts';
import type { PlanRun, Project } from '../project.ts';
import { reviewView } from '../views/review.ts';
import { reviveInstances, steerInstance } from './instances.ts';

// `klique review`. A `name` is an instance's title or id, or else a branch.

export type ReviewOptions = Partial<Pick<Params<'review'>, 'base' | 'text' | 'flags'>>;
export type LatestReview = NonNullable<Awaited<ReturnType<typeof readReview>>>;

/** Starts a review of the work as it is now, or joins the one that is under way for it. The caller closes the follower. */
export async function followReview(project: Project, name: string, options: ReviewOptions = {}): Promise<Follower> {
  const { base = null, text = null, flags = {} } = options;
  const engine = await Connection.open(project);
  try {
    const { plan, after } = await engine.request('review', {
      repo: project.repo,
      name,
      base,
      text,
      flags,
      env: requireEnv(project),
    });
    return new Follower(project, plan, after, engine);
  } catch (error) {
    engine.close();
    throw error;
  }
}

/** The same without following. Unless `flags.yes` is set, the run then waits at its start question. */
export async function startReview(project: Project, name: string, options: ReviewOptions = {}) {
  const follower = await followReview(project, name, options);
  follower.close();
  return { plan: follower.plan, questions: follower.read().questions };
}

/** The latest review, which has no verdict while it is under way. Null if there has been none. */
export async function readReview(project: Project, name: string) {
  const found = await findLatest(project, name);
  return found && reviewOfPlan(project, found.plan);
}

/** `is_outdated`: the work is no longer what was reviewed, or is gone. */
export async function reviewOfPlan(project: Project, plan: string) {
  const run = project.runOf(plan)?.run;
  const view = run && reviewView(run);
  if (!run?.review || !view) return null;
  const hasChanged = await isOutdated(project, run.repo, run.review);
  return { plan, path: run.name, mode: run.mode, ...view, is_outdated: hasChanged };
}

/** Sends the findings of the instance's latest review to its agent, as a prompt. */
export async function sendFindings(project: Project, name: string): Promise<{ message: string }> {
  const { review } = (await findLatest(project, name))?.run ?? {};
  if (!review) throw noReview(name);
  const { of, verdict } = review;
  if (of.kind !== 'instance') throw notAnInstance(of.name);
  if (!verdict)
    throw new KliqueError(`The review of "${of.name}" has not ended.`, `To follow it: ${reviewCommand(review)}`, 1);
  const text = findingsPrompt(review, verdict);
  if (!text)
    throw new KliqueError(`The review of "${of.name}" has no findings to send. ${verdictLine(review, verdict)}`, '', 1);
  await reviveInstances(project);
  return steerInstance(project, { id: of.id, action: { kind: 'send', text, is_findings: true }, agreed: [] });
}

export async function requireReview(project: Project, name: string): Promise<LatestReview> {
  const review = await readReview(project, name);
  if (!review) throw noReview(name);
  return review;
}

/** Refuses `--send` for a branch before a review is paid for. */
export async function requireRecipient({ stored, repo, git }: Project, name: string): Promise<void> {
  if (!instanceCalled(stored.instances, repo, name) && (await findRevision(git, name))) throw notAnInstance(name);
}

async function findLatest(project: Project, name: string): Promise<PlanRun | null> {
  const key =
    instanceCalled(project.stored.instances, project.repo, name)?.id ?? (await findRevision(project.git, name))?.ref;
  const isMeant = ({ review }: Run) => review && (review.of.kind === 'instance' ? review.of.id : review.of.ref) === key;
  const plans = project.known().filter(({ plan }) => oneOffName(plan)?.startsWith('review/'));
  for (const { plan } of plans.reverse()) {
    const found = project.runOf(plan);
    if (found && isMeant(found.run)) return found;
  }
  return null;
}

function noReview(name: string): KliqueError {
  return new KliqueError(
    `"${oneLine(name)}" has not been reviewed.`,
    `To review it: klique review ${shellQuote(name)}`,
    1,
  );
}

function notAnInstance(name: string): KliqueError {
  return new KliqueError(
    `${oneLine(name)} is a branch, which has no agent to send findings to.`,
    "Leave out --send, or give an instance's title.",
  );
}
