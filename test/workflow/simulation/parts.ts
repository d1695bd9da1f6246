import { AgreementLedger } from './agreement-ledger.ts';
import { AlertLedger } from './alert-ledger.ts';
import { Checkout } from './checkout.ts';
import { DeliveryLedger } from './delivery-ledger.ts';
import { Jobs } from './jobs.ts';
import { Ledger } from './ledger.ts';
import { PaceLedger } from './pace-ledger.ts';
import { Random } from './random.ts';
import { World } from './world.ts';

export type Parts = ReturnType<typeof partsFor>;

/** All that lies around the workflow, as one seed makes it. */
export function partsFor(seed: number) {
  const random = new Random(seed);
  const ledger = new Ledger();
  // Any run may be switched to a faster mode. These begin in one, with a plan that suits it.
  const isFast = seed % 2 === 0;
  const alerts = new AlertLedger(ledger);
  const base = {
    random,
    ledger,
    alerts,
    agreement: new AgreementLedger(),
    checkout: new Checkout(random, isFast),
    world: new World(random, ledger, alerts, isFast),
  };
  const deliveries = new DeliveryLedger(base);
  return { ...base, isFast, deliveries, pace: new PaceLedger(base), jobs: new Jobs({ ...base, deliveries }) };
}
