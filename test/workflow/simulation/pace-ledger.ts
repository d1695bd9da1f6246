import { ok } from 'node:assert';
import type { Intent } from '../../../src/workflow/next.ts';
import { blockers, lackOf } from '../../../src/workflow/parallel/waiting.ts';
import type { ActiveTask, Run, Task } from '../../../src/workflow/state.ts';
import { soulOf } from './checkout.ts';
import { isToBuild } from './delivery-ledger.ts';
import type { Ledger } from './ledger.ts';
import type { Order } from './order.ts';
import { authorOf, changeIn, treeOf } from './repository.ts';
import type { World } from './world.ts';

/** Judges which tasks run at once, and in what order they land, by the plan and the config as they were last read. */
export class PaceLedger {
  private readonly committing = new Set<string>();
  private readonly order: Order;

  constructor(private readonly parts: { world: World; ledger: Ledger; order: Order }) {
    this.order = parts.order;
  }

  judge(before: readonly Task[], run: Run, intents: readonly Intent[], reached: Set<string>): void {
    const active = run.tasks.filter((task): task is ActiveTask => task.work !== null);
    ok(new Set(active.map(({ work }) => work.worktree)).size === active.length, 'two tasks share a worktree');
    for (const key of this.committing) if (!active.some((task) => task.key === key)) this.committing.delete(key);
    const { isFast } = this.parts.ledger.pace;
    const stepBefore = (task: Task) => before.find(({ key }) => key === task.key)?.work?.step;
    for (const task of active) {
      const { step, slot } = task.work;
      const old = stepBefore(task);
      reached.add(`step ${step.kind}`);
      // Of those that one event starts, each counts only the ones before it.
      const others = active.filter((other) => other !== task && (stepBefore(other) || other.work.step.op < step.op));
      if (!old && isFast) this.judgeFastStart(task, others, run, reached);
      else if (!old) this.judgeStart(task, others, run, reached);
      ok(!step.second || isFast || old?.op === step.op, `${soulOf(task)} has two reviewers at once without --fast`);
      ok(slot || !active.some((one) => one !== task && one.delivery === task.delivery), 'a branch is used twice');
      if (step.kind === 'replay' && old?.op !== step.op) {
        const agent = old && this.parts.world.agents.get(old.op);
        const isAtWork = agent && !agent.isDismissed && (agent.standing.kind === 'working' || agent.held);
        ok(!isAtWork || task.work.halt, `${soulOf(task)} is replayed under its agent`);
      }
      // One whose commit has begun keeps its turn, whatever is put before it.
      if (slot && step.kind === 'commit' && !this.committing.has(task.key)) {
        const [first] = this.order.openBefore(task, run);
        ok(!first || run.only, `${soulOf(task)} is committed before ${first && soulOf(first)}`);
      }
      if (step.kind === 'commit') this.committing.add(task.key);
    }
    // While a git change that the person declined is being put back, the run waits for klique and starts nothing.
    const isPuttingBack = !run.question && run.git_changes.some((change) => change.is_declined);
    if (run.mode !== 'running' || isPuttingBack) return;
    if (intents.length === 0 && !run.question && !isFast) this.judgeIdle(active, run, reached);
    if (active.length > 0 && !run.only && !run.deliveries.some(({ replaying }) => replaying))
      this.judgeWaits(active, run, reached);
  }

  /** What the person is told of a task that has not begun is true. */
  private judgeWaits(active: ActiveTask[], run: Run, reached: Set<string>): void {
    const { isFast, parallel, lookAhead } = this.parts.ledger.pace;
    if (!isFast && parallel === 1 && lookAhead === 0) return;
    const blockedBy = blockers(run);
    for (const task of run.tasks.filter((one) => isToBuild(one) && !one.work && !one.extra)) {
      const blocker = blockedBy.get(task.key);
      const needed = this.order.openBefore(task, run).filter((earlier) => this.order.needs(task, earlier, run));
      if (blocker?.delivery === task.delivery) {
        const isInTheWay = blocker.work && (!blocker.work.slot || this.order.sharesFile(task, blocker));
        const isOutOfReach = isFast && this.order.openBefore(task, run).length >= 4 * parallel;
        ok(
          needed.includes(blocker) || isInTheWay || isOutOfReach,
          `${soulOf(task)} does not need its blocker ${soulOf(blocker)}`,
        );
      }
      if (blocker) continue;
      ok(
        needed.every(({ work }) => isFast && work),
        `${soulOf(task)} needs an open task, and is not blocked`,
      );
      const lack = lackOf(run, task);
      reached.add(`lacks a ${lack}`);
      const isAlone = run.deliveries.length === 1 && !run.question && run.errand?.status !== 'under_way';
      ok(lack !== 'slot' || !isAlone || active.length >= parallel, `${soulOf(task)} waits for a slot, and one is free`);
    }
  }

