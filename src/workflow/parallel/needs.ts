import type { Task, TaskFacts } from '../state.ts';

/** Which earlier tasks a task cannot start without, by the plan's text. */

type Facts = Pick<TaskFacts, 'address' | 'paths' | 'batch' | 'depends_on' | 'needs'> & Partial<Pick<Task, 'carried'>>;

/** Without `isFast`, only what the plan declares lets a task start before an earlier one. */
export function needs(task: Facts, earlier: Facts, isFast = false): boolean {
  // Its commit was made on all their work, and a replay without some could conflict for that reason alone.
  if (isFast && task.carried) return true;
  if (isFast && task.needs) return task.needs.some(({ address }) => address === earlier.address);
  if (task.depends_on.includes(earlier.address) || sharesFile(task, earlier)) return true;
  return task.batch === null || (task.batch !== '*' && task.batch !== earlier.batch);
}

export function sharesFile(one: Facts, other: Facts): boolean {
  return one.paths.some((path) => other.paths.some((theirs) => overlap(path, theirs)));
}

/** A plan may list a folder, or a glob, which is taken for all under its fixed part. */
function overlap(one: string, other: string): boolean {
  const [a = '', b = ''] = [one, other].map((path) =>
    path
      .replace(/^\.\//, '')
      .replace(/[^/]*[*{].*$/, '')
      .replace(/\/?$/, '/'),
  );
  return a === '/' || b === '/' || a.startsWith(b) || b.startsWith(a);
}
