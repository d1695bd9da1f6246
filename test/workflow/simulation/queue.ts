import { ok } from 'node:assert';
import { isDeepStrictEqual } from 'node:util';
import type { Action, QueueRequest } from '../../../src/workflow/events.ts';
import { type Intent, isBusy } from '../../../src/workflow/next.ts';
import { hasBegun } from '../../../src/workflow/queries.ts';
import { isBuilt, queueWaits } from '../../../src/workflow/queue/order.ts';
import type { Run } from '../../../src/workflow/state.ts';
import { Driver, UNATTENDED } from '../driver.ts';
import { SEED } from '../facts.ts';
import { type DeliveryLedger, isToBuild } from './delivery-ledger.ts';
import type { Random } from './random.ts';

function otherRun(name: string, queue: QueueRequest | null = null): Driver {
  const driver = new Driver([{ title: 'One' }], UNATTENDED);
  return driver.request({ seed: { ...SEED, id: name, name }, queue }).answer('yes');
}

const BELOW = { id: 'below', name: 'below' };
/** The ways in which the checkout's other run can stand. One that is `built` or `gone` is not among the unfinished. */
const AHEAD = {
  working: otherRun('below').run,
  asking: otherRun('below').begin().report('blocked').run,
  stopped: otherRun('below').begin().stop().run,
  built: null,
  gone: null,
};
const BEHIND = otherRun('behind', { stack_on: null }).run;
const ABOVE = otherRun('above', { stack_on: { id: SEED.id, name: SEED.name } }).run;

/** The checkout's queue around the simulated run: another run that may be ahead of it, and plans that wait behind it. */
export class Queue {
  private ahead: keyof typeof AHEAD = 'working';
  /** It has been added, and its turn has yet to come. */
  private isWaiting = false;
  private isStacked = false;
  private lacksBase = false;

  constructor(private readonly parts: { random: Random; deliveries: DeliveryLedger }) {}

  /** What `klique queue add` would ask for, unless the engine would refuse. */
  request(run: Run | null): QueueRequest | null {
    if (run && (isBusy(run) || (run.mode === 'running' && run.confirmed))) return null;
    return { stack_on: !(run && hasBegun(run)) && this.parts.random.chance(0.5) ? BELOW : null };
  }

  stir(isCalm: boolean): void {
    this.ahead = isCalm ? 'built' : this.parts.random.pick(['working', 'asking', 'stopped', 'gone', 'built', 'built']);
  }

  /** What the engine has to tell a queued run, if anything. */
  due(run: Run): Action | null {
    if (run.mode !== 'queued') return null;
    const others = AHEAD[this.ahead] ? [AHEAD[this.ahead]] : [];
    const wait = queueWaits([...others, run], new Map(this.ahead === 'built' ? [[BELOW.id, true]] : [])).get(run.id);
    if (!wait) {
      ok(this.ahead !== 'working', 'its turn comes while another run is at work');
      ok(this.ahead === 'built' || !this.isStacked, `its turn comes, and the plan below is ${this.ahead}`);
      ok(!run.question, 'its turn comes before its own question is answered');
    } else if (!run.question && run.git_changes.length === 0) {
      const hasReason = this.ahead === 'working' || isBusy(run) || (this.isStacked && this.ahead !== 'built');
      ok(hasReason, `it waits for ${wait.why}, and the other run is ${this.ahead}`);
    }
    return wait && isDeepStrictEqual(wait, run.queue?.wait) ? null : { type: 'queue_moved', wait };
  }

  took(action: Action, before: Run | undefined, run: Run, intents: readonly Intent[], reached: Set<string>): void {
    const isRequest = action.type === 'run_requested';
    if (isRequest && action.seed) Object.assign(this, { isWaiting: false, lacksBase: false });
    if (isRequest && action.queue && !this.isWaiting)
      Object.assign(this, { isWaiting: true, isStacked: action.queue.stack_on !== null, lacksBase: !hasBegun(run) });
    if (action.type === 'queue_moved') reached.add(`queue ${action.wait?.why ?? 'lets it start'}`);
    if (action.type === 'queue_moved' && !action.wait) this.isWaiting = false;
    if (action.type === 'result' && action.result.kind === 'based' && before.job?.op === action.op)
      this.lacksBase = false;
    if (!run.queue) {
      const isLeft = !run.tasks.some(isToBuild) || run.only || run.only_pr;
      ok(!this.isWaiting || run.mode === 'stopped' || isLeft, 'it has left the queue with work to do');
      Object.assign(this, { isWaiting: false, lacksBase: false });
    }
    for (const { kind } of intents) {
      // The person's own skip or `done` waits for nothing.
      const isByHand = ['halt', 'discard', 'commit', 'replay'].includes(kind);
      ok(!this.isWaiting || isByHand, `${kind} is under way before its turn`);
      ok(!this.lacksBase || isByHand || kind === 'base', `${kind} is under way before its base is read`);
    }
    this.judgeThoseBehind(run, intents, reached);
  }

  private judgeThoseBehind(run: Run, intents: readonly Intent[], reached: Set<string>): void {
    if (!run.queue) return;
    const isOver = run.mode === 'finished';
    const waitOf = (other: Run) => {
      const later = { ...other, queue: { ...other.queue, place: run.queue.place + 1 } };
      return queueWaits(isOver ? [later] : [run, later], new Map(isOver ? [[run.id, isBuilt(run)]] : [])).get(other.id);
    };
    const isAsking = (key: string | null) => run.tasks.some((task) => task.key === key && task.work?.question);
    const isAtWork = intents.some(({ key }) => !isAsking(key));
    const { isPlanRunning } = this.parts.deliveries;
    if (!waitOf(BEHIND)) {
      ok(!isAtWork || !isPlanRunning, 'the next plan starts while this one is at work');
      ok(!run.queue.is_interrupted, 'the next plan passes one that a reboot has paused');
      if (isAtWork) reached.add('the next plan starts beside a watch');
    } else if (run.mode !== 'queued' && !run.queue.is_interrupted && run.git_changes.length === 0) {
      const isHalting = intents.some(({ kind }) => kind === 'halt');
      ok((isAtWork || isHalting) && isPlanRunning, 'it holds up the next plan, and does nothing for its own');
    }
    if (waitOf(ABOVE)) return;
    const left = run.tasks.filter((task) => isToBuild(task) && task.extra?.kind !== 'fix' && !task.carried);
    ok(left.length === 0 || run.only || run.only_pr, 'a plan is stacked on one that has tasks left');
    reached.add('a plan is stacked on it');
  }
}