  /** What its base then holds is for the guess ledger to judge. */
  private judgeFastStart(task: ActiveTask, others: ActiveTask[], run: Run, reached: Set<string>): void {
    const what = `${soulOf(task)} starts`;
    const earlier = this.order.openBefore(task, run);
    const isPlanned = !run.only && task.extra?.kind !== 'fix';
    ok(!isPlanned || earlier.length < 4 * this.parts.ledger.pace.parallel, `${what}, and no slot is left for it`);
    if (task.work.on.length > 1) reached.add('on several tasks');
    if (earlier.some(({ work }) => !work)) reached.add('before an earlier task');
    // Those that wait for it would otherwise wait for ever.
    if (others.some(({ delivery, work }) => delivery === task.delivery && ['queue', 'wait'].includes(work.step.kind)))
      return;
    for (const other of others.filter(({ delivery }) => delivery !== task.delivery))
      ok(!this.order.sharesFile(task, other), `${what} beside ${soulOf(other)}, which lists its file`);
  }

  private judgeStart(task: ActiveTask, others: ActiveTask[], run: Run, reached: Set<string>): void {
    const [on] = task.work.on;
    const what = `${soulOf(task)} starts`;
    const { parallel, lookAhead } = this.parts.ledger.pace;
    const base = on ? treeOf(on.tree) : [];
    const needed = this.order.openBefore(task, run).filter((earlier) => this.order.needs(task, earlier, run));
    for (const earlier of needed) {
      const checked = earlier.work && this.parts.ledger.of(soulOf(earlier)).round.checked.at(-1);
      const isInBase = on && checked && changeIn(checked.change, base).length === 0;
      ok(isInBase || task.extra?.kind === 'fix' || run.only, `${what} without the work of ${soulOf(earlier)}`);
    }
    if (others.length === 0) return;
    reached.add(on ? 'ahead' : others.some(({ delivery }) => delivery === task.delivery) ? 'beside' : 'two sections');
    // Those that wait for their turn would otherwise wait for ever.
    const own = others.filter(({ delivery }) => delivery === task.delivery);
    if (!on && own.length > 0 && own.every(({ work }) => ['queue', 'wait'].includes(work.step.kind))) return;
    for (const other of others) {
      const isBelow = on && other.delivery === task.delivery && needed.includes(other);
      ok(isBelow || !this.order.sharesFile(task, other), `${what} beside ${soulOf(other)}, which lists its file`);
    }
    const ahead = others.filter(({ work }) => work.on.length > 0);
    const busy = others.filter(
      ({ work }) => work.on.length === 0 && !work.question && !['queue', 'wait'].includes(work.step.kind),
    );
    ok(on ? ahead.length < lookAhead : busy.length < parallel, `${what}, and there is no room for it`);
    ok(parallel > 1 || lookAhead > 0, `${what} beside another, and nobody asked for that`);
    for (const edit of base) ok(authorOf(edit) !== 'reviewer', `${what} on a reviewer's edit`);
  }

  /** All waits for the person. With one branch and room to spare, no independent task may be left unstarted. */
  private judgeIdle(active: ActiveTask[], run: Run, reached: Set<string>): void {
    const [delivery, ...more] = run.deliveries;
    const { parallel } = this.parts.ledger.pace;
    if (parallel === 1 || more.length > 0 || run.only || run.job || run.errand?.status === 'under_way') return;
    if (active.length === 0 || active.length > parallel || delivery.rewind || delivery.replaying) return;
    if (active.some(({ work }) => !work.slot || (!work.base && !delivery.tip) || work.step.kind === 'base_check'))
      return;
    reached.add('all wait');
    for (const task of run.tasks.filter((one) => isToBuild(one) && !one.work)) {
      const isHeldUp =
        task.extra?.kind === 'fix' ||
        this.order.openBefore(task, run).some((earlier) => this.order.needs(task, earlier, run)) ||
        active.some((other) => this.order.sharesFile(task, other));
      ok(isHeldUp, `${soulOf(task)} is independent, and waits for another's question`);
    }
  }
}
