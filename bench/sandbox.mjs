import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { median } from './figures.mjs';
import { Scratch, tasks } from './scratch.mjs';

const CHECKS = 40;
const ROUNDS = 3;
/** A home folder as a developer has it: each of these costs a mount. */
const FOLDERS = '.ssh .gnupg .aws .kube .docker .config/gh .claude .codex .npm/_npx .cache/pip .cargo/registry go/pkg';
const AGENT = `#!/bin/sh\necho x > task-1.txt\necho '{"status":"complete"}' > "$KLIQUE_REPORT"\n`;

/** The time from one check's start to the next one's, in the sandbox and out of it. */
export function sandbox() {
  const usual = addedMs(() => {});
  const stored = addedMs((scratch) => {
    scratch.write('.git-credentials', 'https://bench:token@example.com\n');
    for (let index = 0; index < 25; index++) scratch.write(`.other-${index}`, '');
  });
  return [
    { name: 'sandbox: what bubblewrap adds to a command', value: usual, unit: 'ms', most: 25 },
    { name: 'sandbox: the same with ~/.git-credentials, among 40 entries', value: stored, unit: 'ms' },
  ];
}

/** @param {(scratch: Scratch) => void} prepare */
function addedMs(prepare) {
  const scratch = new Scratch({ 'plan.md': tasks(1) });
  try {
    for (const name of FOLDERS.split(' ')) mkdirSync(join(scratch.root, name), { recursive: true });
    prepare(scratch);
    scratch.useAgent(AGENT);
    const times = join(scratch.root, 'times');
    const verify = Array.from({ length: CHECKS }, (_, index) => `date +%s%N >> ${times} # ${index}`);
    const config = { default_program: 'agent', reviews: [], clean_check: false, verify };
    scratch.write('k/config.json', JSON.stringify({ ...config, sandbox: { writable: [times] } }));
    /** @type {number[][]} */
    const [inside = [], outside = []] = [[], []];
    for (let round = 0; round < 2 * ROUNDS; round++) {
      scratch.write('times', '');
      const flag = round % 2 ? '--no-sandbox' : '--sandbox';
      scratch.run('klique', 'run', 'plan.md', '--yes', '--fresh', '--branch', `round-${round}`, flag);
      const starts = readFileSync(times, 'utf8').trim().split('\n').map(Number);
      (round % 2 ? outside : inside).push(...starts.slice(1).map((ns, index) => (ns - (starts[index] ?? ns)) / 1e6));
    }
    return median(inside) - median(outside);
  } finally {
    scratch.remove();
  }
}
