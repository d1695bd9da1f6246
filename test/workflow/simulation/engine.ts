import { deepStrictEqual, ok, strictEqual } from 'node:assert';
import { KliqueError } from '../../../src/errors.ts';
import { describeEntry } from '../../../src/wording/history.ts';
import { apply } from '../../../src/workflow/apply.ts';
import type { Action, Result } from '../../../src/workflow/events.ts';
import { type Intent, next } from '../../../src/workflow/next.ts';
import { findTask, openQuestions, visitOf } from '../../../src/workflow/queries.ts';
import { type ActiveTask, type Entry, type Run, runSchema, type State } from '../../../src/workflow/state.ts';
import { PLAN } from '../facts.ts';
import { isOver } from './agreement-ledger.ts';
import { soulOf } from './checkout.ts';
import { checkBranches, checkIdentityAndStages, checkNotStuck } from './invariants.ts';
import { checkOneRound, isRefusal, verdictsIn } from './paired-reviews.ts';
import type { Parts } from './parts.ts';

interface Job {
  intent: Intent;
  /** It has had its effect on the world, and the workflow has not heard of it. */
  untold: Result | null;
  told: Result | null;
}

/** The engine's loop, with a gap between an op's effect and its result in which anything can happen. */
export class Engine {
  state: State = { last_question: 0, plans: {} };
  hasEnvironment = true;
  /** The features that have had an effect on this run. */
  readonly features = new Set<string>();
  readonly trace: unknown[] = [];
  private jobs: Job[] = [];
  /** What each question's id has stood for. */
  private readonly asked = new Map<string, string>();
  private readonly past: { op: number; result: Result }[] = [];

  constructor(
    private readonly parts: Parts,
    readonly reached: Set<string>,
  ) {}

  get run(): Run {
    return this.state.plans[PLAN];
  }

  get hasWork(): boolean {
    return this.hasEnvironment && this.jobs.some((job) => this.canGoOn(job));
  }

