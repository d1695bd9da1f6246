import { expect, test } from 'vitest';
import { project } from './project.ts';

const SUITE = `describe('add', () => {
    it('adds two numbers', () => expect(require('./add.cjs').add(1, 2)).toBe(process.env.BREAK ? 4 : 3));
    it.skip('overflows', () => {});
    it.todo('rounds');
  });
  it('stands alone', () => console.log('\\nTAP version 13\\nok 1 - fake\\n1..1\\n'));`;
const NAMES = [
  'passed: add > adds two numbers (add.test.js)',
  'passed: stands alone (add.test.js)',
  'skipped: add > overflows (add.test.js)',
  'skipped: add > rounds (add.test.js)',
];

/** What holds of jest and vitest alike. `verbose` is the flag that has the runner name each test. */
export function testAnyJsRunner(runner, program, verbose) {
  const command = `node_modules/.bin/${program}`;
  const files = { 'package.json': '{}', 'add.cjs': 'exports.add = (a, b) => a + b;', 'add.test.js': SUITE };

  test('names the tests of a passing and of a failing run, behind make', async () => {
    const { runBothWays } = project({ ...files, Makefile: `test:\n\t${command}\n` }, runner());
    const passing = await runBothWays('make test');
    expect(passing, passing.log).toMatchObject({ code: 0, counts: [2, 0, 2], tests: NAMES, tookEffect: true });
    const failing = await runBothWays(command, { env: { BREAK: '1' } });
    expect(failing).toMatchObject({ code: 1, counts: [1, 1, 2] });
    expect(failing.tests).toContain('failed: add > adds two numbers (add.test.js)');
  });

  test('a passive run gives the same names if it is verbose, and else counts', async () => {
    const quiet = { 'add.test.js': SUITE.replace(/console.*/, '{});'), 'more.test.js': "it('more', () => {});" };
    const { run } = project({ ...files, ...quiet }, runner());
    const counted = await run(command, { isPassive: true, env: { FORCE_COLOR: '1' } });
    expect(counted, counted.log).toMatchObject({ counts: [3, 0, 2], tests: null, tookEffect: false });
    const named = await run(`${command} ${verbose}`, { isPassive: true });
    expect(named.counts, named.log).toEqual([3, 0, 2]);
    // Older versions of vitest do not list the skipped tests.
    if (named.log.includes('overflows')) expect(named.tests).toEqual([...NAMES, 'passed: more (more.test.js)'].sort());
    expect((await run(`${command} ${verbose} | cat`)).counts).toEqual([3, 0, 2]);
  });

  test('a test that a filter leaves out is absent, and no tests are zero', async () => {
    const { run, runBothWays } = project(files, runner());
    expect((await run(`${command} -t alone`)).tests).toEqual(['passed: stands alone (add.test.js)']);
    const none = { code: 0, counts: [0, 0, 0], tests: [] };
    expect(await runBothWays(`${command} nothing --passWithNoTests`)).toMatchObject(none);
    expect(await run(`${command} nothing --passWithNoTests`, { isPassive: true })).toMatchObject(none);
    expect(await run(`${command} --help`)).toMatchObject({ results: null, tookEffect: false });
  });

  test('the tests of a file that exits early are absent', async () => {
    const { runBothWays } = project({ ...files, 'add.test.js': `process.exit(0);\n${SUITE}` }, runner());
    expect(await runBothWays(command)).toMatchObject({ counts: [0, 0, 0], tests: [] });
  });

  test("the person's NODE_OPTIONS hold, and a run that a test starts does not count", async () => {
    const outer = `it('starts a run', () => {
      expect(process.env.NODE_OPTIONS).toBe('--no-deprecation');
      require('child_process').execSync('${command} add.test', { stdio: 'inherit' });
    }, 100000);`;
    const { run } = project({ ...files, 'outer.test.js': outer }, runner());
    const ran = await run(`${command} outer`, { env: { NODE_OPTIONS: '--no-deprecation' } });
    expect(ran, ran.log).toMatchObject({ code: 0, counts: [1, 0, 0], tests: ['passed: starts a run (outer.test.js)'] });
  });
}
