import { AgreementLedger } from './agreement-ledger.ts';
import { AlertLedger } from './alert-ledger.ts';
import { Checkout } from './checkout.ts';
import { DeliveryLedger } from './delivery-ledger.ts';
import { GuessLedger } from './guess-ledger.ts';
import { Jobs } from './jobs.ts';
import { Ledger } from './ledger.ts';
import { Order } from './order.ts';
import { PaceLedger } from './pace-ledger.ts';
import { PlaceLedger } from './place-ledger.ts';
import { Queue } from './queue.ts';
import { Random } from './random.ts';
import { SandboxLedger } from './sandbox-ledger.ts';
import { WatchLedger } from './watch-ledger.ts';
import { World } from './world.ts';

export type Parts = ReturnType<typeof partsFor>;

/** All that lies around the workflow, as one seed makes it. */
export function partsFor(seed: number) {
  const random = new Random(seed);
  const ledger = new Ledger();
  // Any run may be switched to another pace. It begins at this one, with a plan that suits it.
  const start = (['fast', 'in order', 'side by side'] as const)[seed % 3];
  const isConcurrent = start !== 'in order';
  const uses = { queue: random.chance(0.4), watch: random.chance(0.4), sandbox: random.chance(0.4) };
  const order = new Order(ledger);
  const alerts = new AlertLedger(ledger);
  const base = {
    random,
    ledger,
    alerts,
    order,
    agreement: new AgreementLedger(),
    checkout: new Checkout(random, isConcurrent, start === 'fast', uses),
    world: new World(random, ledger, alerts, order, isConcurrent),
  };
  const deliveries = new DeliveryLedger(base);
  return {
    ...base,
    isConcurrent,
    isFast: start === 'fast',
    uses,
    deliveries,
    queue: new Queue({ random, deliveries }),
    watch: new WatchLedger(base),
    sandbox: new SandboxLedger(ledger),
    pace: new PaceLedger(base),
    places: new PlaceLedger({ ...base, deliveries }),
    guesses: new GuessLedger(base),
    jobs: new Jobs({ ...base, deliveries }),
  };
}
