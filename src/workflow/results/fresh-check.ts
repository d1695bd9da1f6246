import type { Change } from '../change.ts';
import { labelOf, tasksOf } from '../delivery/deliveries.ts';
import { isInstalled } from '../delivery/fresh-check-due.ts';
import type { ResultOf } from '../events.ts';
import type { CheckResult, Delivery, Job, Run } from '../state.ts';
import { addFix } from '../task/extra-tasks.ts';
import { isForced } from '../task/overrides.ts';

export function freshChecked(change: Change, job: Job, delivery: Delivery, result: ResultOf<'fresh_checked'>): void {
  const { run } = change;
  const { checks, outdated, lacking } = result;
  const failed = checks.filter(({ passed }) => !passed);
  const excused = failed.filter(({ command }) => outdated.includes(command) || mayFail(run, delivery, command));
  const blocking = failed.filter((check) => !excused.includes(check));
  const [branch, tip] = [delivery.branch, delivery.tip ?? ''];
  if (blocking.length === 0) {
    const commandsOf = (some: readonly CheckResult[]) => some.map(({ command }) => command);
    run.job = null;
    delivery.fresh = {
      commit: tip,
      passed: commandsOf(checks.filter(({ passed }) => passed)),
      failed: commandsOf(failed),
    };
    change.record(null, { kind: 'fresh_checked', branch, tip, checks });
    return;
  }

  const failure = { branch, tip, failed: blocking, lacking };
  const hasTried = tasksOf(run, delivery).some(({ extra }) => extra?.from === 'fresh_check');
  const mayFix = run.settings.max_fix_rounds > 0 && !hasTried && !delivery.errand;
  if (mayFix && lacking.length > 0 && !lacking.some(isInstalled)) {
    run.job = null;
    change.record(null, { kind: 'fresh_failed', ...failure });
    const extra = { kind: 'findings', from: 'fresh_check', assignment: { kind: 'fresh_check', ...failure } } as const;
    addFix(change, delivery, `Make ${labelOf(delivery)} pass in a fresh clone`, extra);
  } else {
    const cause = { kind: 'fresh_check', of: delivery, failure, has_setup: run.settings.setup.length > 0 } as const;
    change.ask(null, { kind: 'error', cause }, job);
  }
}

/** The project's checks were not passing when the last task was committed, and the person or the plan allowed that. */
function mayFail(run: Run, delivery: Delivery, command: string): boolean {
  const last = tasksOf(run, delivery).findLast(({ commit }) => commit);
  const isAllowed = delivery.deferred || last?.ends_red || last?.overrides.some(isForced);
  return Boolean(isAllowed) && run.settings.verify.includes(command);
}
