import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ratio } from './figures.mjs';
import { INSTANT_AGENT } from './hand-off.mjs';
import { Scratch, tasks } from './scratch.mjs';

const SMALL = 50;
const LARGE = 500;
const TICK_MS = 10;
const POLL_MS = 20;

/** The small plan runs before and after the large one, since the speed of a machine drifts. */
export async function planSize() {
  const [before, large, after] = [await costOfTask(SMALL), await costOfTask(LARGE), await costOfTask(SMALL)];
  const compare = (/** @type {string} */ name, /** @type {keyof typeof large} */ kind) => ({
    ...ratio(name, large[kind], (before[kind] + after[kind]) / 2),
    most: 1.5,
  });
  return [
    compare(`a task of ${LARGE} over one of ${SMALL}`, 'wallMs'),
    compare("  the engine's processor time", 'cpuMs'),
  ];
}

/** Runs a whole plan with `klique run` following it, and measures from its second task to its last. @param {number} count */
async function costOfTask(count) {
  const scratch = new Scratch({ 'docs/plans/quick.md': tasks(count) });
  scratch.useAgent(INSTANT_AGENT);
  scratch.write('times/.keep', '');
  const run = spawn('klique', ['run', '--yes'], { cwd: scratch.repo, env: scratch.env, stdio: 'ignore' });
  const exit = once(run, 'exit');
  const hasBegun = (/** @type {number} */ id) => existsSync(join(scratch.root, 'times', `${id}-implementer-start`));
  const untilBegun = async (/** @type {number} */ id) => {
    while (!hasBegun(id)) {
      if (run.exitCode !== null) throw new Error(`klique run ended with ${run.exitCode} before task ${id}.`);
      await sleep(POLL_MS);
    }
  };
  try {
    await untilBegun(1);
    const { pid } = scratch.status().engine;
    // Tasks may have begun while the status was read.
    let first = 2;
    while (hasBegun(first)) first++;
    await untilBegun(first);
    const [startMs, startCpuMs] = [performance.now(), cpuMsOf(pid)];
    await untilBegun(count);
    const [wallMs, cpuMs] = [performance.now() - startMs, cpuMsOf(pid) - startCpuMs];
    const [code] = await exit;
    if (code !== 0) throw new Error(`klique run ended with ${code}.`);
    return { wallMs: wallMs / (count - first), cpuMs: cpuMs / (count - first) };
  } finally {
    scratch.remove();
  }
}

/** The time of all its threads, without that of the processes which it starts. @param {number} pid */
function cpuMsOf(pid) {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const [user, system] = stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .slice(11, 13);
  return (Number(user) + Number(system)) * TICK_MS;
}
