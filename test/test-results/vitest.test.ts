import { mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../support/folder-with.ts';
import { testAnyJsRunner } from './any-js-runner.ts';
import { project } from './project.ts';

const VITEST = 'node_modules/.bin/vitest run --globals';

/** A folder of its own, since vitest writes its cache there. */
function runner() {
  const nodeModules = folderWith({});
  mkdirSync(join(nodeModules, '.bin'));
  symlinkSync(resolve('node_modules/vitest'), join(nodeModules, 'vitest'));
  symlinkSync('../vitest/vitest.mjs', join(nodeModules, '.bin/vitest'));
  return { nodeModules };
}

testAnyJsRunner(runner, 'vitest run --globals', '--reporter=verbose');

test("the project's reporters still run, and nothing counts twice", async () => {
  const reporters = "['tap-flat', ['junit', { outputFile: 'reports/unit.xml' }]]";
  const tests = `let tries = 0;
    it('settles', { retry: 2 }, () => expect(++tries).toBe(2));
    it.fails('is known to fail', () => expect(1).toBe(2));`;
  const files = { 'vitest.config.mjs': `export default { test: { reporters: ${reporters} } };`, 'a.test.js': tests };
  const { run, read } = project(files, runner());
  const ran = await run(`${VITEST} | cat`);
  expect(ran.tests, ran.log).toEqual(['passed: settles (a.test.js)', 'skipped: is known to fail (a.test.js)']);
  expect(ran.log).toContain('TAP version');
  expect(read('reports/unit.xml')).toContain('name="settles"');
});

test("names come with only the project's own reporter, and beside another runner's", async () => {
  const { run } = project(
    {
      'reporter.mjs': "export default class { onInit() { console.log('my reporter'); } }",
      'a.test.js': "it('in vitest', () => {});",
      'b.js': "require('node:test').test('in node', () => {});",
    },
    runner(),
  );
  const ran = await run(`${VITEST} --reporter=./reporter.mjs && node --test b.js && echo '  4 passing (2ms)'`);
  expect(ran).toMatchObject({ counts: [6, 0, 0], tests: ['passed: in node', 'passed: in vitest (a.test.js)'] });
  expect(ran.log).toContain('my reporter');
});
