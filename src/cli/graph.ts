import { oneLine } from '../text/printable.ts';
import { clip, count, someOf } from '../text/words.ts';
import { bold, dim, plain } from './output.ts';

interface GraphTask {
  address: string;
  title: string;
  needs?: { id: string; why: string }[];
  round?: number | null;
}

const MAX_TITLE_CHARS = 60;
const MAX_IDS = 8;
const SECTIONS = '  A PR section that builds on another still waits for all of that one.';

/** Draws the tasks to be built in rounds, each with what it needs and why. Fewer than two make no graph. */
export function renderGraph(all: readonly GraphTask[], sections: number): string | null {
  const tasks = all.filter(({ round }) => round);
  if (tasks.length < 2) return null;
  const rounds: GraphTask[][] = [];
  for (const task of tasks) {
    const at = (task.round ?? 1) - 1;
    if (!rounds[at]?.push(task)) rounds[at] = [task];
  }
  const reasons = new Set(tasks.flatMap(({ needs = [] }) => needs.map(({ why }) => why)));
  if (rounds.length === tasks.length && reasons.size === 1)
    return plain(`With --fast, each task still needs the one before it (${[...reasons].join()}).`);

  const width = tasks.reduce((widest, { address }) => Math.max(widest, address.length), 0);
  const margin = `round ${rounds.length}`.length + 2;
  const lines = rounds.flatMap((round, at) =>
    round.flatMap(({ address, title, needs = [] }, place) => {
      const label = place === 0 ? `round ${at + 1}` : '';
      const isLast = place === round.length - 1;
      const joint = place === 0 ? (isLast ? '─' : '┬') : isLast ? '└' : '├';
      const under = `  ${' '.repeat(margin)}${isLast ? ' ' : '│'} ${' '.repeat(width)}  `;
      return [
        plain(`  ${label.padEnd(margin)}${joint} ${address.padEnd(width)}  ${clip(oneLine(title), MAX_TITLE_CHARS)}`),
        ...byReason(needs).map((line) => dim(under + line)),
      ];
    }),
  );
  const heading = `With --fast: ${count(tasks.length, 'task')} in ${count(rounds.length, 'round')}`;
  return [
    `${bold(heading)}. Those of one round need nothing of each other.`,
    ...lines,
    ...(sections > 1 ? [dim(SECTIONS)] : []),
  ].join('\n');
}

function byReason(needs: readonly { id: string; why: string }[]): string[] {
  const ids = new Map<string, string[]>();
  for (const { id, why } of needs) if (!ids.get(why)?.push(id)) ids.set(why, [id]);
  return [...ids].map(([why, some]) => oneLine(`needs ${someOf(some, MAX_IDS)} (${why})`));
}
