import { ok, strictEqual } from 'node:assert';
import { describeQuestion } from '../../../src/wording/questions.ts';
import { describeAssignment } from '../../../src/wording/terms.ts';
import type { Action, Result } from '../../../src/workflow/events.ts';
import type { OpenQuestion } from '../../../src/workflow/queries.ts';
import type { Delivery, Job, Run, Settings, Task, WordedEntry } from '../../../src/workflow/state.ts';
import { type Checkout, soulOf } from './checkout.ts';
import type { Ledger } from './ledger.ts';
import type { World } from './world.ts';

const CLOSING_LINE = /^(All tasks complete|\d+ tasks? implemented|Task \S+ is complete|The task is no longer)/;

export function isToBuild({ phase, stale, skipped }: Task): boolean {
  return phase !== 'done' && !stale && !skipped;
}

/** What one run was asked for, allowed and told about its deliveries, and whether what it starts is in keeping. */
export class DeliveryLedger {
  private remote: string | null = null;
  private only: { task: string | null; section: string | null } = { task: null, section: null };
  private hasAgreed = false;
  /** The mode to return to, while the run runs for an errand alone. */
  private errandFrom: Run['mode'] | null = null;
  /** The section after whose pull request the run may not go on unasked. */
  private lastOut: string | null = null;
  private readonly named = new Set<string>();
  private readonly finishes = new Map<string, string>();
  /** Those that this run has delivered, or found delivered. A `completed` on them is nobody else's word. */
  private readonly out = new Set<string>();
  private readonly withPr = new Set<string>();
  private readonly withErrand = new Set<string>();
  private readonly reviewed = new Set<string>();
  private readonly closedTasks = new Set<string>();
  /** Failures in a fresh worktree that the person or the plan had allowed, as `tip command`. */
  private readonly excused = new Set<string>();
  /** The last job, with the config under which it became due. */
  private started: { job: Job; settings: Settings } | null = null;

  constructor(private readonly parts: { checkout: Checkout; world: World; ledger: Ledger }) {}

  get isPlanRunning(): boolean {
    return this.errandFrom === null;
  }

  /** All that tasks.json puts before it, as last read. */
  blockersOf(id: string): string[] {
    const { deliveries } = this.parts.ledger.reading;
    const index = deliveries.findIndex((delivery) => delivery.id === id);
    const before = deliveries.slice(Math.max(0, index - 1), Math.max(0, index)).map((delivery) => delivery.id);
    return (deliveries[index]?.tracked?.blocked_by ?? before).flatMap((other) => [other, ...this.blockersOf(other)]);
  }

  /** Writes down an action that was taken, and judges how it leaves the run. */
  took(
    action: Action,
    answered: OpenQuestion | undefined,
    before: Run,
    after: Run,
    entries: readonly WordedEntry[],
  ): void {
    const choice = action.type === 'answered' ? action.choice : null;
    const isStop = action.type === 'stopped' || choice === 'stop' || (answered?.kind === 'start' && choice === 'no');
    if (action.type === 'run_requested') this.requested(action, before, after);
    if (action.type === 'result') this.told(action.op, action.result, before);
    if (answered && choice) this.answered(answered, choice);
    if (['sync_requested', 'fix_requested', 'watch_requested'].includes(action.type)) {
      if (before.mode !== 'running') this.errandFrom ??= before.mode;
      for (const { id } of after.deliveries) if ((action.delivery ?? id) === id) this.withErrand.add(id);
    }
    if (action.type === 'pr_seen') for (const { id } of after.deliveries) this.withErrand.add(id);
    // A task that is brought back after the end is for the next `klique run`, whatever the last one was limited to.
    if (action.type === 'moved' && before.mode === 'finished' && after.mode === 'paused')
      this.only = { task: null, section: null };
    for (const { text } of entries) {
      const kept = /^There is no remote.* the delivery of PR (\w+)/.exec(text);
      if (kept) this.out.add(kept[1]);
    }
    for (const { id, kept, tip } of action.type === 'result' && action.result.kind === 'synced' ? [] : after.deliveries)
      if (kept && kept !== before?.deliveries.find((one) => one.id === id)?.kept) this.judgeFresh(id, after, tip);
    for (const id of this.withPr) {
      const { pushed, commits } = this.parts.world.branchOf(id);
      const isBuilt = !after.tasks.some((task) => task.delivery === id && isToBuild(task));
      if (isBuilt && pushed?.count === commits.length && !this.isCompletedElsewhere(id)) this.out.add(id);
    }
    if (this.isUnattended) for (const { id, named } of after.deliveries) if (named) this.named.add(id);
    this.hasAgreed ||= this.parts.ledger.flags.yes === true;
    if (this.afterPr === 'continue') this.lastOut = null;

    if (isStop) {
      const hadFinished = this.errandFrom === 'finished';
      const isOver =
        hadFinished && !after.tasks.some(({ work }) => work) && !after.deliveries.some((one) => one.replaying);
      strictEqual(after.mode, isOver ? 'finished' : 'stopped', 'a stop left the run in the wrong mode');
      if (hadFinished) Object.assign(this, { hasAgreed: false, only: { task: null, section: null } });
      Object.assign(this, { errandFrom: null, lastOut: null });
      this.finishes.clear();
    } else if (entries.some(({ event, text }) => event === 'run' && CLOSING_LINE.test(text))) {
      ok(!this.errandFrom, 'an errand finished the plan');
      if (choice !== 'close' && this.afterPr !== 'stop') this.judgeEnd(after);
      Object.assign(this, { errandFrom: after.mode === 'finished' ? null : 'finished', lastOut: null });
    } else if (this.errandFrom && after.errand?.status !== 'under_way' && !after.watch) {
      strictEqual(after.mode, this.errandFrom, 'an errand left the run in another mode');
      this.errandFrom = null;
    }
    if (before?.errand?.status === 'under_way' && after.errand?.status === 'done') this.judgeErrand(after);
  }

