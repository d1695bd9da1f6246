import { ok } from 'node:assert';
import type { OutlineTask } from '../../../src/workflow/events.ts';
import type { Intent } from '../../../src/workflow/next.ts';
import { blockers, lackOf } from '../../../src/workflow/parallel/waiting.ts';
import type { ActiveTask, Run, Task } from '../../../src/workflow/state.ts';
import { soulOf } from './checkout.ts';
import { isToBuild } from './delivery-ledger.ts';
import type { Ledger } from './ledger.ts';
import { authorOf, changeIn, treeOf } from './repository.ts';
import type { World } from './world.ts';

/** Judges which tasks run at once, and in what order they land, by the plan and the config as they were last read. */
export class PaceLedger {
  private readonly committing = new Set<string>();

  constructor(private readonly parts: { world: World; ledger: Ledger }) {}

  judge(before: readonly Task[], run: Run, intents: readonly Intent[], reached: Set<string>): void {
    const active = run.tasks.filter((task): task is ActiveTask => task.work !== null);
    ok(new Set(active.map(({ work }) => work.worktree)).size === active.length, 'two tasks share a worktree');
    for (const key of this.committing) if (!active.some((task) => task.key === key)) this.committing.delete(key);
    const stepBefore = (task: Task) => before.find(({ key }) => key === task.key)?.work?.step;
    for (const task of active) {
      const { step, slot } = task.work;
      const old = stepBefore(task);
      reached.add(`step ${step.kind}`);
      // Of those that one event starts, each counts only the ones before it.
      const others = active.filter((other) => other !== task && (stepBefore(other) || other.work.step.op < step.op));
      if (!old) this.judgeStart(task, others, run, reached);
      ok(slot || !active.some((one) => one !== task && one.delivery === task.delivery), 'a branch is used twice');
      if (step.kind === 'replay' && old?.op !== step.op) {
        const agent = old && this.parts.world.agents.get(old.op);
        const isAtWork = agent && !agent.isDismissed && (agent.standing.kind === 'working' || agent.held);
        ok(!isAtWork, `${soulOf(task)} is replayed under its agent`);
      }
      // One whose commit has begun keeps its turn, whatever is put before it.
      if (slot && step.kind === 'commit' && !this.committing.has(task.key)) {
        const [first] = this.openBefore(task, run);
        ok(!first || run.only, `${soulOf(task)} is committed before ${first && soulOf(first)}`);
      }
      if (step.kind === 'commit') this.committing.add(task.key);
    }
    // While a git change that the person declined is being put back, the run waits for klique and starts nothing.
    const isPuttingBack = !run.question && run.git_changes.some((change) => change.is_declined);
    if (run.mode !== 'running' || isPuttingBack) return;
    if (intents.length === 0 && !run.question) this.judgeIdle(active, run, reached);
    if (active.length > 0 && !run.only) this.judgeWaits(active, run, reached);
  }

  /** What the person is told of a task that has not begun is true. */
  private judgeWaits(active: ActiveTask[], run: Run, reached: Set<string>): void {
    const { parallel, lookAhead } = this.pace;
    if (parallel === 1 && lookAhead === 0) return;
    const blockedBy = blockers(run);
    for (const task of run.tasks.filter((one) => isToBuild(one) && !one.work && !one.extra)) {
      const blocker = blockedBy.get(task.key);
      const needed = this.openBefore(task, run).filter((earlier) => this.needs(task, earlier));
      if (blocker?.delivery === task.delivery) {
        const isInTheWay = blocker.work && (!blocker.work.slot || this.sharesFile(task, blocker));
        ok(needed.includes(blocker) || isInTheWay, `${soulOf(task)} does not need its blocker ${soulOf(blocker)}`);
      }
      if (blocker) continue;
      ok(needed.length === 0, `${soulOf(task)} needs an open task, and is not blocked`);
      const lack = lackOf(run, task);
      reached.add(`lacks a ${lack}`);
      const isAlone = run.deliveries.length === 1 && !run.question && run.errand?.status !== 'under_way';
      ok(lack !== 'slot' || !isAlone || active.length >= parallel, `${soulOf(task)} waits for a slot, and one is free`);
    }
  }

