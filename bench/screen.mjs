import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { quantile } from './figures.mjs';
import { Scratch } from './scratch.mjs';
import { Terminal } from './terminal.mjs';

// The screen's last line, and the sequence that ends each frame.
const FIRST_FRAME = /quit.*\[\?2026l/;
const IDLE_SECONDS = 30;

/** @typedef {import('./figures.mjs').Figure} Figure */

/** @param {number} count */
function planOf(count) {
  const task = (/** @type {number} */ id) =>
    `${id % 10 === 1 ? `## Phase ${Math.ceil(id / 10)}: Stage\n\n` : ''}### Task ${id}: Build part ${id}\n\n**Files:**\n- Create: \`src/part-${id}.js\`\n\nRun: \`npm test\`\nExpected: PASS\n`;
  return {
    'docs/plans/big.md': `# Big plan\n\n${Array.from({ length: count }, (_, index) => task(index + 1)).join('\n')}`,
  };
}

/** @param {Record<string, string>} files @param {(scratch: Scratch, terminal: Terminal) => Promise<Figure[]>} measure */
async function inScratch(files, measure) {
  const scratch = new Scratch(files);
  const terminal = new Terminal(scratch);
  try {
    return await measure(scratch, terminal);
  } finally {
    terminal.close();
    scratch.remove();
  }
}

/** From the key that starts the program to its whole first frame, with the engine up and a 12-task plan running. */
export function firstFrame() {
  return inScratch(planOf(12), async (scratch, terminal) => {
    scratch.run('klique', 'run', '--yes', '--detach');
    const frames = [];
    const nodes = [];
    for (let round = 0; round < 21; round++) {
      // In turns, since the speed of a machine drifts.
      await sleep(100);
      const start = performance.now();
      scratch.run('node', '-e', '0');
      nodes.push(performance.now() - start);
      frames.push(await terminal.press('Enter', FIRST_FRAME));
      await terminal.press('q', /waiting/);
    }
    const [frame, node] = [quantile(frames, 0.5), quantile(nodes, 0.5)];
    return [
      { name: 'node -e 0, median', value: node, unit: 'ms' },
      { name: 'first frame, median', value: frame, unit: 'ms' },
      { name: 'first frame over node -e 0', value: frame / node, unit: '×', limit: 6 },
    ];
  });
}

/** From a key to the end of the frame that shows it, while 1,000 tasks of a running plan are all unfolded. */
export function keyToPaint() {
  return inScratch(planOf(1000), async (scratch, terminal) => {
    scratch.run('klique', 'run', '--yes', '--detach');
    await terminal.press('Enter', /ready/);
    await terminal.press('/ p a r t Enter', /of 11\d\d|\/part/);
    const samples = [];
    for (let round = 0; round < 300; round++) {
      // Slow enough that each row's tab is loaded between two keys.
      await sleep(70);
      samples.push(await terminal.press('j', /\[1;7m(?! Agent).*\[\?2026l/));
    }
    return [
      { name: 'key to paint, 1,000 tasks, median', value: quantile(samples, 0.5), unit: 'ms', limit: 16 },
      { name: 'key to paint, 1,000 tasks, 95th percentile', value: quantile(samples, 0.95), unit: 'ms', limit: 16 },
    ];
  });
}

/** The engine, the screen and klique's tmux server, with every process that they start, beside 50 idle instances. */
export function idle() {
  return inScratch({}, async (scratch, terminal) => {
    for (let number = 1; number <= 50; number++) scratch.run('klique', 'new', `instance ${number}`);
    await terminal.press('Enter', FIRST_FRAME);
    while (scratch.status().instances.some(({ status }) => status !== 'ready')) await sleep(1000);
    // The engine counts each instance's lines once more after it has gone quiet.
    await sleep(20_000);
    const nodes = [scratch.status().engine.pid, Number(readFileSync(terminal.pidFile, 'utf8'))];
    const shells = nodes
      .flatMap(
        (pid) =>
          spawnSync('ps', ['-o', 'pid=', '--ppid', String(pid)], { encoding: 'utf8' }).stdout.match(/\d+/g) ?? [],
      )
      .filter(isResidentShell);
    const all = [
      ...nodes,
      ...shells.map(Number),
      Number(scratch.run('tmux', '-S', scratch.tmuxSocket, 'display', '-p', '#{pid}')),
    ];
    const ticksASecond = Number(scratch.run('getconf', 'CLK_TCK'));
    const before = ticksOf(all);
    await sleep(IDLE_SECONDS * 1000);
    const share = (ticksOf(all) - before) / ticksASecond / IDLE_SECONDS;
    const kilobytes = nodes.reduce((sum, pid) => sum + Number(scratch.run('ps', '-o', 'rss=', '-p', String(pid))), 0);
    return [
      { name: '50 idle instances, share of a core', value: share * 100, unit: '%', limit: 3 },
      {
        name: '50 idle instances, resident memory of engine and screen',
        value: (kilobytes * 1024) / 1e6,
        unit: 'MB',
        limit: 170,
      },
    ];
  });
}

/** User and system time, their own and their ended children's. Only Linux tells the children's. @param {number[]} pids */
function ticksOf(pids) {
  const fields = pids.flatMap((pid) =>
    readFileSync(`/proc/${pid}/stat`, 'utf8')
      .replace(/^.*\) /, '')
      .split(' ')
      .slice(11, 15),
  );
  return fields.reduce((sum, field) => sum + Number(field), 0);
}

/** What such a shell runs is counted as its children's time, and not yet as that of the Node above it. @param {string} pid */
function isResidentShell(pid) {
  return spawnSync('ps', ['-o', 'args=', '-p', pid], { encoding: 'utf8' }).stdout.trim() === '/bin/sh -s';
}