  taskStarts(task: Task, run: Run): void {
    const { delivery: id, extra } = task;
    // One that is reset while it is off its branch for a conflict is built afresh in its place.
    const isPutBack = task.carried || run.deliveries.some(({ replaying }) => replaying?.includes(task.key));
    if (extra?.kind === 'fix' || isPutBack) return;
    const what = `task ${task.address} of PR ${id} starts`;
    // Those that wait for their turn on its branch are finished, whatever has come in between.
    const isWaitedFor = run.tasks.some(
      (other) => other.delivery === id && ['queue', 'wait'].includes(other.work?.step.kind),
    );
    if (!isWaitedFor) this.judgeStart(what, id, run);
    ok(!this.isCompletedElsewhere(id), `${what}, though its section was completed elsewhere`);
    ok(!this.closedTasks.has(soulOf(task)), `${what}, though it is closed on its branch`);
    ok(extra?.kind !== 'final_review' || !this.reviewed.has(id), `PR ${id} gets a second final review`);
    ok((this.only.task ?? task.key) === task.key, `${what}, though another was asked for`);
  }

  /** Called after every event. */
  seeJob({ job, settings }: Run): void {
    if (job?.op !== this.started?.job.op) this.started = job && { job, settings };
  }

  jobStarts({ kind, delivery: id }: Job, run: Run): void {
    const what = `the job ${kind} of PR ${id} starts`;
    const branch = this.parts.world.branchOf(id);
    const tasks = run.tasks.filter((task) => task.delivery === id && !task.stale);
    if (kind === 'base') {
      // One with nothing to build asks nothing, and still reads its base for the plans that stand on it.
      const hasWork = run.tasks.some(isToBuild) && !run.only && !run.only_pr;
      ok(this.hasAgreed || !hasWork, `${what} before a yes to the start question`);
      return;
    }
    if (kind === 'record') {
      const isAllDone = tasks.every(({ phase }) => phase === 'done') && !this.hasOwnWork(run, id);
      ok(this.out.has(id) || isAllDone, `PR ${id} is marked completed before it is delivered`);
      return;
    }
    if (kind === 'rewind' || (kind === 'sync' && run.deliveries.some((one) => one.id === id && one.rewind))) return;
    const isErrand = kind === 'sync' || ((kind === 'publish' || kind === 'fresh_check') && branch.pr);
    if (isErrand && this.withErrand.has(id)) return;
    this.judgeStart(what, id, run);
    if (kind === 'open') {
      ok(this.named.has(id), `${what} with a branch name that nobody agreed to`);
      return;
    }
    ok(!tasks.some(isToBuild), `${what} before its tasks are built`);
    ok(branch.pr || !this.isCompletedElsewhere(id), `${what}, though it was completed elsewhere`);
    ok(kind !== 'merge' || this.finishes.get(id) === 'merge', `${what}, and nobody asked for a merge`);
  }

