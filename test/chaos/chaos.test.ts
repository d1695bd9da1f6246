import { cpSync, lstatSync } from 'node:fs';
import { expect, test } from 'vitest';
import { expectNothingLeft } from '../support/leftovers.ts';
import { describeTally, tally } from '../support/tally.ts';
import { JUDGES } from './features.ts';
import { KILLS_A_ROUND, killAtRandom, strike } from './killer.ts';
import { attend } from './person.ts';
import { expectPromisesKept, stateOfCheckout } from './promises.ts';
import { Round } from './round.ts';

const KILLS = Number(process.env.KLIQUE_KILLS ?? 12);
const FIRST_SEED = Number(process.env.KLIQUE_SEED ?? 1);
// A round mostly waits for other processes.
const MAX_AT_ONCE = 3;

async function play(round) {
  await round.furnish();
  const checkout = stateOfCheckout(round);
  const killing = killAtRandom(round, KILLS);
  try {
    await attend(round);
  } finally {
    round.isOver = true;
    await killing;
  }
  await expectPromisesKept(round, checkout);
  await expectNothingLeft(round.box);
}

function keep({ box, seed }, folder) {
  const filter = (path) => !lstatSync(path).isSocket() && !lstatSync(path).isFIFO();
  cpSync(box.root, `${folder}/seed-${seed}`, { recursive: true, filter });
}

test(`every promise holds through ${KILLS} kills, from seed ${FIRST_SEED}`, { timeout: 0 }, async () => {
  expect([KILLS, FIRST_SEED].every((number) => Number.isInteger(number) && number > 0)).toBe(true);
  const [rounds, failures] = [[], []];
  const victims = () => rounds.flatMap(({ kills }) => kills.map(({ victim }) => victim));
  const lane = async () => {
    while (victims().length < KILLS && failures.length < MAX_AT_ONCE) {
      const round = new Round(FIRST_SEED + rounds.length);
      rounds.push(round);
      await play(round).catch((error) => {
        // It would go on beside the other rounds, and change what is kept of it.
        strike(round, 'everything');
        const values = error.actual ? `\nFound: ${JSON.stringify(error.actual)}` : '';
        failures.push(`${error.message}${values}\n\n${round.describe()}`);
        if (process.env.KLIQUE_KEEP) keep(round, process.env.KLIQUE_KEEP);
      });
    }
  };
  await Promise.all(Array.from({ length: Math.min(MAX_AT_ONCE, Math.ceil(KILLS / KILLS_A_ROUND)) }, lane));

  const counts = [...new Set(victims())].map((name) => `${name} ${victims().filter((one) => one === name).length}`);
  console.log(`${victims().length} kills in ${rounds.length} rounds: ${counts.join(', ')}`);
  const mixes = rounds.flatMap(({ kills, features }) => kills.map(() => features));
  console.log(`Kills by the features of their round: ${describeTally(tally(Object.keys(JUDGES), mixes))}`);
  if (failures.length > 0) throw new Error(failures.join('\n\n\n'));
  // A killer that no longer knows the engine's command line would wait through every round, and prove little.
  if (KILLS >= 12) expect(victims()).toContain('engine');
});
