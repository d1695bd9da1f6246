import type { TaskSummary } from '../../client/views/index.ts';
import { oneLine } from '../../text/printable.ts';
import { clip, count } from '../../text/words.ts';

// The words for the tests that a task's checks ran, gained and lost.

type Check = TaskSummary['checks'][number];

const MAX_NAME = 60;

/** As in "14 tests passed; 2 gained: a, b; none lost". Null for a check that is no test command. */
export function testFacts({ tests }: Check, maxNames: number): string | null {
  if (!tests) return null;
  if (tests === 'unknown') return 'klique cannot tell which tests ran';
  const { passed, failed, skipped, base, gained, lost } = tests;
  const named = (what: string, some: typeof lost) => {
    if (!some?.count) return null;
    const names = some.names.slice(0, maxNames).map((name) => clip(oneLine(name), MAX_NAME));
    return `${some.count} ${what}: ${[...names, ...(some.count > names.length ? ['…'] : [])].join(', ')}`;
  };
  const counts = [
    `${count(passed, 'test')} passed`,
    failed > 0 && `${failed} failed`,
    skipped > 0 && `${skipped} skipped`,
  ];
  const isCompared = gained !== null && lost !== null;
  const parts = [
    passed + failed + skipped === 0 ? 'no tests ran' : counts.filter(Boolean).join(', '),
    named('lost', lost),
    named('gained', gained),
    isCompared && gained.count + lost.count === 0 && 'none gained or lost',
    !isCompared && base && `${base.passed} passed on the base`,
    !tests.has_names && 'klique cannot tell their names',
  ];
  return parts.filter(Boolean).join('; ');
}

export function hasLostTests({ tests }: Check): boolean {
  if (!tests || tests === 'unknown') return false;
  return tests.lost ? tests.lost.count > 0 : tests.passed < (tests.base?.passed ?? 0);
}

/** Those that did not pass or that lost tests, and of the rest the one that says the most. */
export function tellingChecks(checks: readonly Check[]): Check[] {
  // At a tie the last wins, since the project's checks come last.
  const best = checks
    .filter(({ passed }) => passed)
    .toSorted((a, b) => weightOf(a) - weightOf(b))
    .at(-1);
  return checks.filter((check) => check === best || !check.passed || hasLostTests(check));
}

function weightOf({ tests }: Check): number {
  if (!tests) return 0;
  if (tests === 'unknown') return 1;
  return tests.gained ? 4 + tests.gained.count : tests.base ? 3 : 2;
}
