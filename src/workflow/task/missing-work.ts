import { type Change, update } from '../change.ts';
import { deliveryOf } from '../delivery/deliveries.ts';
import { baseOn, openBefore, readyAmong, tasksUnder } from '../parallel/bases.ts';
import { needsRule } from '../parallel/needs.ts';
import { paceOf } from '../parallel/pace.ts';
import { isOpen } from '../queries.ts';
import type { ActiveTask, Awaited, Report, Run, Task } from '../state.ts';
import { setStep } from './steps.ts';

// A task that started too soon waits for the work that it lacks, and is replayed on it. Each wait leaves more in its
// base: a task's checked work, and then its commit. So there is an end to them.

/** Returns false if the report names no task whose work could still come in. */
export function awaitNamed(change: Change, task: ActiveTask, report: Report): boolean {
  const named = report.status === 'blocked' ? (report.needs ?? []) : [];
  const wanted = new Set(named.flatMap(idsIn).flatMap((id) => tasksCalled(change.run, id)));
  const candidates = new Set([...lackingIn(change.run, task), ...openBefore(change.run, task)]);
  const behind = [...candidates].filter((other) => wanted.has(other));
  const detail = [report.summary, ...report.issues].filter(Boolean).join('\n') || null;
  if (!holdBack(change, task, behind, 'report', detail)) return false;
  // The implementer may be waiting in its pane.
  task.work.halt = change.newOp();
  return true;
}

/** An agent may write `#1`, `Tasks 1 and 2`, or the brief's whole line with the title. */
function idsIn(typed: string): string[] {
  const [withoutTitle = ''] = typed.toLowerCase().split(/:|\s[-–—(]/);
  return withoutTitle.split(/[\s#]+/).filter(Boolean);
}

/** `1` also stands for `T001`, and `T1` for `1`, unless a task has that very id. */
function tasksCalled({ tasks }: Run, typed: string): Task[] {
  const matching = (form: (id: string) => string) =>
    tasks.filter(({ id, address }) => [id, address].some((name) => form(name.toLowerCase()) === form(typed)));
  const exact = matching((id) => id);
  return exact.length > 0 ? exact : matching((id) => id.replace(/^(?:t(?:ask)?-?)?0*(?=\d)/, ''));
}

/** Only a run with all earlier work can show whether a check fails for want of some. Returns false if it had all. */
export function awaitLacking(change: Change, task: ActiveTask): boolean {
  return paceOf(change.run).isFast && holdBack(change, task, lackingIn(change.run, task), 'checks', null);
}

/** The task has no base yet, and begins again once all that it needs is ready. */
export function awaitStart(change: Change, task: ActiveTask): void {
  const { run } = change;
  const isNeeded = needsRule(run);
  const needed = openBefore(run, task).filter((other) => isNeeded(task, other));
  task.work.on = [];
  setStep(change, task, { kind: 'wait', awaited: { keys: needed.map(({ key }) => key), why: 'report' } });
}

/** The earlier tasks whose work is not in the task's base. Some may have been committed, or put before it, since. */
export function lackingIn(run: Run, task: ActiveTask): Task[] {
  const { slot, on, lacks } = task.work;
  if (!slot) return [];
  const under = tasksUnder(run, on);
  const open = new Set(openBefore(run, task).filter((other) => !under.has(other)));
  return run.tasks.filter((other) => open.has(other) || (lacks.includes(other.key) && (other.commit || isOpen(other))));
}

/** Whether a replay has come too soon to bring in all that the task waited for. */
export function lacksAwaited(run: Run, task: ActiveTask, { keys }: Awaited): boolean {
  return lackingIn(run, task).some((other) => keys.includes(other.key) && mayCome(run, other));
}

/** The tasks that it still waits for. It is to lose nothing that it stands on, and to get more of what it had. */
export function stillAwaited(run: Run, task: ActiveTask, { keys, why }: Awaited): Task[] {
  const earlier = openBefore(run, task);
  const ready = paceOf(run).isFast ? readyAmong(earlier) : [];
  return earlier.filter((other) => {
    const [isNamed, isUnder] = [keys.includes(other.key), task.work.on.some(({ key }) => key === other.key)];
    return (isNamed && isUnder) || ((isNamed || isUnder || why === 'checks') && !ready.includes(other));
  });
}

export function endWaitIfOver(change: Change, task: ActiveTask, awaited: Awaited): void {
  const { run } = change;
  // No other task can land until a replay has taken this one's commit off the branch.
  if (!task.work.may_have_landed && stillAwaited(run, task, awaited).some((other) => mayCome(run, other))) return;
  const earlier = openBefore(run, task);
  const base = baseOn(run, earlier, paceOf(run).isFast ? readyAmong(earlier) : []);
  if (task.work.base === null) update(task.work, base);
  setStep(change, task, task.work.base === null ? { kind: 'begin' } : { kind: 'replay', ...base, awaited });
}

/** With `--task`, no other task is built. */
function mayCome({ only }: Run, { commit }: Task): boolean {
  return only === null || commit !== null;
}

function holdBack(change: Change, task: ActiveTask, wanted: Task[], why: Awaited['why'], detail: string | null) {
  const behind = wanted.filter((other) => mayCome(change.run, other));
  // After a conflict the tasks go back one at a time, so no other could come in while this one waited.
  const isPutBack = deliveryOf(change.run, task).replaying?.includes(task.key);
  if (behind.length === 0 || !task.work.slot || isPutBack) return false;
  change.record(task, { kind: 'held_back', behind: behind.map(({ address }) => address), why, detail });
  setStep(change, task, { kind: 'wait', awaited: { keys: behind.map(({ key }) => key), why } });
  return true;
}
