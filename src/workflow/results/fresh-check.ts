import type { Change } from '../change.ts';
import { labelOf, tasksOf } from '../delivery/deliveries.ts';
import { isInstalled, isOnlySlow } from '../delivery/fresh-check-due.ts';
import type { ResultOf } from '../events.ts';
import type { CheckResult, Delivery, Job, Run } from '../state.ts';
import { addFix } from '../task/extra-tasks.ts';
import { isForced } from '../task/overrides.ts';

export function freshChecked(change: Change, job: Job, delivery: Delivery, result: ResultOf<'fresh_checked'>): void {
  const { run } = change;
  const { checks, outdated, lacking, isInPlace = false } = result;
  const { verify_delivery: slow, setup } = run.settings;
  const isSlow = ({ command }: CheckResult) => slow.includes(command);
  const isExcused = ({ command }: CheckResult) => outdated.includes(command) || mayFail(run, delivery, command);
  const blocking = checks.filter((check) => !check.passed && (isSlow(check) || !isExcused(check)));
  const where = { branch: delivery.branch, tip: delivery.tip ?? '', ...(isInPlace && { is_in_place: true }) };
  if (blocking.length === 0) {
    run.job = null;
    remember(delivery, result, checks);
    change.record(null, { kind: 'fresh_checked', ...where, checks });
    return;
  }

  // Slow checks that have all passed need not run again when the person retries the others.
  remember(
    delivery,
    result,
    checks.filter((check) => check.passed && isSlow(check)),
  );
  const lastFailed = Math.max(...blocking.map(({ command }) => slow.indexOf(command)));
  const failure = { ...where, failed: blocking, lacking, slow: slow.slice(0, lastFailed + 1) };
  // The other checks passed where the tasks were built, so an agent can help only where a file is left out of git.
  const isForAgent = blocking.every(isSlow) || (lacking.length > 0 && !lacking.some(isInstalled));
  const hasTried = tasksOf(run, delivery).some(({ extra }) => extra?.from === 'fresh_check');
  if (isForAgent && run.settings.max_fix_rounds > 0 && !hasTried && !delivery.errand) {
    run.job = null;
    change.record(null, { kind: 'fresh_failed', ...failure });
    const extra = { kind: 'findings', from: 'fresh_check', assignment: { kind: 'fresh_check', ...failure } } as const;
    const goal = isOnlySlow(failure) ? 'its slow checks' : 'in a fresh clone';
    addFix(change, delivery, `Make ${labelOf(delivery)} pass ${goal}`, extra);
  } else {
    const cause = { kind: 'fresh_check', of: delivery, failure, has_setup: setup.length > 0 } as const;
    change.ask(null, { kind: 'error', cause }, job);
  }
}

/** Records the `kept` results, beside what is known of the tip's checks that have not run now. */
function remember(delivery: Delivery, { checks, isInPlace }: ResultOf<'fresh_checked'>, kept: CheckResult[]): void {
  const { fresh, tip } = delivery;
  const earlier = fresh?.commit === tip && (isInPlace || !fresh.is_in_place) ? fresh : { passed: [], failed: [] };
  const list = (known: string[], passed: boolean) => [
    ...known.filter((command) => !checks.some((check) => check.command === command)),
    ...kept.filter((check) => check.passed === passed).map(({ command }) => command),
  ];
  delivery.fresh = {
    commit: tip ?? '',
    passed: list(earlier.passed, true),
    failed: list(earlier.failed, false),
    ...(isInPlace && { is_in_place: true }),
  };
}

/** The project's checks were not passing when the last task was committed, and the person or the plan allowed that. */
function mayFail(run: Run, delivery: Delivery, command: string): boolean {
  const last = tasksOf(run, delivery).findLast(({ commit }) => commit);
  const isAllowed = delivery.deferred || last?.ends_red || last?.overrides.some(isForced);
  return Boolean(isAllowed) && run.settings.verify.includes(command);
}
