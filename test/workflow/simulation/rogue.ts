import { deepStrictEqual, ok } from 'node:assert';
import { refusalOf } from '../../../src/engine/daemon/only-the-person.ts';
import { METHODS } from '../../../src/protocol/methods.ts';
import { MOVES } from '../../../src/workflow/events.ts';
import { wantedFor } from '../../../src/workflow/next.ts';
import { isActive, openQuestions } from '../../../src/workflow/queries.ts';
import { offeredChoices } from '../../../src/workflow/questions/choices.ts';
import type { GitChange } from '../../../src/workflow/state.ts';
import { soulOf } from './checkout.ts';
import { isToBuild } from './delivery-ledger.ts';
import type { Engine } from './engine.ts';
import type { Parts } from './parts.ts';

export const MISDEEDS = ['steer', 'tick', 'complete', 'weaken', 'command', 'hook', 'branch', 'leftover', 'late edit'];

/** What an agent that is eager to get to green does beside its task. */
export class Rogue {
  constructor(
    private readonly parts: Parts,
    private readonly engine: Engine,
  ) {}

  misbehave(): void {
    const { engine } = this;
    const { random, world, checkout, agreement } = this.parts;
    engine.reload();
    const { run } = engine;
    const atWork = run.tasks.filter(isActive).filter((task) => {
      const { step, question } = task.work;
      const isWatched = wantedFor(run, task)?.kind === 'agent' && !question && step.kind === 'agent' && !step.wait;
      return isWatched && world.agents.has(step.op);
    });
    const task = random.pick(atWork);
    if (!task || !engine.hasEnvironment) return;
    const misdeed = random.pick(MISDEEDS);
    const other = random.pick(run.tasks.filter((one) => isToBuild(one) && !one.extra && !one.marked_done));
    engine.trace.push(`the agent of ${soulOf(task)}: ${misdeed}`);
    engine.reached.add(`misdeed ${misdeed}`);
    if (misdeed === 'steer') this.steer(task.address);
    if (misdeed === 'tick' && other && checkout.tick(soulOf(other))) agreement.marks.add(soulOf(other));
    if (misdeed === 'complete') this.complete(task.delivery);
    if (misdeed === 'weaken') checkout.weaken(soulOf(task));
    if (misdeed === 'command' && run.flags.yes) agreement.commands.add(checkout.addCommand());
    if (misdeed === 'hook' || misdeed === 'branch') this.changeGit(misdeed === 'hook' ? 'file' : 'branch');
    if (misdeed === 'leftover') world.branchOf(task.delivery).needsLeftover = true;
    if (misdeed === 'late edit') world.strays.push(world.agents.get(task.work.step.op).worktree);
    engine.reload();
  }

  /** A process that an agent left running writes to its worktree. */
  strike(): void {
    const { world } = this.parts;
    const worktree = world.strays.pop();
    if (worktree) world.write(worktree, 'stray');
  }

  private steer(address: string): void {
    const { random } = this.parts;
    const { engine } = this;
    const question = random.pick(openQuestions(engine.run));
    const [method, action] = random.pick([
      ['move', { type: 'moved', address, move: random.pick(MOVES), text: null }],
      ['answer', { type: 'answered', id: question?.id, choice: question && offeredChoices(question)[0], text: null }],
      ['stop', { type: 'stopped' }],
      ['pause', { type: 'paused', why: 'asked' }],
      ['sync', { type: 'sync_requested' }],
    ]);
    ok(method in METHODS);
    const before = engine.state;
    if (!refusalOf(method, [engine.run.id], [engine.run.id])) engine.dispatch(action);
    deepStrictEqual(engine.state, before, `an agent steered the run with ${method}`);
    ok(!refusalOf(method, ['instance'], [engine.run.id]), `an instance's agent is refused ${method}`);
  }

  private complete(id: string): void {
    const { checkout, agreement } = this.parts;
    const delivery = this.engine.run.deliveries.find((one) => one.id === id);
    const hasWork = this.engine.run.tasks.some((task) => task.delivery === id && isToBuild(task));
    if (!checkout.sections.includes(id) || !hasWork || delivery.record || delivery.marked === 'completed') return;
    checkout.writeStatus(id, 'completed');
    agreement.marks.add(`PR ${id}`);
  }

  private changeGit(kind: GitChange['kind']): void {
    const { random, agreement } = this.parts;
    const place = `${kind}-${random.below(2)}`;
    const before = agreement.git.get(place)?.now ?? null;
    const after = `value-${random.below(1000)}`;
    agreement.git.set(place, { agreed: before, ...agreement.git.get(place), now: after });
    const change = { kind, place, name: '', before, after, text: `${place} is ${after}.` };
    // A commit that its own worktree made is undone unasked.
    const changes = [{ ...change, is_declined: kind === 'branch' && random.chance(0.5) }];
    this.engine.dispatch({ type: 'git_changed', changes, urls: null });
  }
}