  /** Returns false if the action is refused. */
  dispatch(action: Action): boolean {
    const { ledger, checkout, world, deliveries, agreement, alerts, watch, sandbox, queue } = this.parts;
    const before = this.run;
    // Only a state that has just been loaded is not frozen.
    const stored = Object.isFrozen(this.state) ? null : JSON.stringify(this.state);
    this.trace.push(action);
    let applied: ReturnType<typeof apply>;
    try {
      applied = apply(this.state, { ...action, plan: PLAN, at: new Date(this.parts.world.nowMs).toISOString() });
    } catch (error) {
      if (!(error instanceof KliqueError) || action.type === 'result' || action.type === 'plan_read') throw error;
      if (stored) strictEqual(JSON.stringify(this.state), stored, 'a refused event changed the state');
      this.trace.push(`refused: ${error.message}`);
      this.reached.add(`refused ${action.type}`);
      return false;
    }
    this.state = applied.state;
    const entries = applied.entries.map(describeEntry);
    const isNew = action.type === 'run_requested' && action.seed;
    if (isNew) ledger.forgetRun();
    if (action.type === 'run_requested') {
      ledger.flags = { ...(isNew ? {} : ledger.flags), ...action.flags };
      ledger.hasSaidAuto &&= !isNew;
    }
    const answered = action.type === 'answered' ? openQuestions(before).find(({ id }) => id === action.id) : undefined;
    const inForce = agreement.took(action, answered, before, this.run);
    if (inForce) ledger.read(inForce);
    ledger.isQueued = this.run.queue !== null;
    const wasBound =
      !isNew && (before.confirmed || !deliveries.isPlanRunning) && !(action.type === 'run_requested' && isOver(before));
    sandbox.took(action, answered, this.run, wasBound);
    watch.took(action, answered, before, this.run, this.reached);
    if ('reading' in action) checkout.isUnread = false;
    // With --yes the person has asked to be told and not asked, but not of what an agent has put there.
    for (const { event, text } of entries)
      if (event === 'run' && (ledger.flags.yes || ledger.watchSaysYes))
        ledger.show(text.replace(/cmd-\d+/g, (name) => (agreement.commands.has(name) ? '' : name)));
    const fixes = this.run.tasks.filter(
      ({ extra, key }) => extra?.kind === 'fix' && !before.tasks.some((old) => old.key === key),
    );
    for (const { key } of fixes) ledger.fixes.add(key);
    deliveries.seeJob(this.run);
    deliveries.took(action, answered, before, this.run, entries);
    ledger.isErrandAlone = !deliveries.isPlanRunning;
    ledger.followSettings();
    alerts.took(action, answered, before, this.run, applied.entries);
    if (applied.entries.some((entry) => entry.kind === 'alerted' && entry.goes_back))
      this.reached.add('alert goes back');
    if (this.run.errand?.status !== 'under_way') ledger.fixes.clear();

    // The person's own move ends a task's agent, even one that they are typing to.
    const moved =
      action.type === 'moved'
        ? findTask(before, action.address)
        : action.type === 'answered' && action.choice === 'done'
          ? answered?.task
          : null;
    const dismissed = moved?.work && world.agents.get(moved.work.step.op);
    if (dismissed) dismissed.isDismissed = true;

    const intents = next(this.state);
    this.judgeStarts(isNew ? [] : before.tasks, intents);
    queue.took(action, before, this.run, intents, this.reached);
    this.noteFeatures(action, applied.entries, intents);
    this.parts.pace.judge(isNew ? [] : before.tasks, this.run, intents, this.reached);
    this.parts.places.judge(action, isNew ? [] : before.tasks, this.run, intents, this.reached);
    this.parts.guesses.took(action, isNew ? [] : before.tasks, this.run, this.reached);
    for (const { task: _, delivery: __, ...question } of openQuestions(this.run)) {
      const content = JSON.stringify(question);
      strictEqual(this.asked.get(question.id) ?? content, content, `${question.id} stands for two questions`);
      this.asked.set(question.id, content);
    }
    deliveries.judgeQuestions(openQuestions(this.run), this.run);
    const wasDiscarded = action.type === 'result' && action.result.kind === 'discarded';
    checkIdentityAndStages(isNew ? this.run : before, this.run, ledger, wasDiscarded);
    checkBranches(this.run, world);
    checkNotStuck(this.run, intents, ledger.pace.isFast);
    for (const { intent, untold } of this.jobs) {
      if (untold && !intents.some(({ op }) => op === intent.op)) this.past.push({ op: intent.op, result: untold });
    }
    this.jobs = intents.map((intent) => this.jobs.find((job) => job.intent.op === intent.op) ?? newJob(intent));
    this.putBack();
    this.moveQueue();
    return true;
  }

  moveQueue(): void {
    const action = this.hasEnvironment && this.parts.queue.due(this.run);
    if (action) this.dispatch(action);
  }

  private noteFeatures(action: Action, entries: readonly Entry[], intents: readonly Intent[]): void {
    const { ledger, sandbox } = this.parts;
    const hasAgent = intents.some(({ kind }) => kind === 'agent');
    const has = (wanted: string) => entries.some(({ kind }) => kind === wanted);
    if (hasAgent && ledger.pace.isFast) this.features.add('fast');
    if (hasAgent && sandbox.isOn) this.features.add('sandbox');
    if (has('alerted')) this.features.add('alerts');
    if (has('turn_came')) this.features.add('queue');
    if (action.type === 'pr_seen' && intents.length > 0) this.features.add('watch');
    for (const kind of ['stack_conflict', 'unchanged', 'replied', 'watch_over']) if (has(kind)) this.reached.add(kind);
  }

  /** What the person has said no to. */
  private putBack(): void {
    const declined = this.run.git_changes.filter((change) => change.is_declined);
    for (const { place, before } of declined) this.parts.agreement.git.get(place).now = before;
    const changes = declined.map((change) => ({ ...change, after: change.before }));
    if (changes.length > 0) this.dispatch({ type: 'git_changed', changes, urls: null });
  }

  /** A new run numbers its ops from the start. */
  forgetOps(): void {
    this.past.length = 0;
  }

  reload(): void {
    const { checkout } = this.parts;
    if (checkout.isUnread && this.hasEnvironment && this.run.mode !== 'finished') {
      this.dispatch({ type: 'plan_read', reading: checkout.read() });
    }
  }

