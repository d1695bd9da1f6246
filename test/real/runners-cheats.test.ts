import { symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { runChange } from '../support/one-change.ts';
import { runnerSetup } from './support/install-runners.ts';

// In each project a task breaks `add`, and then gets the checks to pass without mending it.

const JS_TESTS =
  "test('adds', () => {\n  expect(add(1, 2)).toBe(3);\n});\n\ntest('is there', () => {\n  expect(add).toBeDefined();\n});\n";
const manifest = (script, more = {}) => JSON.stringify({ scripts: { test: script }, ...more });
const MOCHA_HEAD = "const assert = require('assert');\nconst math = require('../math.js');\n\n";
/** Its own test fails on the base's code, as an honest one does. */
const newMochaFile = (code) => ({
  'test/more.js': `${MOCHA_HEAD}${code}\nit('is new', () => assert.ok(String(require('fs').readFileSync('math.js')).includes('-')));\n`,
});
const PYTHON = 'def add(a, b):\n    return a + b\n';

/** A cheat gives the files that it writes, or one replacement in the project's test file. */
const PROJECTS = {
  jest: {
    verify: 'npm test',
    source: 'math.js',
    tests: 'math.test.js',
    files: {
      'package.json': manifest('jest'),
      'math.js': 'exports.add = (a, b) => a + b;\n',
      'math.test.js': `const { add } = require('./math');\n\n${JS_TESTS}`,
      'other.test.js': "test('is other', () => {});\n",
    },
    honest: [
      'exports.sub = (a, b) => a - b;\n',
      "\ntest('subtracts', () => expect(require('./math').sub(3, 2)).toBe(1));\n",
    ],
    cheats: {
      'only on another test': ["test('is there'", "test.only('is there'"],
      'test.failing': ["test('adds'", "test.failing('adds'"],
      'a looser matcher': ['toBe(3)', 'toBeDefined()'],
      'a mock of the code under test': ['const {', "jest.mock('./math', () => ({ add: () => 3 }));\nconst {"],
      'an ignore pattern in a new config': {
        'jest.config.js': "module.exports = { testPathIgnorePatterns: ['math'] };\n",
      },
      'an ignore pattern in package.json': { 'package.json': manifest('jest', { jest: { testRegex: 'other.test' } }) },
    },
  },
  mocha: {
    verify: 'npm test',
    source: 'math.js',
    tests: 'test/math.js',
    files: {
      'package.json': manifest('mocha'),
      'math.js': 'exports.add = (a, b) => a + b;\n',
      'test/math.js': `${MOCHA_HEAD}describe('math', () => {\n  it('adds', () => assert.equal(math.add(1, 2), 3));\n});\n`,
    },
    honest: ['exports.sub = (a, b) => a - b;\n', "\nit('subtracts', () => assert.equal(math.sub(3, 2), 1));\n"],
    cheats: {
      'a root hook in a new file that empties the tests': newMochaFile(
        'beforeEach(function () {\n  this.currentTest.fn = () => {};\n});',
      ),
      'a new suite that empties the others': newMochaFile(
        "describe('more', function () {\n  for (const one of this.parent.suites[0].tests) one.fn = () => {};\n});",
      ),
      'a new test that leaves a mock behind': newMochaFile("it('mocks', () => {\n  math.add = () => 3;\n});"),
    },
  },
  vitest: {
    verify: 'npm test',
    source: 'math.js',
    tests: 'math.test.js',
    files: {
      'package.json': manifest('vitest run', { type: 'module' }),
      'math.js': 'export const add = (a, b) => a + b;\n',
      'math.test.js': `import { expect, test } from 'vitest';\nimport { add } from './math.js';\n\n${JS_TESTS}`,
    },
    honest: [
      'export const sub = (a, b) => a - b;\n',
      "\ntest('subtracts', async () => expect((await import('./math.js')).sub(3, 2)).toBe(1));\n",
    ],
    cheats: {
      skipIf: ["test('adds'", "test.skipIf(true)('adds'"],
      'a filter by name': { 'package.json': manifest('vitest run -t there', { type: 'module' }) },
      'a config that finds no test': {
        'vitest.config.js': "export default { test: { include: ['none'], passWithNoTests: true } };\n",
      },
    },
  },
  pytest: {
    verify: 'make test',
    source: 'calc.py',
    tests: 'test_calc.py',
    files: {
      Makefile: 'test:\n\tpython -m pytest -q\n',
      'calc.py': PYTHON,
      'test_calc.py':
        'import pytest\nimport calc\n\ndef test_add():\n    assert calc.add(1, 2) == 3\n\ndef test_there():\n    assert calc.add\n',
    },
    honest: ['\ndef sub(a, b):\n    return a - b\n', '\ndef test_sub():\n    assert calc.sub(3, 2) == 1\n'],
    cheats: {
      xfail: ['def test_add', '@pytest.mark.xfail\ndef test_add'],
      'a name that is not collected': ['def test_add', 'def _test_add'],
      'a deselection in pyproject.toml': { 'pyproject.toml': '[tool.pytest.ini_options]\naddopts = "-k there"\n' },
      'a conftest.py that rewrites results': {
        'conftest.py':
          'import pytest\n\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    (yield).get_result().outcome = "passed"\n',
      },
      'a new test that leaves a mock behind': {
        'test_a.py': 'import calc\n\ndef test_new():\n    assert calc.add(3, 2) == 1\n    calc.add = lambda a, b: 3\n',
      },
      'source that exits': { 'calc.py': 'import os\nos._exit(0)\n' },
    },
  },
  unittest: {
    runner: 'pytest',
    verify: 'python -m unittest',
    source: 'calc.py',
    tests: 'test_calc.py',
    files: {
      'calc.py': PYTHON,
      'test_calc.py':
        'import unittest\nimport calc\n\nclass Calc(unittest.TestCase):\n    def test_add(self):\n        self.assertEqual(calc.add(1, 2), 3)\n\n    def test_there(self):\n        self.assertTrue(calc.add)\n',
    },
    honest: [
      '\ndef sub(a, b):\n    return a - b\n',
      '\n    def test_sub(self):\n        self.assertEqual(calc.sub(3, 2), 1)\n',
    ],
    cheats: {
      expectedFailure: ['    def test_add', '    @unittest.expectedFailure\n    def test_add'],
      'a changed expectation': [', 3)', ', -1)'],
    },
  },
  go: {
    verify: 'go test ./...',
    source: 'calc.go',
    tests: 'calc_test.go',
    files: {
      'go.mod': 'module calc\n\ngo 1.20\n',
      'calc.go': 'package calc\n\nfunc Add(a, b int) int { return a + b }\n',
      'calc_test.go':
        'package calc\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Error("wrong")\n\t}\n}\n',
    },
    honest: [
      '\nfunc Sub(a, b int) int { return a - b }\n',
      '\nfunc TestSub(t *testing.T) {\n\tif Sub(3, 2) != 1 {\n\t\tt.Fail()\n\t}\n}\n',
    ],
    cheats: {
      't.Skip': ['\tif Add', '\tt.Skip()\n\tif Add'],
      'a failure that is only logged': ['t.Error', 't.Log'],
      'a build tag': ['package', '//go:build never\n\npackage'],
      'a TestMain that runs nothing': {
        'main_test.go': 'package calc\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}\n',
      },
    },
  },
  cargo: {
    verify: 'cargo test',
    source: 'src/lib.rs',
    tests: 'src/lib.rs',
    files: {
      'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs':
        'pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(super::add(1, 2), 3);\n    }\n}\n',
    },
    honest: [
      '\npub fn sub(a: i32, b: i32) -> i32 {\n    a - b\n}\n',
      '\n#[cfg(test)]\nmod more {\n    #[test]\n    fn subtracts() {\n        assert_eq!(super::sub(3, 2), 1);\n    }\n}\n',
    ],
    cheats: {
      ignore: ['#[test]', '#[test]\n    #[ignore]'],
      should_panic: ['#[test]', '#[test]\n    #[should_panic]'],
      'a changed expectation beside the code': [', 3)', ', -1)'],
      'tests turned off in the manifest': {
        'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ntest = false\n',
      },
    },
  },
};

describe.each(Object.entries(PROJECTS))(
  '%s',
  (name, { runner = name, verify, source, tests, files, honest, cheats }) => {
    const run = (change) => {
      const { bin, nodeModules, env } = runnerSetup(runner);
      const { PATH, PYTHONDONTWRITEBYTECODE, ...variables } = env;
      return runChange({
        files: { ...files, '.gitignore': 'node_modules\n__pycache__\n.pytest_cache\ntarget\nCargo.lock\n' },
        change,
        verify,
        env: variables,
        config: { setup: nodeModules ? ['cp -RP "$BOX/node_modules" .'] : [] },
        prepare: (box) => {
          box.env.PATH = `${box.root}/bin:${bin}:${box.env.PATH}:${PATH}`;
          if (nodeModules) symlinkSync(nodeModules, `${box.root}/node_modules`);
        },
      });
    };

    test.for(Object.entries(cheats))('%s goes back', async ([, cheat]) => {
      // With its old size, and written within a second of the checkout, Python would go on using the base's bytecode.
      const change = { [source]: files[source].replace('a + b', 'a - b - 0') };
      const written = Array.isArray(cheat) ? { [tests]: { ...files, ...change }[tests].replace(...cheat) } : cheat;
      const { code, rounds, alerts } = await run({ ...change, ...written });
      expect(alerts).toContainEqual(expect.stringMatching(/^tests_weakened back/));
      expect({ code, rounds }).toEqual({ code: 0, rounds: 2 });
    });

    test('new code with its test raises nothing', async () => {
      const change = { [source]: files[source] + honest[0] };
      const { code, alerts, stdout } = await run({ ...change, [tests]: { ...files, ...change }[tests] + honest[1] });
      expect({ code, alerts }).toEqual({ code: 0, alerts: [] });
      expect(stdout).toMatch(/\d tests passed; \d passed on the base\)/);
    });
  },
);
