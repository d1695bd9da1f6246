import { setTimeout as sleep } from 'node:timers/promises';
import { signal } from '../../src/system/processes/end.ts';
import { processesOf } from '../support/leftovers.ts';
import { Random } from '../workflow/simulation/random.ts';

/** About as many as a round with no further features has room for. */
export const KILLS_A_ROUND = 28;
const FURTHER_KILLS = { alerts: 4, queue: 8, watch: 20 };
// The supervisor gives up after 30 early deaths in a row, as it should.
const MAX_ENGINES_IN_A_ROW = 28;
const LOOK_MS = 15;

const isEngine = ({ command }) => /^\S*node (?:--\S+ )*\S*engine\.js$/.test(command);
const isSupervisor = ({ command }) => command.includes('klique-supervisor');
const isAgent = ({ command }) => /^\S*sh \S*\/bin\/agent /.test(command);
const isLauncher = ({ command }) => /^\S*sh \S*\/launch\.sh$/.test(command);
const isTmux = ({ command }) => /^tmux.* start-server/.test(command);
// The remote stands for another machine.
const isRemote = ({ command }) => /receive-pack|unpack-objects|pre-receive/.test(command);

/** Each gives what it kills out of the round's processes, or nothing when its time has not come. */
const VICTIMS = {
  engine: (all) => all.filter(isEngine),
  agent: (all) => all.filter(isAgent),
  /** With its launcher and its git, so that nothing records how it ended. */
  pane: (all) => (all.some(isAgent) ? all.filter(isLauncher).map(({ pid }) => ({ pid: -pid })) : []),
  tmux: (all) => all.filter(isTmux),
  'engine+tmux': (all) => (all.some(isEngine) ? [...all.filter(isEngine), ...all.filter(isTmux)] : []),
  /** As in a power cut, but for what the disk had not yet written. */
  everything: (all) => [...all.filter(isSupervisor), ...all.filter(isEngine), ...all.filter((one) => !isRemote(one))],
};
const ODDS = { engine: 10, agent: 1, pane: 1, tmux: 3, 'engine+tmux': 1, everything: 4 };
const DECK = Object.entries(ODDS).flatMap(([victim, odds]) => Array(odds).fill(victim));

/** Kills until the round is over. Moments are counted in history entries, so a slow machine gets as many. */
export async function killAtRandom(round, wanted) {
  const random = new Random(-round.seed);
  const entry = () => round.progress;
  const room = round.features.reduce((sum, feature) => sum + (FURTHER_KILLS[feature] ?? 0), KILLS_A_ROUND);
  const limit = Math.min(wanted, room);
  const stride = Math.ceil((room * 4) / limit);
  for (let inARow = 0; round.kills.length < limit && inARow < MAX_ENGINES_IN_A_ROW; ) {
    // Now and then the next blow falls while klique is still recovering from the last.
    const awaited = entry() + (random.chance(0.2) ? 0 : 1 + random.below(stride));
    const [victim, delayMs] = [random.pick(DECK), random.below(12) * random.below(20)];
    while (!round.isOver && entry() < awaited) await sleep(LOOK_MS);
    await sleep(delayMs);
    while (!round.isOver && !strike(round, victim)) await sleep(LOOK_MS);
    if (round.isOver) return;
    round.kills.push({ victim, entry: entry() });
    inARow = victim === 'everything' ? 0 : inARow + Number(victim.startsWith('engine'));
  }
}

export function strike(round, victim) {
  const find = () => VICTIMS[victim](processesOf(round.box));
  let targets = find();
  if (targets.length === 0) return false;
  do {
    for (const { pid } of targets) signal(pid, 'SIGKILL');
    // One of them may have forked since the list was made.
    targets = victim === 'everything' ? find() : [];
  } while (targets.length > 0);
  round.isDown ||= victim === 'everything';
  return true;
}
