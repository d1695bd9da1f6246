import { deliveryWithId, tasksOf } from '../../src/workflow/delivery/deliveries.ts';
import type { Point, Result } from '../../src/workflow/events.ts';
import { wantedFor, wantedJob } from '../../src/workflow/next.ts';
import { isActive, openQuestions } from '../../src/workflow/queries.ts';
import type { ActiveTask, Delivery, Flags, Job, PrStatus, Settings } from '../../src/workflow/state.ts';
import { checksOf } from '../../src/workflow/task/checks.ts';
import { Driver, UNATTENDED } from './driver.ts';
import { checkResult, SEED } from './facts.ts';

export const TASKS = ['1', '2', '3'].map((section) => ({ title: `Part ${section}`, section }));

export function said(from: Point['from'], id: string): Point {
  return { keys: [`message ${id}`], text: `${from} says ${id}.`, from, conversation: id, failsOnBase: false };
}

/** Steps a plan of three stacked sections, against a forge that is little more than each pull request's state. */
export class WatchDriver extends Driver {
  readonly states = new Map<string, PrStatus['state']>();
  /** While true, implementers leave the files as they are. */
  changesNothing = false;
  private commits = 0;

  constructor(settings: Partial<Settings> = {}, flags: Flags = {}) {
    super(TASKS, { ...UNATTENDED, push_remote: 'origin', ...settings }, flags);
  }

  get fixes() {
    return this.run.tasks.flatMap(({ extra, delivery }) =>
      extra?.assignment?.kind === 'fix' ? [{ ...extra.assignment, delivery }] : [],
    );
  }

  get doubts() {
    return openQuestions(this.run).flatMap((question) => (question.kind === 'fix' ? [question.doubt] : []));
  }

  /** Such as `sync 1` or `agent F1`. */
  get work(): string[] {
    const job = wantedJob(this.run);
    const tasks = this.run.tasks.filter(isActive).filter((task) => wantedFor(this.run, task));
    return [
      ...tasks.map((task) => `${wantedFor(this.run, task).kind} ${task.address}`),
      ...(job ? [`${job.kind} ${job.delivery}`] : []),
    ];
  }

  pr(id: string): Delivery {
    return deliveryWithId(this.run, id);
  }

  /** A failed check on the commit that was last pushed. */
  red(id: string, check = 'test', failsOnBase = false): Point {
    const keys = [`ci ${this.pr(id).pushed} ${check}`];
    return { keys, text: `${check} failed.`, from: 'ci', conversation: null, failsOnBase };
  }

  look(id: string, points: Point[] = [], changes: Partial<PrStatus> = {}): this {
    const ci = points.some(({ from }) => from === 'ci') ? 'failed' : 'none';
    const state = this.states.get(id) ?? 'open';
    const status = { state, head: this.pr(id).pushed, ci, review: null, has_conflict: false, ...changes } as const;
    return this.send({ type: 'pr_seen', delivery: id, status, points });
  }

  /** Something happens on the forge. No look has seen it yet. */
  set(id: string, state: PrStatus['state']): this {
    this.states.set(id, state);
    return this;
  }

  watch(yes = true): this {
    return this.send({ type: 'watch_requested', yes });
  }

  /** Ends one piece of `work` well. */
  step(index = 0): this {
    const task = this.run.tasks.filter(isActive).filter((one) => wantedFor(this.run, one))[index];
    if (task) return this.send({ type: 'result', op: wantedFor(this.run, task).op, result: this.resultOfStep(task) });
    return this.send({ type: 'result', op: this.run.job.op, result: this.resultOfJob(this.run.job) });
  }

  /** Goes on until this is under way, or nothing is. Returns what was done. */
  workUntil(wanted?: string): string[] {
    const done: string[] = [];
    while (this.work.length > 0 && !this.work.includes(wanted)) {
      if (done.push(this.work[0]) > 300) throw new Error(`The work never ends: ${done.slice(-12)}`);
      this.step();
    }
    if (wanted && this.work.length === 0) throw new Error(`It never came to ${wanted}, only to: ${done}`);
    return done;
  }

