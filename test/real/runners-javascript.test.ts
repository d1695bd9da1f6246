import { describe, expect, test } from 'vitest';
import { testAnyJsRunner } from '../test-results/any-js-runner.ts';
import { testAnyNode } from '../test-results/any-node.ts';
import { project } from '../test-results/project.ts';
import { runnerSetup } from './support/install-runners.ts';

describe.each(['node-18', 'node-22', 'node-24'])('%s', (name) => testAnyNode(() => runnerSetup(name)));

describe.each(['vitest-1', 'vitest-3'])('%s', (name) =>
  testAnyJsRunner(() => runnerSetup(name), 'vitest run --globals', '--reporter=verbose'),
);

describe.each(['jest', 'jest-29', 'jest-27'])('%s', (name) => {
  testAnyJsRunner(() => runnerSetup(name), 'jest', '--verbose');

  test("workspaces, workers, retries and the project's own reporter", async () => {
    const manifest = (id) =>
      JSON.stringify({ name: id, scripts: { test: 'jest -w 2' }, jest: { reporters: ['<rootDir>/../../mine.js'] } });
    const files = {
      'package.json': '{ "workspaces": ["packages/*"] }',
      'mine.js': "module.exports = class { onRunComplete() { console.log('my reporter'); } };",
      'packages/a/package.json': manifest('a'),
      'packages/a/one.test.js': "jest.retryTimes(2); let n = 0; it('settles', () => expect(++n).toBe(2));",
      'packages/a/two.test.js': "it('two', () => {});",
      'packages/b/package.json': manifest('b'),
      'packages/b/one.test.js': "it('one', () => {});",
    };
    const ran = await project(files, runnerSetup(name)).runBothWays('npm test --workspaces');
    expect(ran.tests, ran.log).toEqual([
      'passed: one (packages/b/one.test.js)',
      'passed: settles (packages/a/one.test.js)',
      'passed: two (packages/a/two.test.js)',
    ]);
    expect(ran.log).toContain('my reporter');
  });
});

test('mocha names its tests, once each, however it is run', async () => {
  const suite =
    "describe('add', () => { it('adds', () => {}); it('rounds'); it('fails', () => { throw Error(); }); });";
  const { runBothWays, run } = project({ 'test/a.js': suite }, runnerSetup('mocha'));
  const tests = ['failed: add > fails', 'passed: add > adds', 'skipped: add > rounds'].map(
    (line) => `${line} (test/a.js)`,
  );
  const named = { code: 1, counts: [1, 1, 1], tests };
  expect(await runBothWays('mocha')).toMatchObject(named);
  for (const flags of [
    '-R dot --check-leaks',
    '--parallel --jobs 2',
    '--expose-gc',
    '-R xunit -O output="$KLIQUE_JUNIT"',
  ])
    expect(await run(`mocha ${flags}`), flags).toMatchObject(named);
  expect((await run('mocha -g adds')).tests).toEqual([tests[1]]);
  expect(await run('mocha', { isPassive: true })).toMatchObject({ counts: [1, 1, 1], tests: null });
});
