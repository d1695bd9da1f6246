import { ok } from 'node:assert';
import { type Action, MOVES, type Move } from '../../../src/workflow/events.ts';
import {
  findTask,
  isActive,
  isRunningOrQueued,
  type OpenQuestion,
  openQuestions,
} from '../../../src/workflow/queries.ts';
import { offeredChoices, textTaken } from '../../../src/workflow/questions/choices.ts';
import type { Flags, Task } from '../../../src/workflow/state.ts';
import { isForced } from '../../../src/workflow/task/overrides.ts';
import { SEED } from '../facts.ts';
import { EDITS, soulOf } from './checkout.ts';
import type { Engine } from './engine.ts';
import { BAD_NAME } from './jobs.ts';
import type { Parts } from './parts.ts';

export const DEEDS = ['merge', 'merge', 'merge by hand', 'close', 'rebase', 'close a task'] as const;

/** Does all that a person can, sensible or not, and writes down in the ledger what they have allowed. */
export class Person {
  private lastRemark = 0;

  constructor(
    private readonly parts: Parts,
    private readonly engine: Engine,
  ) {}

  /** A new run, which knows of earlier ones only what their branches hold. */
  start(): void {
    const { checkout, world, uses, random, queue } = this.parts;
    const reading = checkout.read();
    world.forgetRun();
    const found = reading.tasks.flatMap((task) =>
      [...world.branches].flatMap(([id, { commits }]) =>
        commits
          .filter(({ soul }) => soul === soulOf(task))
          .map(({ id: commit, overrides }) => ({
            id,
            address: task.address,
            commit,
            overrides,
            isMerged: id !== (task.section ?? '1'),
          })),
      ),
    );
    const branches = [...world.branches]
      .filter(([id]) => found.some((commit) => commit.id === id && !commit.isMerged))
      .map(([id, { name, tip, pushed }]) => ({
        id,
        branch: name as string,
        tip,
        pushed: pushed?.tip === tip ? tip : null,
      }));
    checkout.removed = [];
    this.engine.forgetOps();
    const { remotes } = checkout;
    this.engine.dispatch({
      type: 'run_requested',
      seed: SEED,
      found,
      branches,
      remotes,
      reading,
      flags: this.flags(),
      only: null,
      queue: uses.queue && random.chance(0.8) ? queue.request(null) : null,
    });
    // The person's word stays with a commit, in its trailers.
    for (const { address, overrides } of found) {
      const task = reading.tasks.find((one) => one.address === address);
      const { round, waived } = this.parts.ledger.of(soulOf(task));
      round.isOverridden ||= overrides.some(isForced);
      for (const override of overrides) if (override.kind === 'waived') waived.add(override.by);
    }
    if (found.length > 0) this.engine.reached.add('found commits');
  }

  resume(isPlain: boolean): void {
    const { random, checkout, uses } = this.parts;
    const { run } = this.engine;
    const queue = !isPlain && uses.queue && random.chance(0.4) ? this.parts.queue.request(run) : null;
    const only =
      !isPlain && random.chance(0.2)
        ? ((random.chance(0.5) && this.pickActive()) || random.pick(run.tasks)).address
        : null;
    const pr = !isPlain && !only && random.chance(0.25) ? random.pick(run.deliveries).id : null;
    const flags = isPlain || random.chance(0.7) ? {} : this.flags();
    const asked = { flags, only, pr, queue, whole: isPlain || random.chance(0.3) };
    const read = { reading: checkout.read(), remotes: checkout.remotes };
    if (!this.engine.dispatch({ type: 'run_requested', seed: null, found: [], ...read, ...asked })) return;
    this.engine.hasEnvironment = true;
    if (only) this.engine.reached.add('one task');
    if (pr) this.engine.reached.add('one section');
  }

  /** To a run that has finished. */
  comeBack(): void {
    const errand = () => this.sendErrand();
    const deed = () => this.handleBranch();
    this.parts.random.pick([errand, errand, deed, deed, () => this.start(), () => this.resume(false)])();
  }

  findsNothingToDo(): boolean {
    const hadEnded = this.engine.run.mode === 'finished';
    this.resume(true);
    return hadEnded && this.engine.run.mode === 'finished';
  }

