import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { ratio, timeInTurns } from './figures.mjs';
import { INSTANT_AGENT } from './hand-off.mjs';
import { Scratch, tasks } from './scratch.mjs';

const OLD_PLANS = 100;

export async function commands() {
  const scratch = new Scratch({ 'docs/plans/now.md': tasks(12) });
  try {
    scratch.run('klique', 'run', '--yes', '--detach');
    const env = { ...scratch.env, KLIQUE_ROLE: 'implementer', KLIQUE_REPORT: join(scratch.root, 'inbox/report.json') };
    // Agents call it through the engine's script.
    const asAgent = (/** @type {string[]} */ args, input = '') =>
      execFileSync(join(scratch.env.KLIQUE_HOME, 'bin/klique'), args, { env, input });
    const [node = 0, status = 0, report = 0, hook = 0] = timeInTurns([
      () => scratch.run('node', '-e', '0'),
      () => scratch.run('klique', 'status'),
      () => asAgent(['report', 'complete', '--summary', 'Done']),
      () => asAgent(['hook'], '{"hook_event_name":"Stop"}'),
    ]);
    return [
      ratio('klique status', status, node, 3),
      ratio('klique report', report, node, 2),
      ratio("an agent's hook", hook, node, 2),
    ];
  } finally {
    scratch.remove();
  }
}

/** Two repositories run the same plan. One of them has finished a hundred others before. */
export async function oldPlans() {
  const names = Array.from({ length: OLD_PLANS }, (_, index) => `docs/plans/old-${index}.md`);
  const now = { 'docs/plans/now.md': tasks(12) };
  // With its tasks but one marked as done, a plan is quick to finish and leaves a run of the full size.
  const old = tasks(12).replace(/^(### Task (?!12)\d+: .*)$/gm, '$1 ✅');
  const both = [new Scratch(now), new Scratch({ ...Object.fromEntries(names.map((name) => [name, old])), ...now })];
  const [fresh, used] = /** @type {[Scratch, Scratch]} */ (both);
  try {
    used.useAgent(INSTANT_AGENT);
    used.write('times/.keep', '');
    for (const name of names) used.run('klique', 'run', '--yes', name);
    for (const scratch of both) scratch.run('klique', 'run', '--yes', '--detach', '-p', 'idle-agent', 'now');
    return [['status'], ['status', '--json'], ['log'], ['summary'], ['run', '--detach']].map((args) => {
      const [before = 0, after = 0] = timeInTurns(
        [fresh, used].map((scratch) => () => scratch.run('klique', ...args)),
        15,
      );
      return ratio(`klique ${args.join(' ')}, after ${OLD_PLANS} plans`, after, before);
    });
  } finally {
    for (const scratch of both) scratch.remove();
  }
}
