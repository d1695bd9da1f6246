import { Checkout } from './checkout.ts';
import { DeliveryLedger } from './delivery-ledger.ts';
import { Jobs } from './jobs.ts';
import { Ledger } from './ledger.ts';
import { Random } from './random.ts';
import { World } from './world.ts';

export type Parts = ReturnType<typeof partsFor>;

/** All that lies around the workflow, as one seed makes it. */
export function partsFor(seed: number) {
  const random = new Random(seed);
  const ledger = new Ledger();
  const base = { random, ledger, checkout: new Checkout(random), world: new World(random, ledger) };
  const deliveries = new DeliveryLedger(base);
  return { ...base, deliveries, jobs: new Jobs({ ...base, deliveries }) };
}
