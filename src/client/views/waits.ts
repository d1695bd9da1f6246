import { tasksNamed } from '../../wording/terms.ts';
import { crowdAt, describeLink, HELD_BACK } from '../../wording/waits.ts';
import { tasksOf } from '../../workflow/delivery/deliveries.ts';
import { isConcurrent, paceOf } from '../../workflow/parallel/pace.ts';
import { hasPlace, limitOf, type Place, placeOf } from '../../workflow/parallel/places.ts';
import { lackOf } from '../../workflow/parallel/waiting.ts';
import { reachOf, turnBefore } from '../../workflow/parallel/what-may-start.ts';
import { isActive, isOpen, shortNameOf } from '../../workflow/queries.ts';
import type { ActiveTask, Run, Task } from '../../workflow/state.ts';
import { stillAwaited } from '../../workflow/task/missing-work.ts';

/** Why a task waits for other tasks or for a place. A question and a usage limit have fields of their own. */
interface Wait {
  cause: 'need' | 'order' | 'too_far' | 'branch' | 'slot' | 'implementers' | 'checks' | 'held_back' | 'turn';
  /** The addresses of the tasks that it waits for. */
  tasks: string[];
  text: string;
}

/** Gives the function that tells a task's wait. `blockedBy` has the task that each cannot begin without. */
export function waitsIn(run: Run | undefined, blockedBy: ReadonlyMap<string, Task>): (task: Task) => Wait | null {
  const reach = run && isConcurrent(run) ? reachOf(run, run.tasks.filter(isActive).length) : null;
  const tooFar = new Set(
    run && reach !== null ? run.deliveries.flatMap((one) => tasksOf(run, one).filter(isOpen).slice(reach)) : [],
  );
  return (task) => {
    const blocker = blockedBy.get(task.key);
    if (!blocker) return run ? (isActive(task) ? waitUnderWay(run, task) : waitToBegin(run, task)) : null;
    if (tooFar.has(task))
      return { cause: 'too_far', tasks: [], text: `waits further down the plan than the next ${reach} tasks` };
    const link = run && reach !== null ? describeLink(task, blocker, paceOf(run).isFast) : null;
    const [tasks, text] = [[blocker.address], `waits for ${shortNameOf(blocker).replace(/^T/, 't')}`];
    return link ? { cause: 'need', tasks, text: `${text} (${link})` } : { cause: 'order', tasks, text };
  };
}

export function waitUnderWay(run: Run, task: ActiveTask): Wait | null {
  const { step, question, place: lacksPlace } = task.work;
  if (question) return null;
  if (step.kind === 'queue') {
    const before = turnBefore(run, task)?.address;
    return before ? { cause: 'turn', tasks: [before], text: `waits for task ${before} to be committed` } : null;
  }
  if (step.kind === 'wait') {
    const tasks = stillAwaited(run, task, step.awaited).map(({ address }) => address);
    return { cause: 'held_back', tasks, text: `waits for ${tasksNamed(tasks)}, ${HELD_BACK[step.awaited.why]}` };
  }
  const place = lacksPlace && placeOf(run, task);
  return place ? waitForPlace(run, place) : null;
}

function waitToBegin(run: Run, task: Task): Wait | null {
  const lack = lackOf(run, task);
  if (!lack) return null;
  if (lack === 'branch') return { cause: lack, tasks: [], text: 'waits for its branch to be ready' };
  const isCrowded = paceOf(run).isFast && !hasPlace(run, 'implementer');
  return isCrowded ? waitForPlace(run, 'implementer') : { cause: lack, tasks: [], text: 'waits for a free slot' };
}

function waitForPlace(run: Run, place: Place): Wait {
  const text = `waits for a place: ${crowdAt(place, limitOf(run, place))}`;
  return { cause: place === 'checks' ? 'checks' : 'implementers', tasks: [], text };
}
