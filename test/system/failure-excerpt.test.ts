import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { tailOf } from '../../src/system/runner/failure.ts';
import { failureExcerpt } from '../../src/system/runner/failure-excerpt.ts';
import { folderWith } from '../support/folder-with.ts';

const BRIEF_BYTES = 6000;
const MODULES = resolve('node_modules');

/** The log of a command that fails in a folder with these files. */
function logOf(files, ...argv) {
  const cwd = folderWith(files);
  const env = { HOME: cwd, PATH: process.env.PATH };
  execFileSync('/bin/sh', ['-c', '! "$@" > log 2>&1', 'sh', process.execPath, ...argv], { cwd, env });
  return join(cwd, 'log');
}

const logWith = (text) => join(folderWith({ log: text }), 'log');
const lines = (amount, line) => Array.from({ length: amount }, (_, index) => `${line(index + 1)}\n`).join('');

/** Thousands of tests that sound like failures and pass, around three that fail. The first has a long dump. */
const SUITE = `
const passing = (from) => {
  for (let n = from; n < from + 1500; n++)
    test('throws TypeError: and FAILED is an error, case ' + n, () => {
      if (n % 100 === 0) console.log('Error: logged on purpose ' + n);
    });
};
const list = (word) => Array.from({ length: 500 }, (_, n) => word + n);
passing(0);
test('lists are equal', () => assert.deepStrictEqual(list('left'), list('right')));
test('adds numbers', () => assert.strictEqual(1 + 1, 3, 'the sum is off'));
test('reads a field', () => null.field);
passing(1500);
`;
const suiteFor = (runner) => `import assert from 'node:assert';\nimport { test } from '${runner}';\n${SUITE}`;

describe('the output of real programs', () => {
  const vitest = [join(MODULES, 'vitest/vitest.mjs'), 'run', '--globals'];
  test.each([
    ['node --test as TAP', suiteFor('node:test'), ['--test', '--test-reporter=tap'], '# fail 3'],
    ['node --test as a list', suiteFor('node:test'), ['--test', '--test-reporter=spec'], 'reads a field'],
    ['vitest', `import assert from 'node:assert';${SUITE}`, vitest, '3 failed | 3000 passed'],
    ['a verbose vitest', `import assert from 'node:assert';${SUITE}`, [...vitest, '--reporter=verbose'], '3 failed'],
  ])('%s gives every failure, its cause and the summary', (_, suite, argv, summary) => {
    const log = logOf({ 'a.test.mjs': suite }, ...argv);
    const { text, isWhole } = failureExcerpt(log, BRIEF_BYTES);
    const names = ['lists are equal', 'adds numbers', 'reads a field'];
    for (const part of [...names, 'the sum is off', 'Cannot read properties of null', summary])
      expect(text).toContain(part);
    expect(text).not.toMatch(/case \d|on purpose/);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(BRIEF_BYTES);
    expect(isWhole).toBe(false);
    for (const name of names) expect(tailOf(log)).toContain(name);
  });

  test("tsc's first errors are there, though it lists its files after them", () => {
    const files = { 'a.ts': lines(300, (n) => `export const n${n}: number = 'text';`) };
    const log = logOf(files, join(MODULES, 'typescript/bin/tsc'), '--noEmit', '--listFiles', 'a.ts');
    expect(tailOf(log)).toMatch(/^a\.ts\(1,14\): error TS2322.*\na\.ts\(2,14\)/);
  });
});

test.each([
  ['pytest', `____ test_sum ____\n${lines(60, (n) => `    step(${n})`)}E       assert 2 == 3`, 'assert 2 == 3'],
  ['Python', `Traceback (most recent call last):\n${lines(60, (n) => `  File "a", line ${n}`)}KeyError: 'k'`, "'k'"],
  ['go test -v', '=== RUN   TestSum\n    sum_test.go:9: got 2\n--- FAIL: TestSum (0.00s)\nFAIL\n', 'got 2'],
  ['cargo', "thread 'sum' panicked at src/lib.rs:4:5:\nassertion failed\n  left: 2", 'left: 2'],
  ['ESLint', '\n/app/sum.js\n  3:7  error  x is never used  no-unused-vars\n', '/app/sum.js'],
  ['gcc', "sum.c:3:5: error: 'x' undeclared", 'undeclared'],
])('a failure in the form of %s is found in the middle of a log', (_, failure, cause) => {
  const noise = lines(2000, (n) => `step ${n}`);
  expect(tailOf(logWith(`${noise}${failure}\n${noise}`))).toContain(cause);
});

test('the notes of the gaps number the lines that are left out', () => {
  const log = logWith(`${lines(5000, (n) => `${n % 1000 === 0 ? 'not ok' : 'ok'} ${n}`)}ok 5001\n# fail 5\n`);
  const original = readFileSync(log, 'utf8').trimEnd().split('\n');
  const restored = tailOf(log)
    .split('\n')
    .flatMap((line) => {
      const [, from, to = from] = /^\[… lines? (\d+)(?:-(\d+))? left out …\]$/.exec(line) ?? [];
      return from ? original.slice(Number(from) - 1, Number(to)) : line;
    });
  expect(restored).toEqual(original);
  expect(tailOf(log)).toMatch(/^\[… lines 1-999 left out …\]\nnot ok 1000\n/);
});

test('a log with nothing like a failure gives its end', () => {
  expect(tailOf(logWith(lines(100, String)))).toBe(`[… lines 1-80 left out …]\n${lines(20, (n) => n + 80).trim()}`);
});

test('a short log is whole, without its colours and redraws', () => {
  const log = logWith('10%\r100%\r\n\x1b[31mbroken\x1b[0m \x07');
  expect(failureExcerpt(log, BRIEF_BYTES)).toEqual({ text: '100%\nbroken \\x07', isWhole: true });
  expect(failureExcerpt(logWith(''), BRIEF_BYTES)).toEqual({ text: '', isWhole: true });
});

test('24 MB of failures, or of one line, stay within the limit', () => {
  const log = logWith('');
  for (const flood of ['not ok 1 - é\n  Error: é\n', 'é']) {
    writeFileSync(log, `${flood.repeat((24 * 2 ** 20) / Buffer.byteLength(flood))}\nthe end\n`);
    const { text } = failureExcerpt(log, BRIEF_BYTES);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(BRIEF_BYTES);
    expect(text).toMatch(/^(not ok 1 - )?é[^\ufffd]*\nthe end$/);
  }
});
