import { ok } from 'node:assert';
import type { Point } from '../../../src/workflow/events.ts';
import type { Delivery } from '../../../src/workflow/state.ts';
import { dueReplies } from '../../../src/workflow/watch/replies.ts';
import { isPolling, unmergedPullRequests } from '../../../src/workflow/watch/watching.ts';
import type { Engine } from './engine.ts';
import type { Parts } from './parts.ts';

/** What happens on the pull requests, and the engine's looks at them. */
export class Forge {
  private lastId = 0;

  constructor(
    private readonly parts: Parts,
    private readonly engine: Engine,
  ) {}

  get isPolled(): boolean {
    return this.engine.hasEnvironment && isPolling(this.engine.run);
  }

  /** CI fails, somebody writes or resolves, the base moves, or the forge is out of reach. */
  stir(): void {
    const { random, world } = this.parts;
    const delivery = random.pick(unmergedPullRequests(this.engine.run));
    const branch = delivery && world.branchOf(delivery.id);
    if (branch?.pr?.state !== 'open') return;
    const what = random.pick([
      'ci',
      'ci',
      'person',
      'bot',
      'bot',
      'outsider',
      'resolve',
      'conflict',
      'trouble',
    ] as const);
    this.engine.trace.push(`on PR ${delivery.id}: ${what}`);
    const id = ++this.lastId;
    if (what === 'ci') branch.red.set(branch.pushed?.tip, random.chance(0.25));
    else if (what === 'resolve') branch.comments.shift();
    else if (what === 'conflict') branch.hasConflict = true;
    else if (what === 'trouble' && this.isPolled) this.engine.dispatch({ type: 'forge_troubled', problem: 'Down.' });
    else if (what !== 'trouble') {
      // The ledger lets no agent read a "remark" that the person has not passed on.
      const text = what === 'outsider' ? `remark-${1000 + id}` : `said by a ${what}`;
      branch.comments.push({ keys: [`message ${id}`], text, from: what, conversation: `${id}`, failsOnBase: false });
    }
  }

  /** One round of the poller. */
  look(): void {
    for (const { id } of unmergedPullRequests(this.engine.run)) if (this.isPolled) this.lookAt(id);
    if (this.isPolled && this.engine.run.watch.trouble) this.engine.dispatch({ type: 'forge_troubled', problem: null });
  }

  /** For a watch with nothing to do. Unless a look finds something, all must have been dealt with, and one is merged. */
  settle(): void {
    const before = this.engine.run;
    this.look();
    if (before.last_entry !== this.engine.run.last_entry || this.engine.hasWork) return;
    const deliveries = unmergedPullRequests(this.engine.run);
    const open = deliveries.filter(({ id }) => this.parts.world.branchOf(id).pr.state === 'open');
    ok(open.length === deliveries.length, 'the watch does nothing about a merge');
    for (const delivery of open) this.parts.watch.judgeSettled(delivery, this.engine.run);
    this.engine.trace.push(`merge: PR ${open[0].id}`);
    this.parts.world.branchOf(open[0].id).pr.state = 'merged';
    this.look();
  }

  private lookAt(id: string): void {
    const { engine } = this;
    const { world, watch, random } = this.parts;
    const now = () => engine.run.deliveries.find((one) => one.id === id) as Delivery;
    const branch = world.branchOf(id);
    for (const reply of dueReplies(engine.run, now())) {
      watch.replying(reply, branch);
      // The forge may have taken a reply that the workflow never hears of.
      if (!world.isCalm && random.chance(0.1)) return;
      engine.dispatch({ type: 'replied', delivery: id, task: reply.task, conversation: reply.conversation });
    }
    const head = branch.pushed?.tip ?? null;
    const failure = { keys: [`ci ${head} test`], text: 'test failed.', from: 'ci', conversation: null } as const;
    const failures = branch.red.has(head) && !world.isCalm ? [{ ...failure, failsOnBase: branch.red.get(head) }] : [];
    const ci = failures.length > 0 ? 'failed' : 'passed';
    const status = { state: branch.pr.state, head, ci, review: null, has_conflict: branch.hasConflict } as const;
    engine.dispatch({ type: 'pr_seen', delivery: id, status, points: [...failures, ...branch.comments] as Point[] });
  }
}
