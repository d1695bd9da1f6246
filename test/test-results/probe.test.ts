import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { project } from './project.ts';

const EVERY_KIND = { 'package.json': '{ "scripts": { "test": "jest" } }', 'go.mod': '', 'a.py': '' };
const read = (text) => project({ 'out.txt': text }).run('cat out.txt');

test('a command that can run no test gets no variable, and what it prints is not read', async () => {
  const ran = await project({ ...EVERY_KIND, notes: '1..1\nok 1 - a\n' }).run('true && grep . notes');
  expect(ran).toMatchObject({ code: 0, results: null, tookEffect: false });
  expect(ran.variables).toEqual({});
});

test('only the kinds of runner that the worktree may use get variables, and none in a passive run', async () => {
  const namesFor = async (files, isPassive) =>
    Object.keys((await project(files).run('sh -c :', { isPassive })).variables).sort();
  expect(await namesFor({ 'package.json': '{}' }, false)).toEqual(['KLIQUE_JUNIT']);
  expect(await namesFor({ 'server/go.mod': '' }, false)).toEqual(['GOENV', 'KLIQUE_JUNIT']);
  expect(await namesFor(EVERY_KIND, true)).toEqual(['KLIQUE_JUNIT']);
});

test('variables that no runner used have taken no effect, and leave no copy of go settings', async () => {
  const ran = await project(EVERY_KIND).runBothWays('node -p 1+1');
  expect(ran).toMatchObject({ code: 0, log: '2\n', results: null, tookEffect: false });
  expect(ran.variables.NODE_OPTIONS).toContain('jest.cjs');
  expect(existsSync(ran.variables.GOENV)).toBe(false);
});

test('the build has the files that runners load', () => {
  const files = readdirSync(join(inject('dist'), 'injected'), { recursive: true });
  expect(files).toEqual(expect.arrayContaining(['jest.cjs', 'python-records.py', 'python/sitecustomize.py']));
});

test.each([
  ['its plan first', '1..3\nok 1 adds\nnot ok 2 - rounds\nok 3 carries # skip later\n'],
  ['its plan last', 'ok 1 adds\nnot ok 2 - rounds\nnot ok 3 carries # TODO\n1..3\n'],
])('plain TAP with %s is read', async (_, text) => {
  expect((await read(text)).tests).toEqual(['failed: rounds', 'passed: adds', 'skipped: carries']);
});

test('words that only look like results are none', async () => {
  expect(
    (await read('ok\nok 200 from the server\n✔ built (12ms)\nPASS a.js\n  fine\nrunning 3 tests\n3 files in 0.5s\n'))
      .results,
  ).toBeNull();
});

test.each([
  ['5 examples, 1 failure, 1 pending', [3, 1, 1]],
  ['5 runs, 9 assertions, 1 failures, 1 errors, 1 skips', [2, 2, 1]],
  [' 3 pass\n 1 skip\n 1 fail', [3, 1, 1]],
  ['ok | 3 passed | 0 failed | 1 ignored (9ms)', [3, 0, 1]],
  ['OK (3 tests, 4 assertions)', [3, 0, 0]],
])('the summary %j gives counts', async (text, counts) => {
  expect(await read(text)).toMatchObject({ counts, tests: null });
});

test('a log whose middle was cut gives only counts', async () => {
  const { run } = project({ 'a.test.js': "require('node:test').test('adds', () => {});" });
  const ran = await run('node --test; yes 0123456789012345678901234567890123456789 | head -c 26000000');
  expect(ran).toMatchObject({ counts: [1, 0, 0], tests: null });
});

test('long and repetitive lines hide no result', async () => {
  const pieces = [
    ' ',
    '1',
    '# ',
    '--- PASS: ',
    'ok  \t',
    '=== RUN ',
    'a.py::',
    '\x1b[',
    '1 passed, ',
    ' (1',
    '=',
    'a/',
  ];
  const noise = pieces.flatMap((piece) =>
    ['', 'ok 1 ', '✔ ', ' ✓ ', 'PASS '].map((start) => `${start}${piece.repeat(20_000)}!`),
  );
  const ran = await read(`${noise.join('\n')}\nTAP version 13\nok 1 - adds\n1..1\n`);
  expect(ran.tests).toEqual(['passed: adds']);
});