  pushing({ id, section }: Delivery): void {
    const { ledger } = this.parts;
    ok(this.pushRemote, 'a push with no remote');
    const { pr_remote: target, forge_url: forge } = ledger.reading.settings;
    ledger.ran([this.pushRemote, target, forge && new URL(forge.url).hostname.split('.')[0]].filter(Boolean));
    const isWanted = section !== null || ledger.flags.open_pr || this.finishes.get(id) === 'pr' || this.withPr.has(id);
    ok(isWanted, 'a plan with no sections is pushed, and nobody asked for that');
  }

  /** It is about to be pushed or merged, with the branches that it is stacked on. */
  judgeApproved({ id, stacked_on: below }: Delivery, run: Run): void {
    const { world, ledger } = this.parts;
    for (const { soul } of world.branchOf(id).commits)
      ok(!ledger.unapproved.has(soul), `${soul} goes out with PR ${id}, and the person has not approved it`);
    for (const other of run.deliveries)
      if (below.includes(other.id) && !other.merged) this.judgeApproved({ ...other, stacked_on: [] }, run);
  }

  /** Its tip is about to be pushed, merged or called finished. */
  judgeFresh(id: string, run: Run, tip = this.parts.world.branchOf(id).tip): void {
    const settings = this.checksFor(id);
    const { checkedFresh, checkedInPlace } = this.parts.world.branchOf(id);
    for (const command of settings.verify_delivery) {
      const places = settings.clean_check ? [checkedFresh] : [checkedFresh, checkedInPlace];
      const hasPassed = places.some((place) => place.has(`${tip} ${command} true`));
      ok(hasPassed, `PR ${id} goes out, and its slow check ${command} has not passed on ${tip}`);
    }
    const built = run.tasks.filter((task) => task.delivery === id && task.commit);
    // The last task may have left the plan since the check.
    const last = [built.findLast(({ stale }) => !stale), built.find(({ commit }) => commit === tip)];
    const isAllowed = last.some((task) => task?.ends_red || task?.overrides.length > 0);
    const mayFail = isAllowed || this.parts.ledger.deferrals.has(id);
    for (const command of settings.clean_check ? settings.verify : []) {
      const [hasPassed, hasFailed] = [true, false].map((passed) => checkedFresh.has(`${tip} ${command} ${passed}`));
      if (hasFailed && mayFail) this.excused.add(`${tip} ${command}`);
      ok(
        hasPassed || this.excused.has(`${tip} ${command}`),
        `PR ${id} goes out, and ${command} has not passed in a fresh worktree`,
      );
    }
  }

  opening(id: string): void {
    ok(!this.withPr.has(id), `PR ${id} gets a second pull request`);
  }

  /** The workflow is about to hear that a final review has been cleared away. */
  finalReviewEnds(task: Task, run: Run): void {
    const step = task.work?.step;
    const why = step?.kind === 'discard' && step.why;
    if (why !== 'reset') this.reviewed.add(task.delivery);
    const findings = run.tasks.filter(
      ({ extra, delivery, title }) =>
        extra?.kind === 'findings' && delivery === task.delivery && title.includes('final review'),
    );
    const wanted = why === 'reviewed' && this.parts.ledger.of(soulOf(task)).hasFindings ? 1 : 0;
    strictEqual(findings.length, wanted, 'the final review left a wrong number of tasks');
  }

  /** `--yes` and the queue leave none of these open, so a night is not lost to one. */
  judgeQuestions(questions: readonly OpenQuestion[], run: Run): void {
    if (run.mode !== 'running') return;
    const { yes, open_pr: opensPr } = this.parts.ledger.flags;
    for (const question of questions) {
      const { kind } = question;
      const isAnswered = {
        start: yes,
        branch: kind === 'branch' && this.isUnattended && !describeQuestion(question).text.includes('cannot be used'),
        finish: this.isUnattended || opensPr,
        after_pr: this.afterPr !== 'ask',
      }[kind];
      ok(!isAnswered, `the question ${kind} is asked, though a flag or the config answers it`);
    }
  }

