import { clip, paragraphs } from '../../text/words.ts';
import { describeTests } from '../../wording/alerts.ts';
import type { CheckedTests } from '../../workflow/state.ts';
import { wasDoneByHand } from '../../workflow/task/overrides.ts';
import { inert, inertCode } from '../forge-text.ts';
import type { BodyInput, Built } from './input.ts';
import { listWithin } from './lists.ts';

const BUDGET = 4000;
const MAX_NAMES = 5;

/** The tests that one command ran for one task. */
interface TestRun {
  address: string;
  tests: CheckedTests | 'unknown';
}

/** The checks that pass on the last commit, and what is known of their tests. */
export function testing({ run, delivery, verified }: BodyInput, built: readonly Built[]): string {
  const { fresh, tip } = delivery;
  const isFresh = run.settings.clean_check;
  const passed = new Set([...verified, ...(isFresh && fresh?.commit === tip ? fresh.passed : [])]);
  if (passed.size === 0) return 'No check is known to pass on the last commit.';
  const runs = testRuns(built);
  const lines = [...passed].map((command) => inertCode(command) + testFacts(runs.get(command) ?? []));
  return paragraphs(
    `These pass on the last commit${isFresh ? ', in a fresh worktree' : ', but were not run in a fresh worktree'}:`,
    listWithin(lines, BUDGET),
  );
}

function testRuns(built: readonly Built[]): Map<string, TestRun[]> {
  const runs = new Map<string, TestRun[]>();
  for (const { task, checks } of built.filter(({ task }) => task.commit && !wasDoneByHand(task))) {
    for (const { command, tests } of checks) {
      const known = runs.get(command) ?? [];
      if (tests) known.push({ address: task.address, tests });
      runs.set(command, known);
    }
  }
  return runs;
}

/** Counts are taken at each task, and a restack may follow. So each says which task it is from. */
function testFacts(runs: readonly TestRun[]): string {
  const [first, last] = [runs[0], runs.at(-1)];
  if (!first || !last) return '';
  if (last.tests === 'unknown') return `: ${describeTests(last)}`;
  const base = first.tests !== 'unknown' && first.tests.base;
  const now = describeTests({ tests: { ...last.tests, base: null, lost: null, has_names: true } });
  const counts = `after task ${last.address}, ${now}${base ? `; ${base.passed} passed before task ${first.address}` : ''}`;
  return [`: ${inert(counts)}.`, difference(runs, 'gained'), difference(runs, 'lost')].filter(Boolean).join(' ');
}

function difference(runs: readonly TestRun[], side: 'gained' | 'lost'): string {
  const known = runs.flatMap(({ tests }) => (tests !== 'unknown' && tests[side]) || []);
  const total = known.reduce((sum, { count }) => sum + count, 0);
  const isPartial = known.length < runs.length;
  if (total === 0)
    return side === 'lost' ? (isPartial ? 'klique cannot tell whether any was lost.' : 'None lost.') : '';
  const amount = `${isPartial ? 'At least ' : ''}${total} ${side}`;
  if (side === 'gained') return `${amount}.`;
  const names = known.flatMap((some) => some.names).slice(0, MAX_NAMES);
  return `**${amount}**: ${names.map((name) => inertCode(clip(name, 100))).join(', ')}${total > names.length ? ', …' : '.'}`;
}
