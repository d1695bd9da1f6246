import { ok, strictEqual } from 'node:assert';
import type { Action, Result } from '../../../src/workflow/events.ts';
import type { ActiveTask, Run, Task } from '../../../src/workflow/state.ts';
import { soulOf } from './checkout.ts';
import { isToBuild } from './delivery-ledger.ts';
import type { Ledger } from './ledger.ts';
import type { Order } from './order.ts';
import { authorOf, type Tree, treeOf } from './repository.ts';
import type { World } from './world.ts';

/** Once for all the earlier work, and once at its turn. */
const MAX_REPLAYS = 2;
/** Once for a task's checked work, and once for its commit. */
const MAX_WAITS = 2;

/** A task has turned out to lack earlier work, and is not yet on a base that has it. */
interface Guess {
  why: 'report' | 'checks';
  lacked: string[];
  edits: Tree;
  fixRounds: number;
}

/** Judges what bases hold, and what a wrong guess costs. */
export class GuessLedger {
  private readonly open = new Map<string, Guess>();
  /** By op: the earlier tasks that were to be built when a base was asked for, and those of them that it must have. */
  private readonly asked = new Map<number, { earlier: string[]; needed: string[] }>();
  /** By task: those that its base went without. */
  private readonly without = new Map<string, string[]>();
  /** These two count since the person last did anything. */
  private readonly replays = new Map<string, number>();
  private readonly waits = new Map<string, number>();

  constructor(private readonly parts: { world: World; ledger: Ledger; order: Order }) {}

  took(action: Action, before: readonly Task[], run: Run, reached: Set<string>): void {
    const result = action.type === 'result' ? action.result : null;
    if (result ? ['rebased', 'rewound'].includes(result.kind) : action.type !== 'spent') {
      this.replays.clear();
      this.waits.clear();
    }
    for (const task of run.tasks) {
      const old = before.find(({ key }) => key === task.key) as ActiveTask | undefined;
      const soul = soulOf(task);
      if (result && old?.work?.step.op === action.op && task.work)
        this.told(old, task as ActiveTask, result, run, reached);
      if (result?.kind === 'clashed' && old?.work?.step.op === action.op)
        strictEqual(task.work?.amendments.length ?? 0, old.work.amendments.length, `${soul} loses the person's words`);
      const { step } = task.work ?? {};
      if (this.open.has(soul) && step?.kind !== 'wait' && step?.kind !== 'replay') {
        ok(!result || task.stale, `${soul} gives up its wait by itself`);
        this.open.delete(soul);
      }
      // The person's word takes the task on without what it waited for.
      if (task.work?.standing === 'overridden') this.open.delete(soul);
      if (step && step.op !== old?.work?.step.op) this.stepBegins(old, task as ActiveTask, run);
    }
  }

  private stepBegins(old: Task | undefined, task: ActiveTask, run: Run): void {
    const { step, on } = task.work;
    const { order } = this.parts;
    if (step.kind === 'agent' && step.role === 'implementer') this.replays.delete(soulOf(task));
    if (step.kind !== 'begin' && step.kind !== 'replay') return;
    const was = old?.work?.step;
    const isRepeat = was?.kind === step.kind && JSON.stringify(was.on) === JSON.stringify(step.on);
    if (isRepeat && this.asked.has(was.op)) {
      this.asked.set(step.op, this.asked.get(was.op));
      return;
    }
    const earlier = order.openBefore(task, run);
    const mustHave = (other: Task) =>
      step.kind === 'begin'
        ? order.needs(task, other, run)
        : this.open.get(soulOf(task))?.lacked.includes(soulOf(other));
    const isAlone = run.only || task.extra?.kind === 'fix' || task.work.may_have_landed;
    // Work that it had, and still asked for, has to be committed first.
    const had = earlier.filter((other) => mustHave(other) && on.some(({ key }) => key === other.key));
    const isAfterReport = step.kind === 'replay' && this.open.get(soulOf(task))?.why === 'report';
    ok(isAlone || !isAfterReport || had.length === 0, `${soulOf(task)} gets no more of ${had.map(soulOf)} than it had`);
    this.asked.set(step.op, {
      earlier: earlier.map(soulOf),
      needed: isAlone ? [] : earlier.filter(mustHave).map(soulOf),
    });
    for (const parent of step.kind === 'begin' ? on : step.on) this.judgeParent(task, parent, run);
  }

