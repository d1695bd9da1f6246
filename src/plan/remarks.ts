import { groupBy } from '../lists.ts';
import { count, someOf } from '../text/words.ts';
import type { Plan } from './model.ts';

const MAX_NAMED = 12;

/** What a run of the plan would not build, although no mark on a task says so. */
export function remarksOnUnbuilt({ tasks, optionalLeftOut }: Plan): string[] {
  const toVerify = tasks.reduce((sum, task) => sum + (task.toVerify?.length ?? 0), 0);
  return [
    ...remarksOnDone(tasks),
    ...(optionalLeftOut ? [`Left out: ${count(optionalLeftOut, 'optional item')}. --optional builds them too.`] : []),
    ...(toVerify > 0 ? [`Left for you to verify: ${count(toVerify, 'step')}, which no agent does.`] : []),
  ];
}

/** The tasks that give commands to run, of which none is a check. A reader of the plan would take them for checked. */
export function remarksOnLeftOut(tasks: Plan['tasks']): string[] {
  const addresses = tasks.flatMap(({ address, done, endsRed, checks, leftOut }) =>
    !done && !endsRed && checks.length === 0 && leftOut.length > 0 ? address : [],
  );
  if (addresses.length === 0) return [];
  return [`klique runs none of the commands in task ${someOf(addresses, MAX_NAMED)}. --dry-run says why.`];
}

/** Names the tasks that are only inferred to be done, a sentence for each kind of evidence. */
export function remarksOnDone(tasks: Plan['tasks']): string[] {
  const inferred = tasks.filter(({ doneBecause }) => doneBecause);
  return [...groupBy(inferred, ({ doneBecause }) => doneBecause)].map(([because, alike]) => {
    const addresses = alike.map(({ address }) => address);
    const which = addresses.length > 1 ? `Each of tasks ${someOf(addresses, MAX_NAMED)}` : `Task ${addresses[0]}`;
    return `${which} is taken as done, since ${because}. To have it built, untick a box of it.`;
  });
}
