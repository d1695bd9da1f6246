import { KliqueError } from '../../errors.ts';
import { readLog } from '../../system/git/commits/log.ts';
import { trailerValues } from '../../system/git/commits/trailers.ts';
import { streamDiffStat } from '../../system/git/diff/diff.ts';
import { type PatchedFile, readPatch } from '../../system/git/diff/patch.ts';
import { bytesOf, linesOf } from '../../system/stream.ts';
import { count } from '../../text/words.ts';
import { deliveryOf, labelOf } from '../../workflow/delivery/deliveries.ts';
import { baseOf, isFinalReview } from '../../workflow/queries.ts';
import { endedUnchanged } from '../../workflow/watch/replies.ts';
import { currentTree } from '../../worktree/current-tree.ts';
import type { Project } from '../project.ts';
import { type DeliveryRef, type Ref, resolveRef, type Subject, subjectName } from './subject.ts';

const MAX_COMMITS = 200;
// The screen reads a change every few seconds, and holds what it shows.
const MAX_SHOWN_FILE_BYTES = 32 * 2 ** 20;
const MAX_SHOWN_BYTES = 16 * 2 ** 20;
const MAX_CHANGED_LINES = 20_000;
const MAX_LINES_A_FILE = 2000;
const MAX_LINE_BYTES = 2000;
const TOO_LONG = 'Too long to show here. klique diff prints it.';

export type FileDiff = NonNullable<Awaited<ReturnType<typeof readDiff>>>[number];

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
  if (!range) return null;
  const files = new Map<PatchedFile, { kept: string[]; more: number }>();
  let bytesLeft = MAX_SHOWN_BYTES;
  for await (const { file, lines } of readPatch(project.git, ...range, MAX_SHOWN_FILE_BYTES)) {
    const shown = files.get(file) ?? { kept: [], more: 0 };
    files.set(file, shown);
    for (const { text } of lines.filter(({ isStart }) => isStart)) {
      if (bytesLeft < 0 || shown.kept.length >= MAX_LINES_A_FILE) shown.more++;
      else {
        const line = Buffer.from(text.slice(0, MAX_LINE_BYTES), 'latin1').toString().replace(/\n$/, '');
        shown.kept.push(line);
        bytesLeft -= line.length;
      }
    }
  }
  return [...files].map(([{ path, from, change, content, added, removed }, { kept, more }]) => {
    // With no hunk, the heading's later lines say what changed, such as the mode.
    const firstHunk = kept.findIndex((line) => /^(@@|Binary )/.test(line));
    const start = Math.max(firstHunk, 1);
    const rest = more > 0 ? [`… and ${count(more, 'more line')}. klique diff prints them.`] : [];
    return {
      path: from ? `${from} → ${path}` : path,
      change,
      added,
      removed,
      isBinary: content === 'binary' || content === 'encrypted',
      /** Its hunks, or their start and a line that says so. */
      lines: content === 'huge' || added + removed > MAX_CHANGED_LINES ? [TOO_LONG] : [...kept.slice(start), ...rest],
    };
  });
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
async function rangeOf(project: Project, ref: Ref | DeliveryRef): Promise<[string, string] | null> {
  if (ref.kind !== 'delivery') return findRange(resolveRef(project, ref));
  const { base, tip } = storedDelivery(project, ref) ?? {};
  return base && tip && tip !== base.commit ? [base.commit, tip] : null;
}

/** The two ends of the change: those of a task's commit, or a base and what a worktree holds now. */
async function findRange(subject: Subject): Promise<[string, string] | null> {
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
