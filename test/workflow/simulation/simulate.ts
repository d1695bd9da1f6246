import { ok } from 'node:assert';
import { isOpen } from '../../../src/workflow/queries.ts';
import { Checkout } from './checkout.ts';
import { Engine } from './engine.ts';
import { Ledger } from './ledger.ts';
import { Person } from './person.ts';
import { Random } from './random.ts';
import { World } from './world.ts';

const CALM_STEPS = 1000;
const SHOWN_EVENTS = 40;

/** One run: a stretch in which anything goes wrong, then a calm in which it has to finish. Throws on a broken promise. */
export function simulate(seed: number, reached: Set<string>): void {
  const random = new Random(seed);
  const ledger = new Ledger();
  const parts = { random, ledger, checkout: new Checkout(random), world: new World(random, ledger) };
  const engine = new Engine(parts, reached);
  const person = new Person(parts, engine);
  const meddling = random.pick([0, 0.05, 0.15, 0.4]);
  const crashing = random.pick([0, 0.03, 0.1]);
  try {
    person.start();
    for (let steps = 20 + random.below(130); steps > 0; steps--) {
      // A commit is over in two steps, and what comes between them matters most.
      const isCommitting = engine.run.tasks.some(({ work }) => work?.step.kind === 'commit');
      if (random.chance(isCommitting && meddling > 0 ? 0.6 : meddling)) person.meddle();
      else if (random.chance(crashing)) engine.crash(random.chance(0.2));
      else if (random.chance(0.03)) engine.echo();
      else if (engine.hasWork) engine.work();
      else if (engine.run.mode !== 'finished') person.attend(false);
      else if (random.chance(0.3)) person.start();
      else if (random.chance(0.5)) break;
    }

    engine.trace.push('calm');
    parts.world.isCalm = true;
    person.resume(true);
    for (let steps = 0; engine.run.mode !== 'finished' || engine.run.tasks.some(isOpen); steps++) {
      ok(steps < CALM_STEPS, 'the run does not finish, though nothing goes wrong');
      if (engine.hasWork) engine.work();
      else person.attend(true);
    }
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