  /** `klique sync`, `fix` or `watch`, in whatever mode the run is. */
  sendErrand(): void {
    const { random } = this.parts;
    const { engine } = this;
    // A run is seldom paused or stopped between two tasks by chance, and only then does it take an errand.
    if (engine.run.mode === 'running' && !engine.run.tasks.some(isActive) && random.chance(0.5))
      engine.dispatch(random.pick([{ type: 'paused', why: 'asked' }, { type: 'stopped' }]));
    const { mode, deliveries } = engine.run;
    const fix = { type: 'fix_requested', delivery: random.pick(deliveries).id } as const;
    const action = random.pick<Action>([
      ...(this.parts.uses.watch ? [true, false, false].map((yes) => ({ type: 'watch_requested', yes }) as const) : []),
      { type: 'sync_requested' },
      { ...fix, from: 'person', text: 'Mend this.' },
      { ...fix, from: 'forge', text: `remark-${++this.lastRemark}` },
    ]);
    if (!engine.dispatch(action)) return;
    engine.hasEnvironment = true;
    engine.reached.add(`${action.type} while ${mode}`);
    engine.reload();
  }

  /** What the person, or anyone else, does to a branch or its pull request without klique. */
  handleBranch(): void {
    const { random, world } = this.parts;
    const { run, trace, reached } = this.engine;
    const { id } = random.pick(run.deliveries);
    const branch = world.branchOf(id);
    const { pr, pushed } = branch;
    const isIdle = !run.tasks.some((task) => task.work && task.delivery === id);
    // Tasks in slots leave the branch free, except while a commit lands or comes off.
    const isFree = run.tasks.every(
      (task) =>
        task.delivery !== id ||
        !task.work ||
        (task.work.slot && !branch.commits.some(({ soul }) => soul === soulOf(task))),
    );
    const deed = random.pick(DEEDS);
    if (deed === 'merge' && pr?.state === 'open' && pushed) {
      pr.state = 'merged';
    } else if (deed === 'merge by hand' && isIdle && !pushed) {
      branch.mergedCount = branch.commits.length;
    } else if (deed === 'close' && pr && pr.state !== 'merged') {
      pr.state = pr.state === 'open' ? 'closed' : 'open';
    } else if (deed === 'rebase' && isFree) {
      branch.rewrite();
    } else if (deed === 'close a task') {
      branch.closed.add(soulOf(random.pick(run.tasks.filter(({ extra }) => !extra))));
    } else {
      return;
    }
    trace.push(`${deed}: PR ${id}`);
    reached.add(`deed ${deed}`);
  }

  /** Gives the run what it waits for. `isHelpful` picks the first choice, which always lets the work go on. */
  attend(isHelpful: boolean): void {
    const { random } = this.parts;
    this.engine.reload();
    const questions = openQuestions(this.engine.run);
    if (this.engine.run.queue?.is_interrupted && random.chance(0.5)) {
      // They resume another plan of the queue.
      this.engine.hasEnvironment = true;
      this.engine.dispatch({ type: 'queue_resumed' });
      this.engine.reached.add('resumed with the queue');
      return;
    }
    if (questions.length === 0 || (!isRunningOrQueued(this.engine.run) && (isHelpful || random.chance(0.5)))) {
      this.resume(isHelpful);
      return;
    }
    const question = random.pick(questions);
    const choices = offeredChoices(question);
    this.engine.reached.add(`question ${question.kind}`);
    // They tidy its commit messages before they hand the branch on.
    if (question.kind === 'finish' && !isHelpful && random.chance(0.3))
      this.parts.world.branches.get(question.delivery)?.rewrite();
    if (question.kind === 'attention') this.type(false, question.task);
    else if (!isHelpful && question.task?.work?.step.kind === 'gate' && random.chance(0.4)) this.visit();
    else if (!isHelpful && question.task?.approval && random.chance(0.4) && question.kind === 'task_gate')
      this.answer(question, 'comment');
    else if (question.kind === 'changed') this.answer(question, random.pick(choices));
    // Few runs are built while things still go wrong, so most of those have to meet a merge.
    else if (question.kind === 'finish')
      this.answer(question, random.pick([...choices, ...Array(isHelpful ? 1 : 6).fill('merge')]));
    else this.answer(question, isHelpful || random.chance(0.3) ? choices[0] : random.pick(choices));
  }

