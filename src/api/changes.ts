import { KliqueError } from '../errors.ts';
import { diffArguments } from '../git/diff.ts';
import { trailerValues } from '../git/trailers.ts';
import { currentTree } from '../git/work-tree.ts';
import { deliveryOf } from '../workflow/deliveries.ts';
import { baseOf, isFinalReview } from '../workflow/queries.ts';
import type { Subject } from './subject.ts';

const MAX_COMMITS = 200;
// Past this many changed lines, a file's patch is not fetched.
const MAX_PATCH_LINES = 20_000;

const CHANGES: Record<string, FileDiff['change']> = { A: 'A', D: 'D', R: 'R' };

export interface FileDiff {
  path: string;
  change: 'A' | 'M' | 'D' | 'R';
  added: number;
  removed: number;
  isBinary: boolean;
  /** Its hunks. */
  lines: string[];
}

/** The change as a patch that git can apply, or as a list of files. */
export async function patchOf(subject: Subject, stat: boolean): Promise<Buffer> {
  const range = await rangeOf(subject);
  if (!range) {
    const name = subject.kind === 'task' ? `Task ${subject.task.address}` : `"${subject.instance.title}"`;
    const cure = subject.kind === 'task' && subject.task.skipped ? 'klique recover lists the work that was saved.' : '';
    throw new KliqueError(`${name} has no change to show.`, cure, 1);
  }
  const text = await subject.project.git.run(diffArguments(...range, stat ? '--stat' : '--patch'), {
    encoding: 'latin1',
  });
  return Buffer.from(text && `${text}\n`, 'latin1');
}

/** The change by file, or null when there is none yet. */
export async function fileDiffsOf(subject: Subject): Promise<FileDiff[] | null> {
  const { git } = subject.project;
  const range = await rangeOf(subject);
  if (!range) return null;
  const [counts, names] = await Promise.all([
    git.run(diffArguments(...range, '--numstat', '-z')),
    git.run(diffArguments(...range, '--name-status', '-z')),
  ]);
  const statuses = new Map(
    [...names.matchAll(/(?:([RC])\d*\0[^\0]*|(\w))\0([^\0]*)\0/g)].map(([, moved, other, path]) => [
      path,
      moved ?? other,
    ]),
  );
  const files = [...counts.matchAll(/([\d-]+)\t([\d-]+)\t(?:\0([^\0]*)\0)?([^\0]*)\0/g)].map(
    ([, added, removed, from, path = '']) => ({
      path,
      from,
      isBinary: added === '-',
      name: from ? `${from} → ${path}` : path,
      added: Number(added) || 0,
      removed: Number(removed) || 0,
    }),
  );
  const isHuge = ({ added, removed }: (typeof files)[number]) => added + removed > MAX_PATCH_LINES;
  const leftOut = files
    .filter(isHuge)
    .flatMap(({ from, path }) => (from ? [from, path] : [path]))
    .map((path) => `:(top,exclude,literal)${path}`);
  const patch = await git.run([...diffArguments(...range, '--patch'), '--', ...leftOut]);
  const patches = byFile(patch);
  return files.map((file) => {
    const text = isHuge(file) ? '\nToo long to show here. klique diff prints it.' : (patches.shift() ?? '');
    const start = text.search(/^(@@|Binary )/m);
    const header = start < 0 ? text : text.slice(0, start);
    const change = CHANGES[statuses.get(file.path) ?? ''] ?? 'M';
    return {
      ...file,
      path: file.name,
      change,
      lines: (start < 0 ? header.replace(/^.*\n?/, '') : text.slice(start)).trimEnd().split('\n'),
    };
  });
}

/** The commits of a task's delivery, or of an instance, newest first. */
export async function commitsOf(subject: Subject) {
  const place = branchOf(subject);
  const { git } = subject.project;
  if (!place || !(await git.resolve(`refs/heads/${place.branch}`))) return null;
  const format = '--format=%x1e%H%x00%cr%x00%s%x00%B%x00';
  const range = `${place.commit}..refs/heads/${place.branch}`;
  const log = await git.run([
    'log',
    `-${MAX_COMMITS}`,
    '--no-show-signature',
    '--no-color',
    '--shortstat',
    format,
    range,
    '--',
  ]);
  const commits = log
    .split('\x1e')
    .slice(1)
    .map((record) => {
      const [commit = '', age = '', title = '', message = '', summary = ''] = record.split('\0');
      const stat = summary
        .trim()
        .replace(' changed', '')
        .replace(/, (\d+) \w+\(([+-])\)/g, ' $2$1');
      return { commit, age, subject: title, stat, overrides: trailerValues(message, 'Override') };
    });
  return { branch: place.branch, base: place.name, url: place.url, commits };
}

function branchOf(subject: Subject): { branch: string; name: string; commit: string; url: string | null } | null {
  if (subject.kind === 'instance') {
    const { branch, base, base_commit: commit, pr_url: url } = subject.instance;
    return { branch, name: base, commit, url };
  }
  if (!subject.stored) return null;
  const delivery = deliveryOf(subject.stored.run, subject.stored.task);
  return { branch: delivery.branch, url: delivery.pr?.url ?? null, ...baseOf(subject.stored.run, delivery) };
}

/** A task's commit, or what a worktree holds now. */
async function rangeOf(subject: Subject): Promise<[string, string] | null> {
  const { git } = subject.project;
  if (subject.kind === 'instance') {
    const { worktree, branch, status, base_commit: base } = subject.instance;
    const tree =
      status === 'paused' ? await git.resolve(`refs/heads/${branch}`) : await currentTree(git.at(worktree), 'HEAD');
    return tree ? [base, tree] : null;
  }
  const { commit, work } = subject.stored?.task ?? {};
  if (commit) return [`${commit}^`, commit];
  const whole = subject.stored && isFinalReview(subject.stored.task) && branchOf(subject);
  if (whole && work?.base) return [whole.commit, work.base];
  const tree = work?.base && (await currentTree(git.at(work.worktree), work.base));
  return tree && work.base ? [work.base, tree] : null;
}

/** A file that became a link, or the reverse, has two patches under one heading. */
function byFile(patch: string): string[] {
  const patches: string[] = [];
  for (const part of patch.split(/^(?=diff --git )/m)) {
    const heading = part.slice(0, part.indexOf('\n') + 1);
    if (heading && patches.at(-1)?.startsWith(heading)) patches[patches.length - 1] += part;
    else patches.push(part);
  }
  return patches;
}
