import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KliqueError } from '../../src/errors.ts';
import { isBusy } from '../../src/workflow/next.ts';
import { queueWaits } from '../../src/workflow/queue/order.ts';
import { Driver, UNATTENDED } from './driver.ts';
import { SEED } from './facts.ts';

/** The runs of one checkout, moved on as the engine moves them. */
class Checkout {
  drivers = [];
  started = [];

  add(isStacked) {
    const [name, before] = [`plan-${this.drivers.length}`, this.drivers.at(-1)?.run];
    const queue = { stack_on: isStacked && before ? { id: before.id, name: before.name } : null };
    const driver = new Driver([{ title: 'One' }], UNATTENDED).request({ seed: { ...SEED, id: name, name }, queue });
    this.drivers.push(driver.stored((run) => Object.assign(run.queue, { place: this.drivers.length })));
  }

  settle() {
    for (;;) {
      const runs = this.drivers.map(({ run }) => run);
      const finished = new Map(runs.filter(({ mode }) => mode === 'finished').map(({ id }) => [id, true]));
      const waits = queueWaits(
        runs.filter(({ id }) => !finished.has(id)),
        finished,
      );
      const next = this.drivers.find(({ run }) => waits.get(run.id) === null);
      if (!next) return waits;
      expect(runs.filter(isBusy)).toEqual([]);
      expect(next.run.confirmed).toBe(true);
      if (next.run.queue.stack_on) expect(finished.has(next.run.queue.stack_on.id)).toBe(true);
      this.started.push(next.run.id);
      next.send({ type: 'queue_moved', wait: null });
    }
  }
}

function step(driver, isBlocked) {
  const steps = {
    base: () => driver.result({ kind: 'based', base: { name: 'main', commit: 'newer' }, below: [] }),
    begin: () => driver.begin('newer'),
    agent: () => driver.report(isBlocked ? 'blocked' : 'complete'),
    check: () => driver.check(),
    commit: () => driver.commit(),
  };
  if (isBusy(driver.run)) steps[driver.doing[0]]();
}

const MOVES = {
  work: (driver) => step(driver, false),
  block: (driver) => step(driver, true),
  answer: (driver) => driver.question && driver.answer(driver.question.kind === 'start' ? 'yes' : 'retry'),
  pause: (driver) => driver.pause(),
  resume: (driver) => driver.run.mode === 'paused' && driver.resume(),
};

function attempt(move, driver) {
  try {
    MOVES[move](driver);
  } catch (error) {
    if (!(error instanceof KliqueError)) throw error;
  }
}

test('a queued plan starts once, after its yes, alone and on finished work, and none is left waiting for nothing', () => {
  const moves = fc.array(fc.tuple(fc.constantFrom(...Object.keys(MOVES), 'work', 'answer'), fc.nat(4)), {
    minLength: 30,
    maxLength: 80,
  });
  const property = fc.property(fc.array(fc.boolean(), { minLength: 2, maxLength: 5 }), moves, (stacked, moves) => {
    const checkout = new Checkout();
    for (const isStacked of stacked) checkout.add(isStacked);
    const { drivers } = checkout;
    for (const [move, index] of moves) {
      attempt(move, drivers[index % drivers.length]);
      const whys = [...checkout.settle().values()].map(({ why }) => why);
      if (!drivers.some(({ run }) => isBusy(run)))
        expect(whys.filter((why) => why === 'turn' || why === 'stack')).toEqual([]);
    }
    for (let round = 0; round < 8 * drivers.length; round++) {
      for (const driver of drivers) for (const move of ['resume', 'answer', 'work']) attempt(move, driver);
      checkout.settle();
    }
    expect(drivers.map(({ run }) => [run.mode, run.deliveries[0].base.commit])).toEqual(
      drivers.map(() => ['finished', 'newer']),
    );
    expect(checkout.started.toSorted()).toEqual(drivers.map(({ run }) => run.id));
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a plan that is added again goes before those that stand on it, and after the others', () => {
  const checkout = new Checkout();
  for (const isStacked of [false, true, true, false]) checkout.add(isStacked);
  const { drivers } = checkout;
  drivers[0].stored((run) => Object.assign(run.queue, { place: 5 }));
  for (const driver of drivers) attempt('answer', driver);
  for (let round = 0; round < 8 * drivers.length; round++) {
    checkout.settle();
    for (const driver of drivers) for (const move of ['answer', 'work']) attempt(move, driver);
  }
  expect(checkout.started).toEqual(['plan-3', 'plan-0', 'plan-1', 'plan-2']);
});
