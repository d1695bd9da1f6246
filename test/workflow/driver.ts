import { describeEntry } from '../../src/wording/history.ts';
import { describeQuestion } from '../../src/wording/questions.ts';
import { apply } from '../../src/workflow/apply.ts';
import { deliveryWithId } from '../../src/workflow/delivery/deliveries.ts';
import { freshChecksOf } from '../../src/workflow/delivery/fresh-check-due.ts';
import type {
  Action,
  AgentStatus,
  Move,
  OutlineDelivery,
  Report,
  Result,
  RunRequest,
} from '../../src/workflow/events.ts';
import { next } from '../../src/workflow/next.ts';
import { produce } from '../../src/workflow/produce.ts';
import { findTask, isActive, openQuestions } from '../../src/workflow/queries.ts';
import type { ActiveTask, Flags, Run, Settings, State } from '../../src/workflow/state.ts';
import { checksOf } from '../../src/workflow/task/checks.ts';
import { checkResult, type Draft, deliveriesOf, outline, PLAN, SEED, settingsWith } from './facts.ts';

export const UNATTENDED: Partial<Settings> = { reviews: [], task_gate_mode: 'auto' };

/** Steps one run by hand, from its start question on. A check in a fresh worktree passes by itself. */
export class Driver {
  nowMs = 0;
  readonly history: string[] = [];
  /** The task that results are for, when several are under way. */
  private focus: string | null = null;
  private state: State = { last_question: 0, plans: {} };
  private readonly tasksJson = new Map<string, OutlineDelivery['tracked']>();

  constructor(
    private tasks: Draft[],
    private settings: Partial<Settings> = {},
    flags: Flags = {},
  ) {
    this.send({ type: 'run_requested', seed: SEED, found: [], reading: this.reading(), flags, only: null });
  }

  get run() {
    return this.state.plans[PLAN];
  }

  get question() {
    return openQuestions(this.run).map((open) => ({ ...open, ...describeQuestion(open) }))[0];
  }

  /** The kinds of what should be under way. */
  get doing() {
    return next(this.state).map(({ kind }) => kind);
  }

  task(address: string) {
    return findTask(this.run, address);
  }

  send(action: Action): this {
    const { state, entries } = apply(this.state, { ...action, plan: PLAN, at: new Date(this.nowMs).toISOString() });
    this.state = state;
    this.history.push(...entries.map((entry) => describeEntry(entry).text));
    return this.passFreshCheck();
  }

  edit(tasks: Draft[] | null, settings: Partial<Settings> = {}): this {
    this.tasks = tasks ?? this.tasks;
    this.settings = { ...this.settings, ...settings };
    return this.send({ type: 'plan_read', reading: this.reading() });
  }

  resume(only: string | null = null, tasks = this.tasks): this {
    this.tasks = tasks;
    return this.send({ type: 'run_requested', seed: null, found: [], reading: this.reading(), flags: {}, only });
  }

  /** `klique run` with more than `resume` gives. */
  request(changes: Partial<RunRequest>): this {
    const plain = { seed: null, found: [], reading: this.reading(), flags: {}, only: null };
    return this.send({ type: 'run_requested', ...plain, ...changes });
  }

  /** Sets a section's status in tasks.json. */
  mark(id: string, marked: 'pending' | 'completed'): this {
    this.tasksJson.set(id, { marked, blocked_by: [] });
    return this.edit(null);
  }

  /** Edits the stored run, and lets the workflow go on from there. */
  stored(edit: (run: Run) => void): this {
    this.state = produce(this.state, (draft) => void edit(draft.plans[PLAN]));
    return this.edit(null);
  }

  fix(delivery: string): this {
    return this.send({ type: 'fix_requested', delivery, text: 'Mend this.', from: 'person' });
  }

  pause(): this {
    return this.send({ type: 'paused', why: 'asked' });
  }

  stop(): this {
    return this.send({ type: 'stopped' }).result({ kind: 'halted' });
  }

  answer(choice: string, text: string | null = null): this {
    return this.send({ type: 'answered', id: this.question.id, choice, text });
  }

  move(move: Move, address: string, text: string | null = null): this {
    return this.send({ type: 'moved', address, move, text });
  }

  /** Results go to this task for as long as it has something under way. */
  on(address: string): this {
    this.focus = this.task(address).key;
    return this;
  }

  result(result: Result): this {
    const intents = next(this.state);
    const { op } = intents.find(({ key }) => key === this.focus) ?? intents[0];
    return this.send({ type: 'result', op, result });
  }

  /** Up to the point at which the next task's implementer is at work. */
  begin(base = 'base'): this {
    if (this.question?.kind === 'start') this.answer('yes');
    this.result({ kind: 'begun', base });
    return this.doing.includes('base_check') ? this.result({ kind: 'base_checked', checks: [] }) : this;
  }

  see(standing: AgentStatus): this {
    return this.result({ kind: 'agent', status: standing, held: false, session: null, typed: [] });
  }

  report(status: Report['status']): this {
    return this.see({ kind: 'reported', report: { status, summary: '', issues: [], notes: [], unverified: [] } });
  }

  /** The result that the checks now in force would give. */
  checking(...failing: string[]): Result {
    const checks = checksOf(this.run, this.run.tasks.find(isActive) as ActiveTask);
    return {
      kind: 'checked',
      signs: [],
      snapshot: { tree: 'tree', files: ['a.ts'], file_count: 1 },
      obstacles: [],
      checks: checks.map((check) => checkResult(check, !failing.includes(check.command))),
    };
  }

  check(...failing: string[]): this {
    return this.result(this.checking(...failing));
  }

  /** The next task, through its checks. */
  build(...failing: string[]): this {
    return this.begin()
      .report('complete')
      .check(...failing);
  }

  commit(commit = 'c0ffee0'): this {
    return this.result({ kind: 'committed', commit });
  }

  /** Up to the point at which the next section's first task begins. */
  open(stackedOn: string[] = []): this {
    while (['start', 'branch'].includes(this.question?.kind)) this.answer('yes');
    const found = { tip: null, found: [], merged: [], pushed: null, pr: null };
    return this.result({ kind: 'opened', base: SEED.base, stacked_on: stackedOn, ...found });
  }

  publish(): this {
    return this.result({ kind: 'published', pr: { number: 1, url: null }, verified: [] });
  }

  protected passFreshCheck(): this {
    if (!this.doing.includes('fresh_check')) return this;
    const { op, delivery } = this.run.job;
    const commands = freshChecksOf(this.run, deliveryWithId(this.run, delivery));
    const checks = commands.map((command) => checkResult({ command, scope: 'project' }, true));
    return this.send({ type: 'result', op, result: { kind: 'fresh_checked', checks, outdated: [], lacking: [] } });
  }

  private reading() {
    const tasks = outline(this.tasks);
    const deliveries = deliveriesOf(tasks).map((one) => ({ ...one, tracked: this.tasksJson.get(one.id) ?? null }));
    return { tasks, deliveries, settings: settingsWith(this.settings) };
  }
}