  private judgeParent(task: Task, { key, tree }: { key: string; tree: string }, run: Run): void {
    const parent = run.tasks.find((one) => one.key === key) as ActiveTask;
    const what = `${soulOf(task)} builds on ${soulOf(parent)}`;
    const { step, question } = parent.work;
    const isSentBack =
      (step.kind === 'agent' && step.role === 'implementer' && step.restart?.kind !== 'visit') ||
      step.kind === 'wait' ||
      ['review', 'fix_limit', 'alert'].includes(question?.kind);
    ok(!isSentBack, `${what}, which has been sent back`);
    const { checked } = this.parts.ledger.of(soulOf(parent)).round;
    const hasPassed = checked.some(
      (check) =>
        String(check.tree) === String(treeOf(tree)) &&
        check.results.every(
          ({ passed, scope, command }) => passed || scope === 'project' || !parent.checks.includes(command),
        ),
    );
    ok(hasPassed, `${what}, whose files have not passed their checks`);
  }

  private told(old: ActiveTask, task: ActiveTask, result: Result, run: Run, reached: Set<string>): void {
    const soul = soulOf(task);
    if (result.kind === 'begun' && task.work.base && task.work.slot) this.gotBase(old, task, run);
    if (result.kind === 'replayed') {
      if (!old.carried) this.gotBase(old, task, run);
      this.replayed(old, task, result, reached);
    }
    if (task.stale || !old.work.slot) return;
    // A commit that an earlier run has merged is in the trunk, which the model leaves out.
    const onBranch = this.parts.world.branchOf(task.delivery).commits.map((commit) => commit.soul);
    const toCome = (other: Task) => (isToBuild(other) ? !run.only : other.commit && onBranch.includes(soulOf(other)));
    const earlier = this.parts.order.before(task, run).filter(toCome);
    if (result.kind === 'checked' && result.obstacles.length === 0 && this.parts.ledger.pace.isFast) {
      const held = this.parts.world.bases.soulsIn(old.work.base as string);
      const wasPutBefore = (other: Task) => isToBuild(other) && !held.includes(soulOf(other));
      const isLacked = (other: Task) => this.without.get(soul)?.includes(soulOf(other)) || wasPutBefore(other);
      const lacked = earlier.filter(isLacked).map(soulOf);
      // Which failures count, under a deferral or after an edit, is judged at the commit.
      const hasFailed = task.last_verify_result === 'failed' && result.checks.some(({ passed }) => !passed);
      if (hasFailed && lacked.length > 0) this.guessed(old, task, 'checks', lacked, reached);
    }
    const report = result.kind === 'agent' && result.status.kind === 'reported' ? result.status.report : null;
    if (report?.needs) this.claimed(old, task, report.needs, earlier, run, reached);
  }

  private claimed(
    old: ActiveTask,
    task: ActiveTask,
    ids: string[],
    earlier: Task[],
    run: Run,
    reached: Set<string>,
  ): void {
    const soul = soulOf(task);
    const bare = ids.map((id) => id.replace(/^T(ask )?/, ''));
    const isNamed = ({ id, address }: Task) => bare.includes(address) || bare.includes(id);
    const landed = this.parts.world.bases.committedIn(old.work.base as string);
    const named = earlier.filter((other) => isNamed(other) && !landed.includes(soulOf(other)));
    const held = this.parts.world.bases.soulsIn(old.work.base as string);
    const lacked = named.filter((other) => isToBuild(other) || !held.includes(soulOf(other))).map(soulOf);
    const isWaiting = ['wait', 'replay'].includes(task.work.step.kind);
    if (lacked.length > 0) this.guessed(old, task, 'report', lacked, reached);
    else if (isWaiting) this.guessed(old, task, 'report', [], reached);
    else {
      strictEqual(task.work.question?.kind, 'blocked', `nobody is asked about what ${soul} needs`);
      reached.add('needs that cannot be met');
    }
    if (!isWaiting) return;
    const counts = run.tasks.filter(isNamed).map((other) => {
      const pair = `${soul} ${soulOf(other)}`;
      this.waits.set(pair, (this.waits.get(pair) ?? 0) + 1);
      return this.waits.get(pair);
    });
    ok(Math.min(...counts) <= MAX_WAITS, `${soul} waits for ${ids} without end`);
    if (lacked.some((other) => held.includes(other))) reached.add('needs what it had');
  }