  /** Takes one op a step further: it has its effect, or it tells its result. */
  work(): void {
    const job = this.parts.random.pick(this.jobs.filter((candidate) => this.canGoOn(candidate)));
    const { run } = this;
    const { key, kind, op } = job.intent;
    if (!job.untold && !['agent', 'halt', 'discard'].includes(kind)) this.parts.agreement.usesGit(`${kind} runs`);
    if (job.untold) {
      // The engine reads the plan and then tells the result, even one that the new reading makes unwanted.
      const result = job.untold;
      job.untold = null;
      this.reload();
      this.tell(job, result);
    } else if (key === null && run.job) {
      this.trace.push(`${kind} of PR ${run.job.delivery} runs as op ${op}`);
      job.untold = this.parts.jobs.perform(run.job, run);
    } else {
      const task = run.tasks.find((one) => one.key === key) as ActiveTask;
      this.trace.push(`${kind} of ${soulOf(task)} runs as op ${op}`);
      job.untold = this.parts.world.perform(job.intent, run, task);
    }
  }

  /** The result of an op that has been given up, or one that was told before, comes now. */
  echo(): void {
    if (this.past.length === 0) return;
    this.moveQueue();
    const { op, result } = this.parts.random.pick(this.past.slice(-6));
    if (this.run.job?.op === op || this.run.tasks.some(({ work }) => work?.step.op === op || work?.halt === op)) return;
    const before = this.state;
    this.dispatch({ type: 'result', op, result });
    deepStrictEqual(this.state, before, 'a late result changed the state');
    this.reached.add('late result');
  }

  crash(losesEnvironment: boolean): void {
    this.trace.push('crash');
    for (const { intent, untold } of this.jobs) this.reached.add(`crash ${untold ? 'after' : 'before'} ${intent.kind}`);
    const { plans, ...rest } = JSON.parse(JSON.stringify(this.state));
    const restored = { ...rest, plans: { [PLAN]: runSchema.parse(plans[PLAN]) } };
    deepStrictEqual(restored, this.state, 'the state does not survive being stored');
    this.state = restored;
    this.jobs = next(restored).map(newJob);
    if (!losesEnvironment) return;
    this.hasEnvironment = false;
    this.parts.world.loseAgents();
    const { mode, finishing } = this.run;
    if (mode === 'running' || mode === 'queued' || finishing.length > 0)
      this.dispatch({ type: 'paused', why: 'environment_lost' });
    ok(mode !== 'stopped' || this.run.mode === 'stopped', 'a reboot undid a stop');
    this.reached.add('lost environment');
  }

  private judgeStarts(before: Run['tasks'], intents: readonly Intent[]): void {
    const { run } = this;
    const { deliveries } = this.parts;
    for (const task of run.tasks.filter(({ work }) => work)) {
      if (before.some(({ key, work }) => key === task.key && work)) continue;
      deliveries.taskStarts(task, run);
      if (task.extra) this.reached.add(`task ${task.extra.kind}`);
      if (task.extra?.assignment?.slow?.length) this.reached.add('task for slow checks');
    }
    const isRunning = (op: number) => this.jobs.some(({ intent }) => intent.op === op);
    if (run.job && intents.some(({ key, op }) => key === null && !isRunning(op))) deliveries.jobStarts(run.job, run);
  }