  settle(until?: string): this {
    this.workUntil(until);
    return this;
  }

  private resultOfStep(task: ActiveTask): Result {
    const { tip, base } = this.pr(task.delivery);
    const { step } = task.work;
    const head = tip ?? base.commit;
    switch (wantedFor(this.run, task).kind) {
      case 'begin':
        return { kind: 'begun', base: head };
      case 'base_check':
        return { kind: 'base_checked', checks: [] };
      case 'agent': {
        const status = step.kind === 'agent' && step.role === 'implementer' ? 'complete' : 'approved';
        const report = { status, summary: 'Looked into it.', issues: [], notes: [], unverified: [] };
        return { kind: 'agent', status: { kind: 'reported', report }, held: false, session: null, typed: [] } as Result;
      }
      case 'check': {
        const files = this.changesNothing && task.extra ? [] : [`${task.key}.ts`];
        const checks = checksOf(this.run, task).map((check) => checkResult(check, true));
        const snapshot = { tree: `tree ${task.key}`, files, file_count: files.length };
        return { kind: 'checked', signs: [], snapshot, obstacles: [], checks };
      }
      case 'replay':
        return { kind: 'replayed', base: head, from: 'old', tree: 'new', outcome: 'clean', conflicts: [], reviews: [] };
      case 'commit':
        return { kind: 'committed', commit: `c${++this.commits}` };
      case 'discard':
        return { kind: 'discarded' };
      case 'halt':
        return { kind: 'halted' };
    }
  }

  private resultOfJob({ kind, delivery: id }: Job): Result {
    const delivery = this.pr(id);
    const { tip, pushed, pr } = delivery;
    const state = this.states.get(id) ?? 'open';
    if (kind === 'record') return { kind: 'recorded' };
    if (kind === 'open') {
      const merged = [...this.states].flatMap(([other, how]) => (how === 'merged' ? other : []));
      return { kind: 'opened', ...this.footingOf(id, merged), tip: null, found: [], merged, pushed: null, pr: null };
    }
    if (kind === 'rewind') {
      const keys = tasksOf(this.run, delivery).flatMap(({ commit, key }) => (commit ? key : []));
      return { kind: 'rewound', tip: delivery.base.commit, keys };
    }
    if (state === 'merged') return { kind: 'merged', ids: [id] };
    if (kind === 'publish') {
      if (state === 'closed') return { kind: 'failed', problem: 'It was closed.', cure: '' };
      return { kind: 'published', pr: { number: Number(id), url: null }, verified: [] };
    }
    const isClosed = state === 'closed';
    const footing = isClosed ? { base: delivery.base, stacked_on: delivery.stacked_on } : this.footingOf(id);
    const hasMoved = footing.base.commit !== delivery.base.commit || (delivery.follows_base && !isClosed);
    const moved = hasMoved ? `r${++this.commits}` : tip;
    const now = tip === delivery.base.commit ? footing.base.commit : moved;
    return { kind: 'synced', ...footing, tip: now, pushed, pr, placements: [], isBehind: false, isClosed };
  }

  private footingOf(id: string, merged: string[] = []) {
    const parent = this.run.deliveries.findLast((one) => one.id < id && !one.merged && !merged.includes(one.id));
    if (!parent) return { base: SEED.base, stacked_on: [] };
    return { base: { name: parent.branch, commit: parent.tip }, stacked_on: [parent.id] };
  }
}

/** All three pull requests are open, and the watch has had its first look at each. */
export function watching(settings: Partial<Settings> = {}): WatchDriver {
  return new WatchDriver(settings, { yes: true, watch: true }).settle().look('1').look('2').look('3');
}

/** Two pull requests are open, the third section is not built, and the run has finished with no watch. */
export function twoOut(settings: Partial<Settings> = {}): WatchDriver {
  const run = new WatchDriver(settings);
  for (const choice of ['yes', 'yes', 'continue', 'yes', 'close']) run.answer(choice).settle();
  return run;
}
