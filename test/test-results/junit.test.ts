import { expect, test } from 'vitest';
import { project } from './project.ts';

const TESTS = `const { describe, it } = require('node:test');
  describe('add', () => {
    it('adds <two> numbers', () => {});
    it.skip('overflows', () => {});
    it('rounds', () => { throw new Error('\\x1b[31mno'); });
  });`;
const NAMES = ['failed: add > rounds', 'passed: add > adds <two> numbers', 'skipped: add > overflows'];
/** The reports of newer versions of Node also name each test's file. */
const IN_REPORT = NAMES.map((name) => expect.toBeOneOf([name, `${name} (a.test.js)`]));
const junitTo = (path) => `node --test --test-reporter=junit --test-reporter-destination=${path}`;
const report = (name) => `<testsuite name="s"><testcase classname="com.acme.AddTest" name="${name}"/></testsuite>`;

test.each(['"$KLIQUE_JUNIT"', "'odd place/out.xml'"])('reads the report that a command writes to %s', async (path) => {
  const { run } = project({ 'a.test.js': TESTS, 'odd place/.keep': '' });
  expect(await run(junitTo(path), { isPassive: true })).toMatchObject({ code: 1, tests: IN_REPORT, tookEffect: false });
});

test.each(['.', 'reports', 'build/test-results/test', 'core/target/surefire-reports', 'packages/a/test-results'])(
  'finds a report in %s',
  async (folder) => {
    const Makefile = `test:\n\tmkdir -p ${folder}\n\t${junitTo(`${folder}/TEST-a.xml`)}\n`;
    expect((await project({ 'a.test.js': TESTS, Makefile }).run('make test')).tests).toEqual(IN_REPORT);
  },
);

test('reads a report that a command redirects to, or puts in a folder that it names', async () => {
  const { run } = project({ 'a.test.js': TESTS, 'odd/.keep': '', 'write.sh': `#!/bin/sh\n${junitTo('$2/a.xml')}` });
  expect((await run('node --test --test-reporter=junit >odd/out.xml')).tests).toEqual(IN_REPORT);
  expect((await run('./write.sh --report-dir odd')).tests).toEqual(IN_REPORT);
});

test('an old report, a fixture and other XML are left alone', async () => {
  const write = "const { writeFileSync: w } = require('fs');";
  const { run } = project({
    'reports/old.xml': report('old'),
    'test/fixtures/.keep': '',
    'make.js': `${write} w('test/fixtures/a.xml', '${report('fixture')}'); w('coverage.xml', '<coverage/>');`,
  });
  expect(await run('node make.js && mkfifo junit.xml "$KLIQUE_JUNIT"')).toMatchObject({ code: 0, results: null });
});

test('a test that the log and two reports tell of counts once', async () => {
  const { run } = project({ 'a.test.js': TESTS });
  const tap = '--test-reporter=tap --test-reporter-destination=stdout';
  const ran = await run(`${junitTo('junit.xml')} ${tap}; cp junit.xml "$KLIQUE_JUNIT"`);
  expect(ran).toMatchObject({ counts: [1, 1, 1], tests: NAMES });
});

test('a report replaces the summary of its own run, and adds to the names of another', async () => {
  const { run } = project({ 'a.test.js': TESTS, 'out.txt': report('adds') });
  const ran = await run(`node --test; echo '1 example, 0 failures'; cp out.txt "$KLIQUE_JUNIT"`);
  expect(ran).toMatchObject({ counts: [2, 1, 1], tests: [...NAMES, 'passed: com.acme.AddTest > adds'].sort() });
});

test('a file that exits early is no test in a report either', async () => {
  const { run } = project({ 'a.test.js': `process.exit(0);\n${TESTS}` });
  expect(await run(junitTo('junit.xml'))).toMatchObject({ code: 0, counts: [0, 0, 0], tests: [] });
});

test('a report that was cut short gives only counts', async () => {
  const { run } = project({ 'out.txt': report('adds').replace('</testsuite>', '<testcase na') });
  expect(await run('cp out.txt "$KLIQUE_JUNIT"')).toMatchObject({ counts: [1, 0, 0], tests: null });
});
