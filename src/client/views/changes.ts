import { KliqueError } from '../../errors.ts';
import { evidenceOf } from '../../store/evidence.ts';
import { readLog } from '../../system/git/commits/log.ts';
import { trailerValues } from '../../system/git/commits/trailers.ts';
import { streamDiffStat } from '../../system/git/diff/diff.ts';
import { readPatch } from '../../system/git/diff/patch.ts';
import type { Git } from '../../system/git/git.ts';
import { areMissing } from '../../system/git/trees/objects.ts';
import { bytesOf, linesOf } from '../../system/stream.ts';
import { deliveryOf, labelOf } from '../../workflow/delivery/deliveries.ts';
import { baseOf, isFinalReview, openQuestions } from '../../workflow/queries.ts';
import type { Round } from '../../workflow/state.ts';
import { endedUnchanged } from '../../workflow/watch/replies.ts';
import { currentTree } from '../../worktree/current-tree.ts';
import type { Project } from '../project.ts';
import { filesForReview, filesForScreen, type Range } from './changed-files.ts';
import { type DeliveryRef, type Ref, resolveRef, resolveTask, type Subject, subjectName } from './subject.ts';

const MAX_COMMITS = 200;

/** The change as a patch that git can apply, or as a list of files. Only a very long line lies across two chunks. */
export async function* streamPatch(project: Project, ref: Ref | DeliveryRef, stat: boolean): AsyncGenerator<Buffer> {
  const { git } = project;
  const range = await rangeOf(project, ref);
  if (!range) throw noChange(project, ref);
  if (stat) for await (const lines of linesOf(streamDiffStat(git, ...range))) yield bytesOf(lines);
  else for await (const { lines } of readPatch(git, ...range)) yield bytesOf(lines);
}

/** The change by file, or null when there is none yet. */
export async function readDiff(project: Project, ref: Ref | DeliveryRef) {
  const range = await rangeOf(project, ref);
  return range && filesForScreen(project.git, range);
}

/** The change for a person who reviews it, with the tree that it ends in. */
export async function readChange(project: Project, ref: Ref | DeliveryRef) {
  const { git } = project;
  const range = await rangeOf(project, ref);
  if (!range) return null;
  const stored = ref.kind === 'task' ? resolveTask(project, ref).stored : undefined;
  const round = stored && evidenceOf(project.home, stored.run, stored.task).rounds.at(-1);
  const ofRound = round ? await rangeOfRound(git, round, range) : null;
  return {
    tree: await git.treeOf(range[1]),
    files: await filesForReview(git, range),
    /** The number of the task's last fix round, and what it did up to the same tree, where that is known. */
    round: round?.number ?? null,
    last_round: ofRound && (await filesForReview(git, ofRound)),
  };
}

/** The tree that `readChange` would name now. */
export async function readTree(project: Project, ref: Ref | DeliveryRef): Promise<string | null> {
  const range = await rangeOf(project, ref);
  return range && project.git.treeOf(range[1]);
}

/** On another base than the round's, the difference would hold the work of other tasks too. */
async function rangeOfRound(git: Git, round: Round, [base, end]: Range): Promise<Range | null> {
  if (!round.from || !round.base || (await areMissing(git, [round.from, round.base])).includes(true)) return null;
  return (await git.treeOf(round.base)) === (await git.treeOf(base)) ? [round.from, end] : null;
}

/** The commits of a task's delivery, or of an instance, newest first. */
export async function readCommits(project: Project, ref: Ref) {
  const place = branchOf(resolveRef(project, ref));
  const { git } = project;
  if (!place || !(await git.resolve(`refs/heads/${place.branch}`))) return null;
  const log = await readLog(git, { tip: `refs/heads/${place.branch}`, not: [place.commit] }, MAX_COMMITS);
  const commits = log.map(({ message, summary, ...commit }) => ({
    ...commit,
    stat: summary.replace(' changed', '').replace(/, (\d+) \w+\(([+-])\)/g, ' $2$1'),
    overrides: trailerValues(message, 'Override'),
  }));
  return { branch: place.branch, base: place.name, url: place.url, commits };
}

function branchOf(subject: Subject): { branch: string; name: string; commit: string; url: string | null } | null {
  if (subject.kind === 'instance') {
    const { branch, base, base_commit: commit, pr_url: url } = subject.instance;
    return { branch, name: base, commit, url };
  }
  if (!subject.stored || subject.stored.run.review) return null;
  const delivery = deliveryOf(subject.stored.run, subject.stored.task);
  return { branch: delivery.branch, url: delivery.pr?.url ?? null, ...baseOf(subject.stored.run, delivery) };
}

function noChange(project: Project, ref: Ref | DeliveryRef): KliqueError {
  if (ref.kind === 'delivery') {
    const delivery = storedDelivery(project, ref);
    return new KliqueError(`${delivery ? labelOf(delivery) : `PR ${ref.id}`} has no commit to show yet.`, '', 1);
  }
  const subject = resolveRef(project, ref);
  const task = subject.kind === 'task' ? subject.stored?.task : undefined;
  const why = task && endedUnchanged(task) ? `Its implementer found nothing to change: klique log ${task.address}` : '';
  const cure = task?.skipped ? 'klique recover lists the work that was saved.' : why;
  return new KliqueError(`${subjectName(subject)} has no change to show.`, cure, 1);
}

function storedDelivery(project: Project, { plan, id }: DeliveryRef) {
  return project.runOf(plan)?.run.deliveries.find((delivery) => delivery.id === id);
}

/** A delivery's change is what is committed. Its recorded ends still hold once its branch is merged and deleted. */
async function rangeOf(project: Project, ref: Ref | DeliveryRef): Promise<Range | null> {
  if (ref.kind !== 'delivery') return findRange(resolveRef(project, ref));
  const delivery = storedDelivery(project, ref);
  if (!delivery?.base || !delivery.tip) return null;
  // An answer pushes or merges the branch as it is, with commits that came while klique waited for it.
  const run = project.runOf(ref.plan)?.run;
  const isAsked = run && !delivery.merged && openQuestions(run).some((question) => question.delivery === ref.id);
  const tip = (isAsked && (await project.git.resolve(`refs/heads/${delivery.branch}`))) || delivery.tip;
  return tip === delivery.base.commit ? null : [delivery.base.commit, tip];
}

/** The two ends of the change: those of a task's commit, or a base and what a worktree holds now. */
async function findRange(subject: Subject): Promise<Range | null> {
  const { git } = subject.project;
  if (subject.kind === 'instance') {
    const { worktree, branch, status, base_commit: base } = subject.instance;
    const tree =
      status === 'paused' ? await git.resolve(`refs/heads/${branch}`) : await currentTree(git.at(worktree), 'HEAD');
    return tree ? [base, tree] : null;
  }
  const given = subject.stored?.run.review;
  // No ref keeps an instance's uncommitted files after their review, so git may have pruned them.
  if (given) return (await git.resolve(`${given.tree}^{tree}`)) ? [given.base.commit, given.tree] : null;
  const { commit: own, carried, work } = subject.stored?.task ?? {};
  // Until a task that came off its branch is replayed, its change is in its old commit.
  const commit = own ?? carried?.commit;
  if (commit) return [`${commit}^`, commit];
  const whole = subject.stored && isFinalReview(subject.stored.task) && branchOf(subject);
  if (whole && work?.base) return [whole.commit, work.base];
  const tree = work?.base && (await currentTree(git.at(work.worktree), work.base));
  return tree && work.base ? [work.base, tree] : null;
}