  private judgeStart(task: ActiveTask, others: ActiveTask[], run: Run, reached: Set<string>): void {
    const [on] = task.work.on;
    const what = `${soulOf(task)} starts`;
    const { parallel, lookAhead } = this.pace;
    const base = on ? treeOf(on.tree) : [];
    const needed = this.openBefore(task, run).filter((earlier) => this.needs(task, earlier));
    for (const earlier of needed) {
      const checked = earlier.work && this.parts.ledger.of(soulOf(earlier)).round.checked.at(-1);
      const isInBase = on && checked && changeIn(checked.change, base).length === 0;
      ok(isInBase || task.extra?.kind === 'fix' || run.only, `${what} without the work of ${soulOf(earlier)}`);
    }
    if (others.length === 0) return;
    reached.add(on ? 'ahead' : others.some(({ delivery }) => delivery === task.delivery) ? 'beside' : 'two sections');
    // Those that wait for their turn would otherwise wait for ever.
    const own = others.filter(({ delivery }) => delivery === task.delivery);
    if (!on && own.length > 0 && own.every(({ work }) => work.step.kind === 'queue')) return;
    for (const other of others) {
      const isBelow = on && other.delivery === task.delivery && needed.includes(other);
      ok(isBelow || !this.sharesFile(task, other), `${what} beside ${soulOf(other)}, which lists its file`);
    }
    const ahead = others.filter(({ work }) => work.on.length > 0);
    const busy = others.filter(({ work }) => work.on.length === 0 && !work.question && work.step.kind !== 'queue');
    ok(on ? ahead.length < lookAhead : busy.length < parallel, `${what}, and there is no room for it`);
    ok(parallel > 1 || lookAhead > 0, `${what} beside another, and nobody asked for that`);
    for (const edit of base) ok(authorOf(edit) !== 'reviewer', `${what} on a reviewer's edit`);
  }

  /** All waits for the person. With one branch and room to spare, no independent task may be left unstarted. */
  private judgeIdle(active: ActiveTask[], run: Run, reached: Set<string>): void {
    const [delivery, ...more] = run.deliveries;
    const { parallel } = this.pace;
    if (parallel === 1 || more.length > 0 || run.only || run.job || run.errand?.status === 'under_way') return;
    if (active.length === 0 || active.length > parallel || delivery.rewind) return;
    if (active.some(({ work }) => !work.slot || (!work.base && !delivery.tip) || work.step.kind === 'base_check'))
      return;
    reached.add('all wait');
    for (const task of run.tasks.filter((one) => isToBuild(one) && !one.work)) {
      const isHeldUp =
        task.extra?.kind === 'fix' ||
        this.openBefore(task, run).some((earlier) => this.needs(task, earlier)) ||
        active.some((other) => this.sharesFile(task, other));
      ok(isHeldUp, `${soulOf(task)} is independent, and waits for another's question`);
    }
  }

  /** Those that klique added come after the plan's own. */
  private openBefore(task: Task, run: Run): Task[] {
    const order = [...this.parts.ledger.reading.tasks, ...run.tasks.filter(({ extra }) => extra)].map(soulOf);
    const earlier = order.slice(0, Math.max(0, order.indexOf(soulOf(task))));
    return run.tasks.filter((one) => one.delivery === task.delivery && isToBuild(one) && earlier.includes(soulOf(one)));
  }

  private needs(task: Task, earlier: Task): boolean {
    const { batch = null, depends_on: named = [] } = this.factsOf(task);
    const theirs = this.factsOf(earlier);
    const isIndependent = batch === '*' || (batch !== null && batch === theirs.batch);
    return !isIndependent || named.includes(theirs.address) || this.sharesFile(task, earlier);
  }

  private sharesFile(one: Task, other: Task): boolean {
    return (this.factsOf(one).paths ?? []).some((path) => this.factsOf(other).paths?.includes(path));
  }

  private factsOf(task: Task): Partial<OutlineTask> {
    return this.parts.ledger.tasks.get(soulOf(task)) ?? {};
  }

  private get pace() {
    const { flags, reading } = this.parts.ledger;
    return {
      parallel: flags.parallel ?? reading.settings.parallel,
      lookAhead: flags.look_ahead ?? reading.settings.look_ahead,
    };
  }
}
