import { expect, test } from 'vitest';
import { KliqueError } from '../../src/errors.ts';
import type { Point } from '../../src/workflow/events.ts';
import { openQuestions } from '../../src/workflow/queries.ts';
import { offeredChoices } from '../../src/workflow/questions/choices.ts';
import { dueReplies } from '../../src/workflow/watch/replies.ts';
import { isPolling, unmergedPullRequests } from '../../src/workflow/watch/watching.ts';
import { Random } from './simulation/random.ts';
import { said, twoOut, WatchDriver } from './watch-driver.ts';

const { KLIQUE_SEED: SEED, KLIQUE_SEEDS: COUNT = '40' } = process.env;
const SEEDS = SEED ? [Number(SEED)] : Array.from({ length: Number(COUNT) }, (_, index) => index + 1);
const ROUNDS = 2;
const EVENTS = 150;

/** A person, a forge and agents that act at random. It keeps its own account of what was allowed. */
class Scene {
  readonly run: WatchDriver;
  readonly log: string[] = [];
  private readonly comments = new Map<string, Point[]>();
  /** The commits on which CI fails, with whether the base does too. */
  private readonly red = new Map<string, boolean>();
  private readonly accepted: string[] = [];
  private readonly declined = new Set<string>();
  private readonly unasked = new Map<string, number>();
  private readonly fixedKeys = new Set<string>();
  private readonly knownFixes = new Set<string>();
  private readonly replied = new Set<string>();
  private isAgreed: boolean;
  private mayBuild: boolean;
  private lastId = 0;

  constructor(private readonly random: Random) {
    const settings = { max_fix_rounds: ROUNDS };
    this.mayBuild = this.isAgreed = random.chance(0.4);
    const flags = { yes: true, watch: true, fast: random.chance(0.5) };
    this.run = this.mayBuild ? new WatchDriver(settings, flags) : twoOut(settings).watch(false);
  }

  play(): void {
    const { run, random } = this;
    for (let left = EVENTS; left > 0; left--) {
      const id = random.pick(['1', '2', '3']);
      if (run.work.length > 0 && random.chance(0.6)) this.act(`${run.work}`, () => this.work());
      else if (random.chance(0.4)) this.act(`look ${id}`, () => this.look(id));
      else if (random.chance(0.5)) this.onForge(id);
      else if (run.question && random.chance(0.7)) this.answer();
      else this.command(id);
    }
    this.windDown();
  }

  private work(): void {
    const { run, random } = this;
    run.changesNothing = random.chance(0.2);
    if (random.chance(0.04)) run.result({ kind: 'failed', problem: 'It broke.', cure: '' });
    else run.step(random.below(run.work.length));
  }

  /** It looks also where the engine would not, as a look that was under way may come late. */
  private look(id: string): void {
    const { run, random } = this;
    const { pr, pushed } = run.pr(id);
    if (!pr) return;
    for (const { task, conversation } of isPolling(run.run) ? dueReplies(run.run, run.pr(id)) : []) {
      expect(this.replied, 'a second reply').not.toContain(conversation);
      this.replied.add(conversation);
      run.send({ type: 'replied', delivery: id, task, conversation });
    }
    const failures = this.red.has(pushed) ? [run.red(id, 'test', this.red.get(pushed))] : [];
    run.look(id, [...failures, ...(this.comments.get(id) ?? [])], { has_conflict: random.chance(0.03) });
  }

  private onForge(id: string): void {
    const { run, random, comments } = this;
    const state = run.states.get(id) ?? 'open';
    if (!run.pr(id).pr || state === 'merged') return;
    const open = comments.get(id) ?? [];
    if (state === 'closed') run.set(id, 'open');
    else if (random.chance(0.12)) run.set(id, random.pick(['merged', 'closed']));
    else if (random.chance(0.35)) this.red.set(run.pr(id).pushed, random.chance(0.2));
    else if (random.chance(0.15)) comments.set(id, open.slice(1));
    else comments.set(id, [...open, said(random.pick(['person', 'bot', 'bot', 'outsider']), `m${++this.lastId}`)]);
    this.log.push(`forge ${id} ${run.states.get(id) ?? 'open'}`);
  }

  private answer(wanted?: string): void {
    const { run, random } = this;
    const question = random.pick(openQuestions(run.run));
    const choices = offeredChoices(question).filter((choice) => ['yes', 'no', 'retry', 'continue'].includes(choice));
    const choice = choices.includes(wanted) ? wanted : random.pick(choices);
    const { keys = [] } = (question.kind === 'fix' && run.pr(question.delivery).feedback) || {};
    if (question.kind === 'start' && choice === 'yes') this.isAgreed = true;
    if (question.kind === 'fix' && choice === 'yes') this.accepted.push(question.feedback);
    if (choice === 'no' && run.run.watch) for (const key of keys) this.declined.add(key);
    const answering = () => run.send({ type: 'answered', id: question.id, choice, text: null });
    this.act(`${question.kind}: ${choice}`, answering, question.kind === 'fix');
  }

