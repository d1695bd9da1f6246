import { describe, expect, test } from 'vitest';
import { project } from './project.ts';

const HEAD = "const { describe, it, test } = require('node:test'); const assert = require('node:assert');\n";
const FILES = {
  'add.js': 'exports.add = (a, b) => a + b;',
  'add.test.js': `${HEAD} const { add } = require('./add.js');
    describe('add', () => {
      it('adds two numbers', () => assert.equal(add(1, 2), 3));
      describe('with # and \\\\', () => { it('carries (1)', () => {}); });
      it.skip('overflows', () => {});
      it('rounds', { todo: true }, () => assert.fail());
    });
    test('stands alone', () => assert.ok(!process.env.BREAK, 'ok 9 - quoted\\n✔ quoted (1.5ms)'));`,
};
const NAMES = [
  'passed: add > adds two numbers',
  'passed: add > with # and \\ > carries (1)',
  'passed: stands alone',
  'skipped: add > overflows',
  'skipped: add > rounds',
];
const withoutFiles = ({ tests }) => tests?.map((line) => line.replace(/ \([\w/]+\.test\.js\)$/, ''));

/** What holds of node:test on every Node. `runner` is called in each test. */
export function testAnyNode(runner) {
  describe.each(['', ' --test-reporter=tap', ' --test-reporter=spec', ' --test-reporter=dot'])(
    'node --test%s',
    (flag) => {
      const command = `node --test${flag}`;

      test('names the tests of a passing and of a failing run', async () => {
        const { runBothWays } = project(FILES, runner());
        const passing = await runBothWays(command);
        expect(withoutFiles(passing), passing.log).toEqual(NAMES);
        expect(passing).toMatchObject({ code: 0, counts: [3, 0, 2], tookEffect: flag.endsWith('dot') });
        const failing = await runBothWays(command, { env: { BREAK: '1', FORCE_COLOR: '1' } });
        expect(failing, failing.log).toMatchObject({ code: 1, counts: [2, 1, 2] });
        expect(withoutFiles(failing)).toContain('failed: stands alone');
      });

      test('a file that exits early or does not load has no tests, even beside a plain script', async () => {
        const { run, write } = project({ ...FILES, 'add.js': 'process.exit(0);' }, runner());
        expect(await run(command)).toMatchObject({ code: 0, counts: [0, 0, 0], tests: [] });
        write('plain.test.js', "require('node:assert').ok(true);");
        expect(await run(command)).toMatchObject({ code: 0, counts: [1, 0, 0] });
        write('add.js', 'not JavaScript');
        expect(await run(command)).toMatchObject({ code: 1, counts: [1, 0, 0] });
      });

      test('plain scripts are counted and not named', async () => {
        const script = "require('node:assert').ok(true);";
        const { run } = project({ 'test/a.js': script, 'test/b.js': script, 'test/data.js': '' }, runner());
        expect(await run(command)).toMatchObject({ code: 0, counts: [2, 0, 0], tests: null });
      });

      test('a test that a filter leaves out is absent', async () => {
        const ran = await project(FILES, runner()).run(`${command} --test-name-pattern=alone`);
        expect(withoutFiles(ran), ran.log).toEqual(['passed: stands alone']);
      });
    },
  );

  test('no test file gives zero tests', async () => {
    expect(await project({}, runner()).run('node --test')).toMatchObject({ counts: [0, 0, 0], tests: [] });
  });

  test('two failing runs in one command are both read', async () => {
    const spec = 'node --test --test-reporter=spec';
    const ran = await project(FILES, runner()).run(`${spec}; ${spec}; node --test`, { env: { BREAK: '1' } });
    expect(ran.counts, ran.log).toEqual([6, 3, 6]);
  });
}
