import type { TestCase } from '../test-results/results.ts';
import { wordsOf } from './request.ts';

// Compares two runs by the names of their tests.

/** A test that no longer passes. A `gone` one was not run at all. */
export type LostTest = Pick<TestCase, 'name' | 'file'> & { fate: 'gone' | 'skipped' | 'failed' };

export function titleOf({ name }: Pick<TestCase, 'name'>): string {
  return name.split(' > ').at(-1) ?? name;
}

export function passing(tests: readonly TestCase[]): TestCase[] {
  return tests.filter(({ status }) => status === 'passed');
}

/**
 * `gained` pass now and were not there. `lost` were, and do not pass now. A test that has only moved to another file or
 * suite is neither, nor is one whose name differs from run to run.
 */
export function compareTests(before: readonly TestCase[], after: readonly TestCase[]) {
  const exact = ({ file, name }: TestCase) => `${file} ${name}`;
  let [old, now] = unmatched(before, passing(after), exact);
  // A test that is skipped where it stood is lost, whatever passes under its name elsewhere.
  const fates = new Map(after.filter(({ status }) => status !== 'passed').map((test) => [exact(test), test.status]));
  const isStill = (test: TestCase) => fates.has(exact(test));
  const disabled = old.filter(isStill);
  old = old.filter((test) => !isStill(test));
  for (const key of [titleOf, steadyName]) [old, now] = unmatched(old, now, key);
  const lost = [...disabled, ...old].map(({ name, file, ...rest }): LostTest => {
    const fate = fates.get(exact({ name, file, ...rest }));
    return { name, file, fate: fate === 'skipped' || fate === 'failed' ? fate : 'gone' };
  });
  return { gained: now, lost };
}

/** The name without its numbers, temporary paths and parameters. */
function steadyName({ name }: TestCase): string {
  return name
    .replace(/\[.*\]$|\/(?:tmp|var|private)\/\S+/g, '')
    .replace(/\w+/g, (word) => (/^[\da-f]*$/i.test(word) && /\d/.test(word) ? '0' : word.replace(/\d+/g, '0')));
}

/** Whether most of the words of one title are in the other, as after a rewording. */
export function isLike(one: Pick<TestCase, 'name'>, other: Pick<TestCase, 'name'>): boolean {
  const [a = [], b = []] = [one, other].map((test) => wordsOf(titleOf(test)).filter((word) => word !== 'test'));
  return a.filter((word) => b.includes(word)).length * 2 > Math.max(a.length, b.length);
}

/** Takes out pairs with the same key, and returns what is left of each side. */
function unmatched(
  before: readonly TestCase[],
  after: readonly TestCase[],
  keyOf: (test: TestCase) => string,
): [TestCase[], TestCase[]] {
  const leftOver = (tests: readonly TestCase[], others: readonly TestCase[]) => {
    const counts = new Map<string, number>();
    for (const key of others.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
    return tests.filter((test) => {
      const left = counts.get(keyOf(test)) ?? 0;
      counts.set(keyOf(test), left - 1);
      return left <= 0;
    });
  };
  return [leftOver(before, after), leftOver(after, before)];
}