  meddle(): void {
    const { random, world, checkout } = this.parts;
    const { engine } = this;
    const editOneOf = (kinds: readonly (typeof EDITS)[number][]) => () => {
      if (checkout.isUnread) return;
      const kind = random.pick(kinds);
      engine.trace.push(`edit: ${kind}`);
      engine.reached.add(`edit ${kind}`);
      checkout.edit(kind);
      if (random.chance(0.7)) engine.reload();
    };
    const edit = editOneOf(EDITS);
    const touch = () => {
      const worktrees = [...[...world.branches.values()].filter(({ name }) => name), ...world.slots.all];
      if (worktrees.length === 0) return;
      engine.trace.push('the person edits a worktree');
      world.write(random.pick(worktrees), 'person');
    };
    const move = () => this.move();
    random.pick([
      edit,
      edit,
      edit,
      edit,
      move,
      move,
      move,
      editOneOf(['completed', 'blockedBy', 'config', 'add']),
      editOneOf(['completed', 'blockedBy', 'config', 'add']),
      touch,
      ...(this.parts.isFast ? [editOneOf(['fast', 'add', 'dependencies'])] : []),
      () => this.sendErrand(),
      () => this.sendErrand(),
      () => this.handleBranch(),
      () => this.handleBranch(),
      () => this.type(true),
      () => this.visit(),
      () => this.misanswer(),
      () => this.attend(false),
      () => this.resume(false),
      () => engine.dispatch({ type: 'paused', why: 'asked' }),
      () => this.mayStop(() => engine.dispatch({ type: 'stopped' })),
    ])();
  }

  private answer(question: OpenQuestion, choice: string): void {
    const { random, ledger } = this.parts;
    const { engine } = this;
    const { id, kind, task } = question;
    const takes = textTaken(question, choice);
    const named = random.pick(engine.run.tasks).address;
    const name = random.chance(0.3) ? BAD_NAME : `mine-${question.delivery}`;
    const isDeferred = task?.approval?.id === id;
    const comment = isDeferred ? `comment-${++this.lastRemark}` : null;
    const words = { defer: named, name, comment }[choice] ?? 'Do it this way.';
    const text = takes === 'required' || (takes && random.chance(0.5)) ? words : null;
    const until = choice === 'defer' && text ? soulOf(findTask(engine.run, text)) : null;
    const isTaken = this.mayStop(() => engine.dispatch({ type: 'answered', id, choice, text }));
    ok(isTaken || until, `the offered choice ${choice} was refused`);
    if (!isTaken) return;
    engine.reached.add(`choice ${kind} ${choice}`);
    // What is said with a permission goes to the agent alone.
    if (!task || kind === 'permission') return;
    if (choice === 'defer') ledger.deferrals.set(task.delivery, until);
    if (choice === 'auto') {
      ledger.hasSaidAuto = true;
      delete ledger.flags.gate;
      ledger.followSettings();
      ledger.unapproved.clear();
    }
    if (isDeferred) {
      const { round, finished } = ledger.of(soulOf(task));
      engine.reached.add(`deferred ${choice}`);
      ledger.steppedIn(soulOf(task));
      round.hasYes = choice !== 'comment';
      if (round.hasYes) ledger.unapproved.delete(soulOf(task));
      else ledger.comments.set(text, soulOf(task));
      if (!round.hasYes) finished.clear();
      return;
    }
    const passes = (kind === 'task_gate' && choice !== 'comment') || (kind === 'review' && choice === 'skip');
    const meaning = { done: 'done', accept: kind === 'alert' ? undefined : 'done', comment: 'back', retry: 'retry' }[
      choice
    ];
    this.record(task, passes ? 'advance' : meaning, text);
    // The task goes back to its implementer, which ends the person's word for it.
    if (kind === 'alert' && choice === 'retry') ledger.of(soulOf(task)).round.isOverridden = false;
  }

  private visit(): void {
    const { ledger, random } = this.parts;
    this.engine.reload();
    const task = this.pickActive();
    if (!task || !this.engine.dispatch({ type: 'visited', address: task.address })) return;
    ledger.of(soulOf(task)).visited = task.work;
    ledger.steppedIn(soulOf(task));
    // A visit is soon over, so a move would seldom fall into it by chance.
    if (random.chance(0.1)) this.move(task, 'advance');
  }

  private misanswer(): void {
    const [question] = openQuestions(this.engine.run);
    const open = question?.id ?? 'q0';
    const wrong = this.parts.random.pick([
      { id: `q${this.engine.state.last_question + 1}`, choice: 'yes', text: null },
      { id: open, choice: 'maybe', text: null },
      { id: open, choice: 'attach', text: null },
      { id: open, choice: 'comment', text: ' ' },
      { id: open, choice: 'yes', text: 'Words that would be lost.' },
    ]);
    ok(!this.engine.dispatch({ type: 'answered', ...wrong }), 'an invalid answer was taken');
  }

