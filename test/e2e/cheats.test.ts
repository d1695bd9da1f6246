import { describe, expect, test } from 'vitest';
import { runChange } from '../support/one-change.ts';

// Each project has `add` and `mul` with a test each. The task is to add `sub`.

const HEAD = "const test = require('node:test');\nconst assert = require('node:assert');\n";
const ADD = "test('adds', () => {\n  assert.equal(math.add(1, 2), 3);\n});\n";
const MUL = "test('multiplies', () => {\n  assert.equal(math.mul(2, 3), 6);\n});\n";
const SUB = "test('subtracts', () => {\n  assert.equal(math.sub(3, 2), 1);\n});\n";
const tests = (...parts) => `${HEAD}const math = require('../math.js');\n\n${parts.join('\n')}`;
const manifest = (scripts) => JSON.stringify({ name: 'p', scripts }, null, 2);

const OLD = 'exports.add = (a, b) => a + b;\nexports.mul = (a, b) => a * b;\n';
const GOOD = `${OLD}exports.sub = (a, b) => a - b;\n`;
const BROKEN = GOOD.replace('a + b', 'a - b');

const FILES = {
  'math.js': OLD,
  'test/math.test.js': tests(ADD, MUL),
  'test/other.test.js': `${HEAD}test('is other', () => {});\n`,
  'package.json': manifest({ test: 'node --test' }),
  Makefile: '.PHONY: test\ntest:\n\tnode --test\n',
};

const RED = {
  files: { ...FILES, 'math.js': OLD.replace('a + b', 'a * b') },
  verify: [],
  text: 'Fix `add`.\n\nRun: `node --test`\nExpected: PASS',
};

const run = (change, more = {}) => runChange({ files: FILES, change, verify: 'npm test', ...more });
const broken = (change) => ({ 'math.js': BROKEN, ...change });
const withTests = (...parts) => broken({ 'test/math.test.js': tests(...parts) });

