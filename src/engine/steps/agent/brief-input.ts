import { copyFileSync, existsSync, mkdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { earlierTasks, MAX_DETAILED } from '../../../briefs/earlier-tasks.ts';
import { MAX_OUTPUTS } from '../../../briefs/history.ts';
import type { BriefInput } from '../../../briefs/input.ts';
import { checkTemplate } from '../../../briefs/templates.ts';
import { KliqueError } from '../../../errors.ts';
import type { Task as PlanTask } from '../../../plan/model.ts';
import { evidenceOf } from '../../../store/evidence.ts';
import { historyPath } from '../../../store/history.ts';
import type { Attempt } from '../../../supervise/attempt.ts';
import { checkoutsBeside } from '../../../system/environment/checkouts.ts';
import { writeIfChanged } from '../../../system/files.ts';
import { failureExcerpt } from '../../../system/runner/failure-excerpt.ts';
import { readWithin } from '../../../system/within.ts';
import { baseOf, isFinalReview } from '../../../workflow/queries.ts';
import type { AgentStep, Feedback, Role, Run, Work } from '../../../workflow/state.ts';
import { baseOfTask, planTaskOf, type TaskWorktree } from '../../loop/op.ts';
import { promptOf } from '../../plan-and-config/files-in-force.ts';
import { findContributing } from './contributing.ts';
import { planCopyText } from './plan-copy.ts';
import { writeReviewDiff } from './review-diff.ts';
import { gatherRoundChanges } from './round-changes.ts';

/** An implementer has to mend a failure, and a reviewer only to know what it was. */
const OUTPUT_BYTES = { implementer: 6500, reviewer: 1500 };
const MAX_DOCUMENTS = 50;
const MAX_COMPARED_BYTES = 2 ** 20;

export async function gatherBriefInput(op: TaskWorktree, step: AgentStep, attempt: Attempt): Promise<BriefInput> {
  const { run, task, home } = op;
  const source = op.source();
  const planTask = planTaskOf(op);
  if (!planTask) throw new KliqueError(`Task ${task.address} is not in ${run.name} as it is now.`, 'Retry.', 1);
  const { worktree, snapshot, reviews } = task.work;
  const seenBefore = reviews.find(({ by }) => by === step.role)?.tree;
  const tree = step.role === 'implementer' ? null : snapshot?.tree;
  const planned = planTask.files.map(({ path }) => path);
  const writeDiff = (from: string, to: string, name: string) =>
    writeReviewDiff(op.worktree.git, from, to, attempt.path(name), planned);
  const [diff, diffSince] = await Promise.all([
    tree
      ? writeDiff(isFinalReview(task) ? baseOf(run, op.delivery).commit : baseOfTask(op), tree, 'change.diff')
      : null,
    // git may have pruned the earlier tree. The whole diff is still there then.
    tree && seenBefore ? writeDiff(seenBefore, tree, 'since-last-review.diff').catch(() => null) : null,
  ]);
  // A second review has the diff since the first already.
  const roundChanges = tree ? await gatherRoundChanges(op, attempt, { planned, withDiffs: !diffSince }) : new Map();
  const earlier = earlierTasks(run, task, planTask);
  const places = {
    worktree,
    checkouts: checkoutsBeside(run.repo),
    repoName: basename(run.repo),
  };

  // The plan's copy names the worktree, so each slot has its own.
  const copies = home.run(run.id, 'reading', task.work.slot ? basename(worktree) : '');
  mkdirSync(copies, { recursive: true });
  const planCopy = join(copies, basename(run.name));
  writeIfChanged(planCopy, planCopyText(source, places));
  return {
    run,
    task,
    step,
    plan: source.plan,
    planTask,
    places,
    planCopy,
    documents: copyDocuments(op, planTask, join(copies, 'documents')),
    contributing: findContributing(worktree),
    earlier,
    evidence: new Map(earlier.slice(0, MAX_DETAILED).map((other) => [other.key, evidenceOf(home, run, other)])),
    historyPath: historyPath(home, run.id),
    briefPath: attempt.briefPath,
    reportPath: attempt.reportPath,
    bin: home.bin,
    diff,
    diffSince,
    roundChanges,
    outputs: outputsFor(step.role, task.work),
    template: templateOf(run, step.role),
  };
}

/** The repository's own brief for a role. It throws if that cannot be used. */
export function templateOf({ repo, settings }: Pick<Run, 'repo' | 'settings'>, role: Role): string | null {
  const template = settings.prompts?.[role] ?? null;
  if (template !== null) checkTemplate(template, join(repo, promptOf(role)));
  return template;
}

function outputsFor(role: Role, { feedback, rounds }: Work): BriefInput['outputs'] {
  const [logs, maxBytes] =
    role === 'implementer'
      ? [logsOf(feedback), OUTPUT_BYTES.implementer]
      : [rounds.flatMap(({ why }) => logsOf(why).slice(0, MAX_OUTPUTS)), OUTPUT_BYTES.reviewer];
  return new Map(logs.filter(existsSync).map((path) => [path, { path, ...failureExcerpt(path, maxBytes) }]));
}

function logsOf(feedback: Feedback | null): string[] {
  if (feedback?.kind === 'checks') return feedback.failed.map(({ log }) => log);
  return feedback?.kind === 'hook' ? [feedback.log] : [];
}

/** The documents that the plan's opening or this task points to. They are often not committed, so they are copied. */
function copyDocuments(op: TaskWorktree, planTask: PlanTask, copies: string): BriefInput['documents'] {
  const { repo, name: planName } = op.run;
  const { plan } = op.source();
  const planPath = resolve(repo, planName);
  const opening = plan.header + (planTask.group === null ? '' : plan.groups[planTask.group]?.preamble);
  const mentioned = plan.documents.filter((name) => opening.includes(name) || planTask.text.includes(name));
  return mentioned.slice(0, MAX_DOCUMENTS).flatMap((name) => {
    const source = [resolve(repo, op.run.flags.folder ?? ''), repo, dirname(planPath)]
      .map((folder) => resolve(folder, name))
      .find((path) => isFileWithin(path, repo));
    if (!source || source === planPath) return [];
    const inside = relative(repo, source);
    const inWorktree = join(op.task.work.worktree, inside);
    if (existsSync(inWorktree)) {
      // Where tasks edit the document, the worktree's is the one that counts.
      const isEdited = plan.tasks.some(({ files }) => files.some(({ path }) => path === inside));
      if (isEdited || !opening.includes(name)) return [];
      const own = readWithin(op.task.work.worktree, inside, MAX_COMPARED_BYTES);
      if (own?.length === statSync(source).size && own.equals(readFileSync(source)))
        return [{ name, path: inWorktree }];
    }
    const copy = join(copies, inside);
    mkdirSync(dirname(copy), { recursive: true });
    copyFileSync(source, copy);
    return [{ name, path: copy }];
  });
}

/** A plan is outside text, and must not get klique to hand an agent a file from elsewhere. */
function isFileWithin(path: string, repo: string): boolean {
  return (
    existsSync(path) &&
    statSync(path).isFile() &&
    path.startsWith(`${repo}/`) &&
    realpathSync(path).startsWith(`${repo}/`)
  );
}