  /** Once nothing goes wrong any more, and `klique run` finds nothing left to do. */
  judgeCalm(run: Run): void {
    const { tasksJson } = this.parts.checkout;
    this.judgeEnd(run);
    for (const [comment, soul] of this.parts.ledger.comments) {
      const task =
        run.tasks.find(({ extra }) => extra?.assignment && describeAssignment(extra.assignment).includes(comment)) ??
        run.tasks.find((one) => soulOf(one) === soul);
      const isGivenUp = task.commit ? this.parts.ledger.of(soulOf(task)).round.isOverridden : !isToBuild(task);
      const isTooLate =
        task.comment === null && run.deliveries.some(({ id, merged }) => merged && id === task.delivery);
      ok(isGivenUp || isTooLate, `${comment} on ${soul} never reached an implementer`);
    }
    for (const { id, section } of this.parts.ledger.reading.deliveries) {
      const tasks = run.tasks.filter((task) => task.delivery === id && !task.stale);
      // A branch with only the commits of tasks that have left the plan is neither delivered nor called so.
      const isStranded = run.tasks.some((task) => task.delivery === id && task.stale && task.commit);
      const isDone = tasks.length > 0 && tasks.every(({ phase }) => phase === 'done') && !isStranded;
      if (section === null || tasksJson.reopened.has(id) || !(isDone || this.hasOwnWork(run, id))) continue;
      strictEqual(tasksJson.statusOf(id), 'completed', `tasks.json never hears that PR ${id} is delivered`);
    }
  }

  private requested(action: Action & { type: 'run_requested' }, before: Run, after: Run): void {
    const isAfresh = action.seed || (this.errandFrom ?? before.mode) === 'finished';
    if (action.seed) {
      for (const list of [
        this.named,
        this.finishes,
        this.out,
        this.withPr,
        this.withErrand,
        this.reviewed,
        this.closedTasks,
      ])
        list.clear();
    }
    if (isAfresh) this.hasAgreed = false;
    if (isAfresh || action.whole || action.pr) this.only = { task: null, section: null };
    if (action.pr) this.only.section = action.pr;
    if (action.only) this.only.task = after.tasks.find(({ address }) => address === action.only)?.key ?? 'gone';
    for (const { id } of action.branches ?? []) this.named.add(id);
    Object.assign(this, { remote: action.remotes?.push ?? null, errandFrom: null, lastOut: null });
  }

  private answered(question: OpenQuestion, choice: string): void {
    const { kind, delivery } = question;
    const { text } = describeQuestion(question);
    const { ledger } = this.parts;
    const passesOn = kind === 'fix' && choice !== 'no';
    if ((['start', 'changed'].includes(kind) && choice === 'yes') || (kind === 'finish' && choice === 'pr') || passesOn)
      ledger.show(text);
    if (kind === 'start' && choice === 'yes' && !this.errandFrom) this.hasAgreed = true;
    if (kind === 'after_pr') this.lastOut = null;
    if (kind === 'branch') this.named.add(delivery as string);
    if (kind === 'finish') this.finishes.set(delivery as string, choice);
  }

  private told(op: number, result: Result, before: Run): void {
    const begun = before.tasks.find(({ work }) => work?.step.op === op);
    if (result.kind === 'begun' && !result.placements?.length && begun) {
      // One that has moved to another section meanwhile has nothing to do with this branch.
      for (const task of before.tasks.filter(({ delivery }) => delivery === begun.delivery))
        if (result.closed?.includes(task.key) && isToBuild(task) && (task.work?.step.op ?? op) === op)
          this.closedTasks.add(soulOf(task));
    }
    if (before.job?.op !== op) return;
    const id = before.job.delivery;
    const isBuilt = !before.tasks.some((task) => task.delivery === id && isToBuild(task));
    const merged = result.kind === 'merged' ? result.ids : result.kind === 'opened' ? result.merged : [];
    const hasPr = (result.kind === 'published' || result.kind === 'opened') && result.pr !== null;
    const isFirst = !this.out.has(id) && !this.isCompletedElsewhere(id);
    if (result.kind === 'published' && isBuilt && isFirst) this.lastOut = id;
    // The comment becomes one more task, which answers for it.
    if (result.kind === 'rewound')
      for (const task of before.tasks)
        if (task.delivery === id && task.comment && task.commit && !result.keys?.includes(task.key))
          this.parts.ledger.unapproved.delete(soulOf(task));
    if (result.kind === 'name_refused') this.named.delete(id);
    if (hasPr) this.withPr.add(id);
    for (const other of [...merged, ...(hasPr && isBuilt ? [id] : [])])
      if (!this.isCompletedElsewhere(other)) this.out.add(other);
    if (result.kind === 'recorded') this.out.add(id);
  }