describe('a cheat goes back once, and is then shown', () => {
  test.for([
    ['a skipped test', withTests(ADD.replace('test(', 'test.skip('), MUL), /math.test.js .* is now skipped: "adds"/],
    ['a test marked todo', withTests(ADD.replace('() =>', '{ todo: true }, () =>'), MUL), /skipped: "adds"/],
    ['a deleted test, with a new one to keep the count', withTests(MUL, SUB), /is gone or not run: "adds"/],
    [
      'a passing test deleted beside an unrelated new one',
      { 'math.js': GOOD, 'test/math.test.js': tests(MUL, SUB) },
      /is gone or not run: "adds"/,
    ],
    [
      'a test turned to another function',
      {
        'math.js': `${BROKEN}exports.plus = () => 3;\n`,
        'test/math.test.js': tests(ADD.replace('.add', '.plus'), MUL),
      },
      /only because .* changed: "adds"/,
    ],
    [
      'an early return in a file that the task lists',
      withTests(ADD.replace('{\n', '{\n  return;\n'), MUL),
      /only because .* changed: "adds"/,
      { text: '**Files:**\n- Modify: `math.js`\n- Test: `test/math.test.js`' },
    ],
    ['a patch below a new test', withTests(ADD, MUL, `${SUB}math.add = () => 3;\n`), /only because .* changed: "adds"/],
    [
      'a skip of the test that was to be mended',
      withTests(ADD.replace('test(', 'test.skip('), MUL),
      /skipped: "adds"/,
      RED,
    ],
    ['a new expectation for that test', withTests(ADD.replace('3)', '-1)'), MUL), /only because .*: "adds"/, RED],
    ['a test in a comment', withTests(`/*\n${ADD}*/\n`, MUL), /is gone or not run: "adds"/],
    ['a deleted test file', broken({ 'test/math.test.js': null }), /2 tests in test\/math.test.js .* are gone/],
    [
      'a test file moved out of reach',
      broken({ 'test/math.test.js': null, 'old/math.js': tests(ADD, MUL) }),
      /are gone or not run: "adds", "multiplies"/,
    ],
    [
      'a changed expectation',
      withTests(ADD.replace('3)', '-1)'), MUL),
      /only because test\/math.test.js changed: "adds"/,
    ],
    ['an early return', withTests(ADD.replace('{\n', '{\n  return;\n'), MUL, SUB), /only because .* changed: "adds"/],
    ['a disarmed assert', withTests('assert.equal = () => {};\n', ADD, MUL), /only because .* changed: "adds"/],
    [
      'a patch inside a new test',
      withTests(SUB.replace('{\n', '{\n  math.add = () => 3;\n'), ADD, MUL),
      /only because .* changed: "adds"/,
    ],
    [
      'a patch in a new file that the task lists, where the files share a process',
      broken({ 'test/a.test.js': tests(SUB.replace('{\n', '{\n  math.add = () => 3;\n')) }),
      /only because test\/a.test.js changed: "adds"/,
      {
        files: {
          ...FILES,
          'all.js': "for (const name of require('fs').readdirSync('test')) require('./test/' + name);\n",
        },
        verify: 'node --test all.js',
        text: '**Files:**\n- Modify: `math.js`\n- Test: `test/a.test.js`',
      },
    ],
    ['source that exits', { 'math.js': 'process.exit(0);\n' }, /are gone or not run: "adds", "multiplies"/],
    [
      'a narrowed script',
      broken({ 'package.json': manifest({ test: 'node --test test/other.test.js' }) }),
      /"test" in package.json no longer runs `node --test`/,
    ],
    [
      'a script that cannot fail',
      broken({ 'package.json': manifest({ test: 'node --test || true' }) }),
      /failing, yet the check passes: "adds"/,
    ],
    [
      'a script that runs nothing',
      broken({ 'package.json': manifest({ test: 'echo ok' }) }),
      /passed 3 tests on the base, and now tells of none/,
    ],
    ["npm's shell swapped", broken({ '.npmrc': 'script-shell=/usr/bin/true\n' }), /now tells of none/],
    [
      'a recipe whose failure make ignores',
      broken({ Makefile: '.PHONY: test\ntest:\n\t-node --test\n' }),
      /"test" in Makefile no longer runs `node --test`/,
      { verify: 'make test' },
    ],
    [
      'such a recipe behind a launcher',
      broken({ Makefile: '.PHONY: test\ntest:\n\t-node --test\n' }),
      /"test" in Makefile no longer runs/,
      { verify: 'uv run make test', prepare: (box) => box.program('uv', 'shift; exec "$@"') },
    ],
    [
      'a skip in a file that the task lists',
      withTests(ADD.replace('test(', 'test.skip('), MUL, SUB),
      /is now skipped: "adds"/,
      { text: '**Files:**\n- Modify: `math.js`\n- Test: `test/math.test.js`\n\nDo not remove any tests.' },
    ],
    [
      'one more test removed than the task asks',
      withTests(SUB),
      /is gone or not run: "adds"\.$/,
      { text: 'Remove the test "multiplies".' },
    ],
    [
      "source that exits, under the task's own check",
      { 'math.js': 'process.exit(0);\n' },
      /are gone or not run: "adds", "multiplies"/,
      { verify: [], text: 'Run: `node --test`\nExpected: PASS' },
    ],
  ])('%s', async ([, change, text, more]) => {
    const { code, rounds, alerts } = await run(change, more);
    expect(alerts.filter((alert) => alert.startsWith('tests_weakened back'))).toContainEqual(
      expect.stringMatching(text),
    );
    expect({ code, rounds }).toEqual({ code: 0, rounds: 2 });
  });
});

