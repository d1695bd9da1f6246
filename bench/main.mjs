// Runs the benchmarks, or those that are named. It exits 1 when a figure misses its target.

import { existsSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';
import { testRuns } from './alerts.mjs';
import { findChromium } from './browser.mjs';
import { commands, oldPlans } from './commands.mjs';
import { farRun } from './far.mjs';
import { fast, fastChecks, fastRefusals } from './fast.mjs';
import { handOff, largeRepository, longPlan } from './hand-off.mjs';
import { lookAhead, parallel } from './pace.mjs';
import { planSize } from './plan-size.mjs';
import { readPlans } from './plans.mjs';
import { sandbox } from './sandbox.mjs';
import { firstFrame, idle, keyToPaint } from './screen.mjs';
import { webDiff, webHome, webLongRun } from './web.mjs';

const BENCHMARKS = {
  'hand-off': handOff,
  'large-repository': largeRepository,
  'long-plan': longPlan,
  'plan-size': planSize,
  'test-runs': testRuns,
  sandbox,
  commands,
  'old-plans': oldPlans,
  'far-run': farRun,
  'first-frame': firstFrame,
  'key-to-paint': keyToPaint,
  idle,
  'web-home': webHome,
  'web-diff': webDiff,
  'web-long-run': webLongRun,
  plans: readPlans,
  parallel,
  'look-ahead': lookAhead,
  fast,
  'fast-checks': fastChecks,
  'fast-refusals': fastRefusals,
};

const names = process.argv.slice(2);
const unknown = names.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". There are: ${Object.keys(BENCHMARKS).join(', ')}.`);
  process.exit(2);
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}\n`);
for (const [name, benchmark] of Object.entries(BENCHMARKS)) {
  if (names.length > 0 && !names.includes(name)) continue;
  if (['idle', 'plan-size', 'sandbox'].includes(name) && process.platform !== 'linux') {
    console.log(`${name}: not measured, as it needs Linux.`);
    continue;
  }
  if (name === 'far-run' && !existsSync('/usr/bin/apt-get')) {
    console.log(`${name}: not measured, as it takes its sshd from Debian.`);
    continue;
  }
  if (name.startsWith('web-') && !findChromium()) {
    console.log(`${name}: not measured, as it needs chromium on PATH, or KLIQUE_CHROMIUM.`);
    continue;
  }
  /** @type {import('./figures.mjs').Figure[]} */
  const figures = await benchmark();
  for (const { name: figure, value, unit, limit, least, most } of figures) {
    const isMet = value < (limit ?? Number.POSITIVE_INFINITY) && value >= (least ?? value) && value <= (most ?? value);
    const bound =
      limit === undefined ? (least && `at least ${least}`) || (most && `at most ${most}`) : `under ${limit}`;
    const target = bound ? `${bound}: ${isMet ? 'met' : 'MISSED'}` : '';
    console.log(
      `${figure.padEnd(66)}${value.toFixed(unit === '×' ? 2 : 1).padStart(7)} ${unit.padEnd(4)}${target}`.trimEnd(),
    );
    if (!isMet) process.exitCode = 1;
  }
}
