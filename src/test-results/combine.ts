import type { Places } from './places.ts';
import type { TestCase, TestResults } from './results.ts';
import { type Counts, MAX_TESTS, type TestRun, totalOf } from './test-run.ts';

const MAX_NAME_LENGTH = 1000;
const MAX_TITLE_WORDS = 40;

/** Adds up the runs. Several sources may tell of one run, so they come best first, and a repeat is left out. */
export function combine(sources: readonly (readonly TestRun[])[], places: Places): TestResults | null {
  let runs: TestRun[] = [];
  for (const source of sources.filter(({ length }) => length > 0)) {
    const runners = new Set(runs.map(({ runner }) => runner).filter((runner) => !/^(?:junit|node:test)$/.test(runner)));
    const titles = new Set(
      runs.flatMap(({ tests }) => tests ?? []).map(({ name }) => wordsOf(titleIn(name)).join(' ')),
    );
    const fresh = source.filter((run) => !runners.has(run.runner) && !isRepeat(run.tests ?? [], titles));
    runs = [...withoutCountsOf(fresh, runs), ...fresh];
  }
  if (runs.length === 0) return null;
  const counts = sumOf(runs);
  const tests = runs.flatMap((run) => run.tests ?? []);
  // A runner with no tests, beside one that only counts, does not make the names known.
  const isNamed =
    tests.length > 0 || runs.every((run) => run.tests) || runs.some(hasLostTests) || totalOf(counts) === 0;
  if (!isNamed || tests.length > MAX_TESTS) return { ...counts, tests: null };
  const stable = (test: TestCase) => ({ ...test, name: places.withoutWorktree(test.name).slice(-MAX_NAME_LENGTH) });
  return { ...counts, tests: tests.map(stable) };
}

/** A file of node:test's that ended early, beside plain scripts. */
function hasLostTests(run: TestRun): boolean {
  return run.tests?.length === 0 && totalOf(run) > 0;
}

/** Each reporter has its own way to put suites before a title, so only the ends of names are compared. */
function isRepeat(tests: readonly TestCase[], titles: ReadonlySet<string>): boolean {
  const sample = titles.size > 0 ? tests.slice(0, 200) : [];
  const known = sample.filter(({ name }) =>
    wordsOf(name).some((_, index, words) => titles.has(words.slice(index).join(' '))),
  );
  return known.length * 2 > sample.length;
}

/** Takes out the runs that only count what `fresh` names. */
function withoutCountsOf(fresh: readonly TestRun[], runs: readonly TestRun[]): TestRun[] {
  const totals = new Set([...fresh, sumOf(fresh)].map(totalOf));
  const isAllNamed = totals.has(totalOf(sumOf(runs.filter(({ tests }) => !tests))));
  return runs.filter((run) => run.tests || !(isAllNamed || totals.has(totalOf(run))));
}

function sumOf(runs: readonly Counts[]): Counts {
  const sum = (status: keyof Counts) => runs.reduce((total, run) => total + run[status], 0);
  return { passed: sum('passed'), failed: sum('failed'), skipped: sum('skipped') };
}

function titleIn(name: string): string {
  return name.split(' > ').at(-1) ?? name;
}

function wordsOf(text: string): string[] {
  return (text.match(/[\p{L}\p{N}_]+/gu) ?? [text]).slice(-MAX_TITLE_WORDS);
}