  private guessed(old: ActiveTask, task: ActiveTask, why: Guess['why'], lacked: string[], reached: Set<string>): void {
    const soul = soulOf(task);
    const { step, question, fix_rounds: fixRounds } = task.work;
    ok(!question, `${soul} lacks ${lacked} by its ${why}, and the person is asked`);
    ok(step.kind === 'wait' || step.kind === 'replay', `${soul} lacks ${lacked} by its ${why}, and does not wait`);
    const edits = this.parts.world.slots.open(old).tree.filter((edit) => authorOf(edit) === soul);
    strictEqual(fixRounds, old.work.fix_rounds, `a wrong guess costs ${soul} a fix round`);
    this.open.set(soul, { why, lacked, edits, fixRounds });
    reached.add(`wrong guess by ${why}`);
  }

  private gotBase(old: ActiveTask, task: ActiveTask, run: Run): void {
    const soul = soulOf(task);
    const held = this.parts.world.bases.soulsIn(task.work.base as string);
    const { earlier = [], needed = [] } = this.asked.get(old.work.step.op) ?? {};
    const onBranch = this.parts.world.branchOf(task.delivery).commits.map((commit) => commit.soul);
    const counts = (other: string) =>
      onBranch.includes(other) || run.tasks.some((one) => soulOf(one) === other && isToBuild(one));
    const without = earlier.filter((other) => !held.includes(other) && counts(other));
    const lacked = needed.filter((other) => without.includes(other));
    ok(lacked.length === 0, `the base of ${soul} lacks ${lacked}, which it needs`);
    const named = run.tasks.filter(({ key }) => task.work.lacks.includes(key)).map(soulOf);
    const unnamed = without.filter((other) => !named.includes(other));
    ok(unnamed.length === 0 || run.only, `the base of ${soul} lacks ${unnamed}, and its brief would not say so`);
    this.without.set(soul, without);
  }

  private replayed(
    old: ActiveTask,
    task: ActiveTask,
    result: Result & { kind: 'replayed' },
    reached: Set<string>,
  ): void {
    const { ledger } = this.parts;
    const soul = soulOf(task);
    const guess = this.open.get(soul);
    const { commits } = this.parts.world.branchOf(task.delivery);
    const isToCome = (other: string) => !commits.some((commit) => commit.soul === other);
    // That replay only took its commit off the branch, or what it waited for was taken back meanwhile.
    if (guess && task.work.step.kind === 'wait' && (old.work.may_have_landed || guess.lacked.some(isToCome))) return;
    this.open.delete(soul);
    if (ledger.pace.isFast && !old.carried && guess?.why !== 'report') {
      const count = (this.replays.get(soul) ?? 0) + 1;
      ok(count <= MAX_REPLAYS, `${soul} is replayed ${count} times for one change`);
      this.replays.set(soul, count);
      if (!guess && old.work.step.on.length > 0) reached.add('replay before its turn');
    }
    // A comment from its deferred gate sends it back in any case.
    if (!guess || task.stale || old.comment !== null) return;
    const { step, question, fix_rounds: fixRounds } = task.work;
    const hasConflicts = result.conflicts.length > 0;
    ok(!question || question.kind === 'budget', `the person is asked after the wait of ${soul}`);
    strictEqual(fixRounds, guess.fixRounds, `a wrong guess costs ${soul} a fix round`);
    strictEqual(step.role ?? step.kind, guess.why === 'report' || hasConflicts ? 'implementer' : 'check');
    const kept = treeOf(task.work.replayed?.tree ?? '[]');
    ok(
      guess.edits.every((edit) => kept.includes(edit)),
      `${soul} has lost work in its wait`,
    );
    if (hasConflicts) reached.add('conflict after a wait');
    if (hasConflicts && guess.why === 'checks') ledger.of(soul).streak.fixes--;
  }
}
