import { ok } from 'node:assert';
import { openQuestions } from '../../../src/workflow/queries.ts';
import { Engine } from './engine.ts';
import { Forge } from './forge.ts';
import { partsFor } from './parts.ts';
import { Person } from './person.ts';
import { Rogue } from './rogue.ts';

const CALM_STEPS = 2000;
const SHOWN_EVENTS = 40;
/** The chance of a crash during a job that few seeds reach. A merge comes at most once, at a run's end. */
const CRASHING_IN = { merge: 0.5, sync: 0.3, rewind: 0.3 };

/**
 * One run: a stretch in which anything goes wrong, then a calm in which it has to finish. Throws on a broken promise,
 * and returns the features that had an effect.
 */
export function simulate(seed: number, reached: Set<string>): string[] {
  const parts = partsFor(seed);
  const { random } = parts;
  const engine = new Engine(parts, reached);
  const person = new Person(parts, engine);
  const rogue = new Rogue(parts, engine);
  const forge = new Forge(parts, engine);
  const stirQueue = () => {
    parts.queue.stir(parts.world.isCalm);
    engine.moveQueue();
  };
  const isIdle = () => engine.hasEnvironment && !engine.hasWork && openQuestions(engine.run).length === 0;
  const eagerness = random.pick([0, 0, 0.1, 0.3]);
  const meddling = random.pick([0, 0.05, 0.15, 0.4]);
  const crashing = random.pick([0, 0.03, 0.1]);
  try {
    person.start();
    const length = 20 + random.below(parts.isConcurrent ? 300 : 200) + (parts.uses.watch ? 100 : 0);
    for (let steps = length; steps > 0; steps--) {
      // A commit, a job or a delivery's question is soon over, and what comes in between matters most.
      const { tasks, mode } = engine.run;
      const isBrief = mode !== 'finished' && tasks.every(({ work }) => !work || work.step.kind === 'commit');
      if (random.chance(eagerness)) rogue.misbehave();
      if (random.chance(0.1)) rogue.strike();
      if (engine.run.mode === 'queued' && random.chance(0.4)) stirQueue();
      if (parts.uses.watch && random.chance(isIdle() ? 0.6 : 0.04)) forge.stir();
      if (forge.isPolled && random.chance(isIdle() ? 0.8 : 0.1)) forge.look();
      if (random.chance(isBrief && meddling > 0 ? (parts.isConcurrent ? 0.25 : 0.5) : meddling)) person.meddle();
      else if (random.chance(CRASHING_IN[engine.run.job?.kind] ?? crashing)) engine.crash(random.chance(0.2));
      else if (random.chance(0.03)) engine.echo();
      else if (openQuestions(engine.run).length > 0 && random.chance(0.05)) person.attend(false);
      else if (engine.run.job?.kind === 'rewind' && random.chance(0.3)) person.attend(false);
      else if (engine.hasWork) engine.work();
      else if (isIdle() && (forge.isPolled || engine.run.mode === 'queued') && random.chance(0.9)) continue;
      else if (engine.run.mode !== 'finished') person.attend(false);
      else if (random.chance(0.1)) break;
      else person.comeBack();
    }

    engine.trace.push('calm');
    parts.world.isCalm = true;
    for (const { pr } of parts.world.branches.values()) if (pr?.state === 'closed') pr.state = 'open';
    stirQueue();
    // `after_pr: stop` ends a run after each section, so it is over only when `klique run` finds nothing to do.
    for (let steps = 0, isOver = false; !isOver; steps++) {
      ok(steps < CALM_STEPS, 'the run does not finish, though nothing goes wrong');
      if (steps === 0 || engine.run.mode === 'finished') isOver = person.findsNothingToDo();
      else if (engine.hasWork) engine.work();
      else if (forge.isPolled && isIdle()) forge.settle();
      else person.attend(true);
    }
    parts.deliveries.judgeCalm(engine.run);
    return [...engine.features];
  } catch (cause) {
    const events = engine.trace.slice(-SHOWN_EVENTS).map((event) => JSON.stringify(event, withoutBulk));
    const heading = `Seed ${seed}: ${cause instanceof Error ? cause.message : cause}`;
    const replay = `Replay it with: KLIQUE_SEED=${seed} npm run simulate`;
    throw new Error([heading, replay, 'Its last events:', ...events].join('\n'), { cause });
  }
}

function withoutBulk(key: string, value: unknown): unknown {
  return ['reading', 'seed', 'summary', 'issues', 'notes', 'unverified', 'ending', 'tail', 'log'].includes(key)
    ? undefined
    : value;
}