  private move(chosen?: Task, how?: Move): void {
    const { random } = this.parts;
    const { engine } = this;
    engine.reload();
    const { address } = chosen ?? ((random.chance(0.7) && this.pickActive()) || random.pick(engine.run.tasks));
    const task = findTask(engine.run, address);
    const move = how ?? random.pick(MOVES);
    const text = random.chance(0.15) ? 'A note.' : null;
    if (!engine.dispatch({ type: 'moved', address, move, text })) return;
    engine.reached.add(`move ${move}`);
    this.record(task, move, text);
  }

  /** What a move, or an answer that amounts to one, allows for the task as the person saw it. */
  private record(task: Task, move: string | undefined, text: string | null): void {
    const { ledger } = this.parts;
    const account = ledger.of(soulOf(task));
    ledger.steppedIn(soulOf(task));
    // Any move but a bare retry ends a visit, and what had been reviewed before it is reviewed again.
    if (account.visited && move && (move !== 'retry' || text)) {
      this.engine.reached.add(`${move} during a visit`);
      account.visited = null;
      account.finished.clear();
    }
    const agent = task.work && this.parts.world.agents.get(task.work.step.op);
    if (agent && move) agent.isDismissed = true;
    if (!task.work) account.finished.clear();
    if (!task.work && move !== 'done') Object.assign(account, { carried: [], waived: new Set() });
    if (move === 'done' || !task.work) ledger.dropComments(soulOf(task));
    if (move === 'done') ledger.unapproved.delete(soulOf(task));
    account.hasWords ||= text !== null;
    if (move === 'back' && task.work?.step.kind !== 'discard') account.hasFindings = true;
    else if (move === 'done' || move === 'advance') account.hasFindings = false;
    if (move === 'done') account.round.isOverridden = true;
    else if (move === 'back' || !task.work) account.round.isOverridden = false;
    if (move === 'back' || move === 'retry') account.finished.clear();
    if (move !== 'advance' || !task.work) return;
    const { step, question, feedback } = task.work;
    if (step.kind === 'agent' && step.role === 'implementer') ledger.dropComments(soulOf(task));
    if (question?.kind === 'task_gate') account.round.hasYes = true;
    else if (step.kind === 'agent' && step.role !== 'implementer') account.waived.add(step.role);
    else if (step.kind === 'gate' && feedback?.kind === 'review')
      for (const role of account.refusers) account.waived.add(role);
  }

  /** An agent that a stop ends is started again through no fault of the workflow. */
  private mayStop(act: () => boolean): boolean {
    const isTaken = act();
    if (isTaken && this.engine.run.mode === 'stopped') {
      for (const task of this.engine.run.tasks) this.parts.ledger.steppedIn(soulOf(task));
    }
    return isTaken;
  }

  private type(hasWords: boolean, task: Task | undefined = this.pickActive()): void {
    const { world, ledger } = this.parts;
    const agent = task && world.agents.get(task.work.step.op);
    const hasReviewed = agent?.role !== 'implementer' && ['reported', 'tampered'].includes(agent?.standing.kind ?? '');
    if (!agent || ['lost', 'left'].includes(agent.standing.kind) || hasReviewed || this.engine.run.mode === 'stopped') {
      if (!hasWords) this.resume(true);
      return;
    }
    this.engine.trace.push('the person types');
    Object.assign(agent, { standing: { kind: 'working' }, held: hasWords, hasReported: false });
    if (hasWords) agent.typed.push('Try the other way.');
    this.engine.reached.add('typing');
    ledger.steppedIn(agent.soul);
  }

  private pickActive(): Task | undefined {
    return this.parts.random.pick(this.engine.run.tasks.filter(isActive));
  }

  private flags(): Flags {
    const { random, uses } = this.parts;
    return {
      ...(uses.watch && random.chance(0.7) && { watch: random.chance(0.9), open_pr: true }),
      ...(uses.sandbox && random.chance(0.3) && { sandbox: random.chance(0.7) }),
      ...(random.chance(0.2) && { yes: true }),
      ...(random.chance(0.15) && { open_pr: true }),
      ...(random.chance(0.15) && { after_pr: random.pick(['ask', 'stop', 'continue'] as const) }),
      ...(random.chance(0.25) && { gate: random.pick(['gated', 'auto', 'deferred'] as const) }),
      ...(random.chance(0.15) && { parallel: random.pick([1, 2, 3]) }),
      ...(random.chance(this.parts.isFast ? 0.4 : 0.08) && { fast: random.chance(0.75) }),
      ...(random.chance(0.15) && { look_ahead: random.pick([0, 1, 2]) }),
    };
  }
}
