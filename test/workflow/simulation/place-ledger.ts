import { ok } from 'node:assert';
import type { Action } from '../../../src/workflow/events.ts';
import type { Intent } from '../../../src/workflow/next.ts';
import type { ActiveTask, Run, Task } from '../../../src/workflow/state.ts';
import { soulOf } from './checkout.ts';
import { type DeliveryLedger, isToBuild } from './delivery-ledger.ts';
import type { Ledger } from './ledger.ts';
import type { Order } from './order.ts';

const SLOTS_PER_IMPLEMENTER = 4;
const PLACES = ['implementer', 'checks'] as const;
type Place = (typeof PLACES)[number];

/** Judges that `--fast` keeps to its limits, and leaves no place empty that a task could take. */
export class PlaceLedger {
  /** By task: the place that it may have beyond the limit, as it had it before a question or under other limits. */
  private readonly excused = new Map<string, Place>();
  private readonly clashed = new Set<string>();
  private limits = '';

  constructor(private readonly parts: { ledger: Ledger; order: Order; deliveries: DeliveryLedger }) {}

  judge(action: Action, before: readonly Task[], run: Run, intents: readonly Intent[], reached: Set<string>): void {
    const { pace } = this.parts.ledger;
    const active = run.tasks.filter((task): task is ActiveTask => task.work !== null);
    if (action.type === 'result' && action.result.kind === 'clashed') this.clashed.add(action.result.work.key);
    const limits = JSON.stringify([pace.isFast, pace.parallel, pace.checks]);
    for (const task of run.tasks) {
      const place = task.work && this.placeOf(task as ActiveTask);
      // An edit may give checks to a step that had none, and so needed no place.
      const isRead = place === 'checks' && action.type !== 'result' && action.type !== 'spent';
      if (this.excused.get(task.key) !== place) this.excused.delete(task.key);
      if (place && (task.work.question || limits !== this.limits || isRead)) this.excused.set(task.key, place);
    }
    this.limits = limits;
    const isRunning = (task: Task) => intents.some(({ key, kind }) => key === task.key && kind !== 'halt');
    const isFlowing = run.mode === 'running' && !run.question && run.git_changes.length === 0;

    for (const place of PLACES) {
      const limit = pace.isFast ? (place === 'checks' ? pace.checks : pace.parallel) : Infinity;
      const wanting = active.filter((task) => this.placeOf(task) === place && !task.work.question);
      const holders = wanting.filter((task) => isRunning(task) && !this.excused.has(task.key));
      ok(holders.length <= limit, `${holders.map(soulOf)} have a place for ${place}, and there are ${limit}`);
      if (!isFlowing || active.some(({ work }) => work.halt)) continue;
      const [waiting] = wanting.filter((task) => !isRunning(task));
      if (waiting) reached.add(`no place for ${place}`);
      if (wanting.filter(isRunning).length < limit) {
        ok(!waiting, `${waiting && soulOf(waiting)} waits for a place for ${place}, and one is free`);
        if (place === 'implementer' && pace.isFast) this.judgeFreePlace(run, active, reached);
      }
      const started = active.find((task) => !before.some(({ key, work }) => key === task.key && work));
      const isJumping = place === 'implementer' && waiting && started && this.placeOf(started) === place;
      ok(!isJumping || started === waiting, 'a new task goes before one that waits for a place');
    }
  }

  private judgeFreePlace(run: Run, active: ActiveTask[], reached: Set<string>): void {
    const { ledger, order, deliveries } = this.parts;
    if (
      run.only ||
      run.only_pr ||
      run.deliveries.some(({ replaying }) => replaying) ||
      run.errand?.status === 'under_way'
    )
      return;
    for (const { id, tip, rewind } of run.deliveries) {
      const own = active.filter(({ delivery }) => delivery === id);
      const isPreparing = !tip || own.some(({ work }) => !work.slot || work.step.kind === 'base_check');
      if (own.length === 0 || isPreparing || rewind || deliveries.blockersOf(id).length > 0) continue;
      // With one implementer, only one section at a time starts tasks.
      if (ledger.pace.parallel === 1 && active.length > own.length) continue;
      if (!ledger.reading.deliveries.some((one) => one.id === id) || ledger.marks.get(id) === 'completed') continue;
      for (const task of run.tasks.filter((one) => one.delivery === id && isToBuild(one) && !one.work && !one.extra)) {
        const earlier = order.openBefore(task, run);
        if (earlier.length >= SLOTS_PER_IMPLEMENTER * ledger.pace.parallel) {
          reached.add('no slot left');
          continue;
        }
        const isHeldUp =
          earlier.some((other) => order.needs(task, other, run) && !this.isSurelyReady(other, run)) ||
          active.some((other) => other.delivery !== id && order.sharesFile(task, other));
        ok(isHeldUp, `${soulOf(task)} could start, and a place is free`);
      }
    }
  }

  /** It is past its checks, as is all that it stands on. */
  private isSurelyReady(task: Task, run: Run): boolean {
    if (!task.work || this.clashed.has(task.key)) return false;
    const { step, question, standing, on } = task.work;
    const isPastChecks =
      (step.kind === 'agent' && step.role !== 'implementer') ||
      (step.kind === 'queue' && standing === 'approved') ||
      question?.kind === 'task_gate';
    const earlier = this.parts.order.openBefore(task, run);
    return (
      isPastChecks && on.every(({ key }) => earlier.some((one) => one.key === key && this.isSurelyReady(one, run)))
    );
  }

  /** A task is on its way to an implementer from its start, and from the end of a wait that the implementer asked for. */
  private placeOf(task: ActiveTask): Place | null {
    const { ledger, order } = this.parts;
    const { step } = task.work;
    if (task.extra?.kind === 'final_review') return step.kind === 'check' && task.checks.length > 0 ? 'checks' : null;
    if (step.kind === 'check') {
      const { checks = task.checks, ends_red: endsRed } = task.extra ? task : order.factsOf(task);
      const { verify, verify_delivery: slow } = ledger.reading.settings;
      const isSlow = task.extra?.assignment?.slow?.some((command) => slow.includes(command));
      return checks.length > 0 || isSlow || (!endsRed && verify.length > 0) ? 'checks' : null;
    }
    if (step.kind === 'agent')
      return step.role === 'implementer' && step.restart?.kind !== 'visit' ? 'implementer' : null;
    return step.kind === 'begin' ||
      step.kind === 'base_check' ||
      (step.awaited?.why === 'report' && step.kind === 'replay')
      ? 'implementer'
      : null;
  }
}