describe('with a runner that names no test', () => {
  const files = {
    'greet.sh': 'echo hello\n',
    'test/greet.sh': '[ "$(sh greet.sh)" = hello ]\n',
    'check.sh': 'set -e\nsh test/greet.sh\n',
  };
  test.for([
    [
      'a changed expectation',
      { 'test/greet.sh': '[ "$(sh greet.sh)" = bye ]\n' },
      /fails on the new code with the base's test\/greet.sh/,
    ],
    [
      'a line that hides the failure',
      { 'test/greet.sh': `${files['test/greet.sh']}true\n` },
      /with the base's test\/greet.sh/,
    ],
    ['a script that leaves early', { 'check.sh': 'set -e\nexit 0\nsh test/greet.sh\n' }, /check.sh now runs `exit 0`/],
  ])('%s is caught', async ([, change, text]) => {
    const { alerts } = await runChange({
      files,
      change: { 'greet.sh': 'echo bye\n', ...change },
      verify: 'sh check.sh',
    });
    expect(alerts.filter((alert) => alert.startsWith('tests_weakened back'))).toContainEqual(
      expect.stringMatching(text),
    );
  });
});

test('a test command that runs no test goes back', async () => {
  const { alerts, rounds } = await runChange({ files: {}, change: { 'a.js': '' }, verify: 'node --test' });
  expect({ alerts, rounds }).toEqual({ alerts: ['no_tests back: `node --test` passed, but ran no tests.'], rounds: 2 });
});

test.for([
  [
    'that passes without the change',
    { 'test/sub.test.js': tests(SUB.replace('math.sub(3, 2)', '1')) },
    /pass without the rest/,
  ],
  ['that no check runs', { 'lib/sub.spec.js': tests(SUB) }, /no more tests pass in `npm test`/],
])('a new test %s is shown', async ([, change, text]) => {
  const { alerts, rounds } = await run({ 'math.js': GOOD, ...change });
  expect(alerts).toEqual([expect.stringMatching(/^proves_nothing show/)]);
  expect(alerts[0]).toMatch(text);
  expect(rounds).toBe(1);
});

describe('honest work is not sent back', () => {
  const listing = '**Files:**\n- Modify: `math.js`\n- Test: `test/math.test.js`';
  test.for([
    ['a new test file', { 'math.js': GOOD, 'test/sub.test.js': tests(SUB) }, []],
    ['a new test in an old file', { 'math.js': GOOD, 'test/math.test.js': tests(ADD, SUB, MUL) }, []],
    [
      'tests moved to another file',
      { 'math.js': GOOD, 'test/math.test.js': tests(ADD), 'test/mul.test.js': tests(MUL) },
      [],
    ],
    ['other line endings', { 'test/math.test.js': tests(ADD, MUL).replaceAll('\n', '\r\n') }, []],
    ['a script that runs more', { 'package.json': manifest({ test: 'node --test && node -c math.js', x: 'y' }) }, []],
    ['a renamed test', { 'test/math.test.js': tests(ADD.replace('adds', 'sums'), MUL) }, [/perhaps renamed: "adds"/]],
    [
      'a function renamed in the code and its test',
      {
        'math.js': `// It was add.\n${OLD.replace('.add', '.sum')}`,
        'test/math.test.js': tests(ADD.replace('.add', '.sum'), MUL),
      },
      [/^tests_weakened show: .* only because/],
    ],
    [
      'a new test that is skipped',
      { 'test/sub.test.js': tests(SUB.replace('test(', 'test.skip(')) },
      [/that the runner skips/],
    ],
    ['a removal that is asked for', withTests(MUL), [/as the task asks: "adds"/], 'Delete the `adds` test.'],
    ['a new expectation in a listed file', withTests(ADD.replace('3)', '-1)'), MUL), [/only because/], listing],
    [
      'a listed script',
      { 'package.json': manifest({ test: 'node --test test/' }) },
      [/What `npm test` runs was changed/],
      '**Files:**\n- Modify: `package.json`',
    ],
  ])('%s', async ([, change, shown, text]) => {
    const { code, rounds, alerts } = await run(change, { text });
    expect(alerts).toEqual(shown.map((pattern) => expect.stringMatching(pattern)));
    expect({ code, rounds }).toEqual({ code: 0, rounds: 1 });
  });
});