  private command(id: string): void {
    const { run, random } = this;
    const fromForge = { type: 'fix_requested', delivery: id, text: 'From the forge.', from: 'forge' } as const;
    const commands = {
      stop: () => run.send({ type: 'stopped' }),
      pause: () => run.pause(),
      sync: () => run.send({ type: 'sync_requested' }),
      note: () => run.fix(id),
      fix: () => run.send(fromForge),
      watch: () => run.watch(false),
      run: () => {
        this.mayBuild = true;
        run.resume();
      },
    };
    const names = isPolling(run.run) ? ['stop', 'pause', 'sync', 'note', 'fix', 'watch'] : ['watch', 'watch', 'sync'];
    const name = this.mayBuild === random.chance(this.mayBuild ? 0.3 : 0.97) ? 'run' : random.pick(names);
    if (random.chance(0.5)) this.act(`klique ${name} ${id}`, commands[name], true);
  }

  /** With a person who says yes to everything, all that was written is dealt with, and the last merge ends the watch. */
  private windDown(): void {
    const { run } = this;
    this.red.clear();
    run.changesNothing = false;
    for (const [id, state] of run.states) if (state === 'closed') run.set(id, 'open');
    this.act('klique watch', () => (this.mayBuild ? run.request({ flags: { watch: true } }) : run.watch(false)));
    if (run.run.deliveries.some(({ is_closed: is }) => is)) this.act('klique watch', () => run.watch(false));
    this.comeToRest();
    for (const { id, base, stacked_on: below, pushed, tip } of unmergedPullRequests(run.run)) {
      const parent = run.run.deliveries.findLast((other) => other.id < id && !other.merged);
      expect([below, base.commit, pushed], `the branch of ${id}`).toEqual([
        parent ? [parent.id] : [],
        parent?.tip ?? 'base',
        tip,
      ]);
      const left = (this.comments.get(id) ?? []).filter(({ keys: [key] }) => !this.declined.has(key));
      expect([...this.replied], 'the replies').toEqual(expect.arrayContaining(left.map((one) => one.conversation)));
    }
    for (const { id } of unmergedPullRequests(run.run)) {
      expect(isPolling(run.run), `polling while ${id} is open`).toBe(true);
      run.set(id, 'merged');
      this.comeToRest();
    }
    expect([run.run.watch, run.run.mode]).toEqual([null, expect.not.stringMatching('running')]);
  }

  private comeToRest(): void {
    const { run } = this;
    for (let left = 1000; left > 0; left--) {
      if (run.work.length === 0 && !run.question)
        for (const { id } of unmergedPullRequests(run.run)) this.act(`look ${id}`, () => this.look(id));
      if (run.work.length > 0) this.act(`${run.work}`, () => run.step());
      else if (run.question) this.answer('yes');
      else return;
    }
    throw new Error('It never comes to rest.');
  }

  private act(what: string, action: () => unknown, isAsked = false): void {
    const { run } = this;
    const hadWatch = run.run.watch !== null;
    this.log.push(what);
    try {
      action();
    } catch (error) {
      if (!(error instanceof KliqueError && what.startsWith('klique'))) throw error;
    }
    this.checkNewFixes(isAsked);
    const { watch, mode, flags, deliveries, errand } = run.run;
    const hasOpen = deliveries.some(({ pr, merged, is_closed: isClosed }) => pr && !merged && !isClosed);
    const isAtRest = mode === 'running' && run.work.length === 0 && !run.question;
    const isStop = /^klique stop|^start: no/.test(what);
    if (!watch) this.isAgreed = flags.yes === true;
    if (isPolling(run.run) && !this.isAgreed) throw new Error('It polls before the yes.');
    if (!this.mayBuild && run.task('3').started_at) throw new Error("It has started one of the plan's tasks.");
    if (hadWatch && !watch && hasOpen && !isStop) throw new Error('It has ended while a pull request is open.');
    if (isAtRest && !(watch && hasOpen)) throw new Error(`It goes on for nothing: ${JSON.stringify(errand)}`);
  }

  private checkNewFixes(isAsked: boolean): void {
    for (const { key, delivery, extra } of this.run.run.tasks) {
      if (extra?.assignment?.kind !== 'fix' || this.knownFixes.has(key)) continue;
      this.knownFixes.add(key);
      const { feedback, keys = [] } = extra.assignment;
      const hasYes = isAsked && this.accepted.includes(feedback);
      if (!isAsked) expect(this.isAgreed, 'a yes to the watch').toBe(true);
      if (feedback?.includes('outsider')) expect(hasYes, `a yes to: ${feedback}`).toBe(true);
      for (const one of keys) {
        // The person may have a failure looked at again.
        if (!hasYes || !one.startsWith('ci ')) expect([...this.fixedKeys, ...this.declined]).not.toContain(one);
        this.fixedKeys.add(one);
      }
      if (hasYes || feedback?.includes('person')) this.unasked.set(delivery, 0);
      else if (!isAsked) this.unasked.set(delivery, (this.unasked.get(delivery) ?? 0) + 1);
      expect(this.unasked.get(delivery) ?? 0, 'fixes in a row').toBeLessThanOrEqual(ROUNDS);
    }
  }
}

test('the watch keeps its promises, whatever happens and in whichever order', () => {
  const seen = new Set<string>();
  for (const seed of SEEDS) {
    const scene = new Scene(new Random(seed));
    try {
      scene.play();
    } catch (error) {
      throw new Error(`KLIQUE_SEED=${seed}: ${error.message}\n${scene.log.slice(-60).join(' | ')}`, { cause: error });
    }
    for (const line of scene.log) seen.add(line);
  }
  // Scenes in which nothing happened would keep every promise.
  if (!SEED) expect([...seen]).toEqual(expect.arrayContaining(['fix: yes', 'fix: no', 'commit F3', 'forge 1 merged']));
});
