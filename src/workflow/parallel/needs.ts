import { isOpen } from '../queries.ts';
import type { Run, Task, TaskFacts } from '../state.ts';
import { paceOf } from './pace.ts';

/** Which earlier tasks a task cannot start without, by the plan's text. */

type Facts = Pick<TaskFacts, 'address' | 'paths' | 'batch' | 'depends_on' | 'needs'> & Partial<Pick<Task, 'carried'>>;

type Rule = (task: Facts, earlier: Facts) => boolean;

/** Whether a task needs an earlier one, at the run's pace. */
export function needsRule(run: Run): Rule {
  return paceOf(run).isFast ? inferredNeeds(run) : needs;
}

/** The rule of `--fast`. Needs name only the nearest tasks, so one that will not be built passes its own needs on. */
function inferredNeeds(run: Run): Rule {
  const unbuilt = run.tasks.filter((task) => !task.stale && !task.commit && !isOpen(task));
  const passedOn = new Map(unbuilt.map(({ address, needs: theirs }) => [address, theirs ?? []]));
  return (task, earlier) => {
    // Its commit was made on all their work, and a replay without some could conflict for that reason alone.
    if (task.carried) return true;
    if (!task.needs) return needs(task, earlier);
    const all = new Set(task.needs.map(({ address }) => address));
    for (const address of all) for (const need of passedOn.get(address) ?? []) all.add(need.address);
    return all.has(earlier.address);
  };
}

/** Only what the plan declares lets a task start before an earlier one. */
export function needs(task: Facts, earlier: Facts): boolean {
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