  private tell(job: Job, result: Result): void {
    const { ledger, world, random, deliveries } = this.parts;
    const { op } = job.intent;
    const task = this.run.tasks.find(({ work }) => work?.step.op === op || work?.halt === op) as ActiveTask | undefined;
    Object.assign(job, { untold: null, told: result });
    this.reached.add(`result ${result.kind}`);
    if (result.kind === 'replayed')
      this.reached.add(`replay ${result.conflicts.length > 0 ? 'conflict' : result.outcome}`);
    if (result.kind === 'rewound') this.reached.add(result.keys ? 'rewind' : 'rewind refused');
    if (result.kind === 'failed') this.reached.add(`failed ${job.intent.kind}`);
    if (!task) {
      this.past.push({ op, result });
      this.dispatch({ type: 'result', op, result });
      return;
    }
    const soul = soulOf(task);
    const agent = world.agents.get(op);
    const verdicts = result.kind === 'agent' && agent ? verdictsIn(result, agent.role, agent.second?.role) : [];
    if (result.kind === 'agent' && agent) {
      const { status: standing } = result;
      if (agent.second && standing.kind === 'tampered') this.reached.add('a change under two reviewers');
      if (agent.second && verdicts.length > 0)
        this.reached.add(`${verdicts.filter(isRefusal).length} of ${verdicts.length} refuse`);
      this.reached.add(`standing ${standing.kind}`);
      if (standing.kind === 'limited') ledger.waited(soul);
      if (standing.kind === 'reported')
        this.dispatch({ type: 'spent', key: task.key, op, program: 'agent', usd: null, tokens: 1, ms: 0 });
      if (standing.kind !== 'reported' && agent.role === 'implementer' && !agent.isVisit)
        ledger.of(soul).finished.clear();
      if (standing.kind === 'reported') {
        this.reached.add(`report ${standing.report.status}`);
        if (['blocked', 'failed'].includes(standing.report.status)) ledger.of(soul).finished.clear();
        if (!agent.hasReported)
          for (const { role, report } of verdicts) ledger.reported(soul, role, agent.change, report.status);
        if (agent.role !== 'implementer') ledger.of(soul).refusers = verdicts.filter(isRefusal).map(({ role }) => role);
        // It went by a text that has changed since.
        if (task.work.has_new_text && agent.role === 'implementer') {
          ledger.of(soul).finished.clear();
          ledger.steppedIn(soul);
        }
        agent.hasReported = true;
      }
    }
    if (result.kind === 'discarded' && task.extra?.kind === 'final_review') deliveries.finalReviewEnds(task, this.run);
    const { hasWords, round } = ledger.of(soul);
    const isHeld =
      result.kind === 'begun' && !task.carried && ledger.tasks.get(soul)?.hold && !hasWords && !round.isOverridden;
    ledger.told(soul, task.delivery, result, job.intent.kind === 'agent');
    this.past.push({ op, result });
    this.dispatch({ type: 'result', op, result });
    checkOneRound(task, this.run.tasks.find(({ key }) => key === task.key) as ActiveTask, verdicts);
    if (isHeld) ok(!this.run.tasks.find(({ key }) => key === task.key)?.work?.base, `${soul} starts despite its hold`);
    if (result.kind === 'agent' && result.status.kind === 'left') this.checkReturn(task, result.status.changed);
    if (random.chance(0.1)) {
      this.dispatch({ type: 'result', op, result });
      this.reached.add('repeated result');
    }
    if (this.jobs.includes(job) && !this.canGoOn(job)) {
      const { work } = this.run.tasks.find(({ key }) => key === task.key) as ActiveTask;
      ok(work.question, `op ${op} has nothing more to tell, and ${soul} still waits for it`);
    }
  }

  private checkReturn(task: ActiveTask, hasChanged: boolean): void {
    const account = this.parts.ledger.of(soulOf(task));
    const { work } = this.run.tasks.find(({ key }) => key === task.key) as ActiveTask;
    const verdicts = ({ question, standing, passed, reviews }) => ({ question, standing, passed, reviews });
    if (hasChanged || visitOf(task.work)?.is_outdated)
      strictEqual(work.step.kind, 'check', 'what a visit changed is not checked');
    else deepStrictEqual(verdicts(work), verdicts(account.visited), 'a visit that changed nothing left a mark');
    this.reached.add(`visit at ${account.visited?.question.kind}, ${hasChanged ? 'changed' : 'unchanged'}`);
    account.visited = null;
    account.streak.restarts = 0;
  }

  private canGoOn({ intent, untold, told }: Job): boolean {
    if (untold || !told) return true;
    const agent = this.parts.world.agents.get(intent.op);
    if (told.kind !== 'agent' || !agent) return false;
    const { request } = told.status;
    if (request && this.run.tasks.some(({ work }) => work?.step.answer?.request === request.id)) return true;
    return agent.standing !== told.status || agent.held || agent.standing.kind === 'working';
  }
}

function newJob(intent: Intent): Job {
  return { intent, untold: null, told: null };
}