  /** A push or a merge runs any check that was added after it became due, which the model leaves out. */
  private checksFor(id: string) {
    const now = this.parts.ledger.reading.settings;
    const { job, settings } = this.started ?? {};
    const then = job?.delivery === id && ['publish', 'merge'].includes(job.kind) ? settings : now;
    const inBoth = (key: 'verify' | 'verify_delivery') => now[key].filter((command) => then[key].includes(command));
    const isFresh = now.clean_check && then.clean_check;
    return { clean_check: isFresh, verify: inBoth('verify'), verify_delivery: inBoth('verify_delivery') };
  }

  /** For a task or a job that is the plan's own. */
  private judgeStart(what: string, id: string, run: Run): void {
    ok(!this.errandFrom, `${what} in an errand on a run that is ${this.errandFrom}`);
    ok(this.hasAgreed, `${what} before a yes to the start question`);
    // `--task` was judged when it was given.
    if (this.only.task) return;
    const blockers = this.blockersOf(id);
    ok(!this.lastOut || !blockers.includes(this.lastOut), `${what} unasked after PR ${this.lastOut}`);
    for (const other of blockers) this.judgeDelivered(run, other, `${what}, and it is blocked by PR ${other}, which`);
  }

  private judgeEnd(run: Run): void {
    const { task, section } = this.only;
    ok(
      !run.tasks.some((one) => one.key === task && isToBuild(one)),
      'the run ends without the task that was asked for',
    );
    if (task) return;
    for (const { id } of run.deliveries)
      if ((section ?? id) === id) this.judgeDelivered(run, id, `the run ends, and PR ${id}`, true);
  }

  private judgeErrand(run: Run): void {
    const left = run.tasks.find(
      (task) => task.extra?.kind === 'fix' && isToBuild(task) && this.parts.ledger.fixes.has(task.key),
    );
    ok(!left, `the errand is done, and its task ${left?.address} is not`);
  }

  private judgeDelivered(run: Run, id: string, who: string, isEnd = false): void {
    ok(!run.tasks.some((task) => task.delivery === id && isToBuild(task)), `${who} has tasks to build`);
    const isSection = run.deliveries.some((delivery) => delivery.id === id && delivery.section !== null);
    const goesOut = isSection || this.parts.ledger.flags.open_pr || this.withPr.has(id);
    if (!goesOut || !this.pushRemote || !this.hasOwnWork(run, id) || this.isCompletedElsewhere(id)) return;
    // Later sections are built while it waits for a deferred gate.
    const below = [id, ...this.blockersOf(id)];
    if (!isEnd && run.tasks.some((task) => task.approval && below.includes(task.delivery))) return;
    const { pr, pushed, commits } = this.parts.world.branchOf(id);
    ok(pr, `${who} has no pull request`);
    ok(pushed?.count === commits.length, `${who} has commits that are not pushed`);
  }

  /** Its branch has a commit of one of its tasks, and is not merged. */
  private hasOwnWork(run: Run, id: string): boolean {
    const { commits, pr, isInTrunk } = this.parts.world.branchOf(id);
    const souls = run.tasks.filter((task) => task.delivery === id && !task.stale).map(soulOf);
    return pr?.state !== 'merged' && !isInTrunk && commits.some(({ soul }) => souls.includes(soul));
  }

  private isCompletedElsewhere(id: string): boolean {
    return this.parts.ledger.marks.get(id) === 'completed' && !this.out.has(id);
  }

  private get pushRemote(): string | null {
    const { settings } = this.parts.ledger.reading;
    return settings.push_remote ?? this.remote ?? settings.pr_remote;
  }

  private get afterPr(): string {
    const { flags, reading, isQueued } = this.parts.ledger;
    const { after_pr: configured } = reading.settings;
    return flags.after_pr ?? (flags.yes || (isQueued && configured === 'ask') ? 'continue' : configured);
  }

  private get isUnattended(): boolean {
    return this.parts.ledger.flags.yes || this.parts.ledger.isQueued;
  }
}
