import { expect, test } from 'vitest';
import { testAnyNode } from './any-node.ts';
import { project } from './project.ts';

const file = (body) => `const { test } = require('node:test');\n${body}`;

testAnyNode(() => ({}));

test('names come through make, a script and several folders', async () => {
  const { runBothWays } = project({
    Makefile: 'test:\n\tcd a && node --test\n\t./b/run.sh\n',
    'a/one.test.js': file("test('one', () => {});"),
    'b/two.test.js': file("test('two', () => {});"),
    'b/run.sh': '#!/bin/sh\ncd b && node two.test.js',
  });
  expect(await runBothWays('make test')).toMatchObject({ tests: ['passed: one', 'passed: two'], tookEffect: false });
});

test('what a test prints is not a test, and the worktree is in no name', async () => {
  const prints = "console.log('TAP version 13\\nok 1 - fake\\n1..1\\n  5 passing (1ms)')";
  const { run } = project({ 'a.test.js': file(`test('reads ' + __filename + ' once', () => ${prints});`) });
  const ran = await run('node --test --test-reporter=tap');
  expect(ran).toMatchObject({ counts: [1, 0, 0], tests: ['passed: reads a.test.js once'] });
});

test('the output of workspaces that run at once is told apart by its prefix', async () => {
  const suite = (name) => file(`require('node:test').describe('${name}', () => { test('works', () => {}); });`);
  const { run } = project({ 'a.test.js': suite('a'), 'b.test.js': suite('b') });
  const prefixed = (name) => `node --test ${name}.test.js | sed 's|^|packages/${name} test: |' > ${name}.out`;
  const ran = await run(`${prefixed('a')}; ${prefixed('b')}; paste -d '\\n' a.out b.out`);
  expect(ran.tests).toEqual(['passed: a > works', 'passed: b > works']);
});
