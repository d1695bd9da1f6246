import { expect, test } from 'vitest';
import { Request } from '../../src/inspection/request.ts';

const TESTS = [
  { name: 'add > adds up', file: 'test/math.test.js' },
  { name: 'parses xx.json', file: 'test/locales.test.js' },
];
const removed = (text, files = []) => new Request(files, text, []).removedAmong(TESTS).map(({ name }) => name);

test.each([
  'Delete the temporary workaround without breaking existing tests.',
  'Remove the unused import, then run the tests.',
  'Rename the variable `a` to `left`. Remove dead code and verify all tests pass.',
  'Replace the loop with a sum and add tests.',
  'Remove the duplicated code from `src/math.js` and make sure that `test/math.test.js` still passes.',
  'Remove the debug logging so that `node --test test/math.test.js` prints nothing else.',
  'Remove the second branch in `add`.',
  'Remove the unused import from test/math.test.js.',
  'Delete test/old.test.js.',
  'Do not remove or skip any tests.',
])('"%s" removes no test', (text) => {
  expect(removed(text)).toEqual([]);
});

test.each([
  'Remove the test "adds up".',
  'The test `adds up` should be deleted.',
  'Remove `add()` and its tests.',
  'Drop the tests in test/math.test.js, then run the suite.',
  'Delete `test/math.test.js`.',
])('"%s" removes that one', (text) => {
  expect(removed(text)).toEqual(['add > adds up']);
});

test('a test that is made of a deleted file goes with it', () => {
  expect(removed('', [{ path: 'i18n/xx.json', action: 'delete' }])).toEqual(['parses xx.json']);
});

test.each([
  ['Update the README and run the tests.', 'test/a.test.js', [], false],
  ['Return a string, and update the tests.', 'test/a.test.js', [], true],
  ['Change the signature of `add`, and update all callers.', 'test/a.test.js', [], true],
  ['Add `mul`. Do not change the old tests.', 'test/a.test.js', ['test/a.test.js'], false],
  ['Add `mul`.', 'src/lib.rs', ['src/lib.rs'], false],
  ['Round down, as this test shows.', 'src/lib.rs', ['src/lib.rs'], true],
])('whether "%s" changes the tests in %s', (text, path, listed, does) => {
  const files = listed.map((one) => ({ path: one, action: 'modify' }));
  expect(new Request(files, text, []).changesTests(path)).toBe(does);
});
