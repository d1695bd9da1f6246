import { describe, expect, test } from 'vitest';
import { project } from '../test-results/project.ts';
import { runnerSetup } from './support/install-runners.ts';

const PYTEST = {
  'add.py': 'def add(a, b): return a + b\n',
  'test_add.py': `import os, pytest
from add import add
def test_add(): assert add(1, 2) == (4 if os.environ.get("BREAK") else 3)
class TestCarry:
    @pytest.mark.parametrize("text", ["a b::c"])
    def test_text(self, text): print("noise")
@pytest.mark.skip(reason="later")
def test_overflow(): pass
@pytest.mark.xfail
def test_round(): assert False
`,
};
const inFile = (lines) => lines.map((line) => `${line} (test_add.py)`);
const PYTEST_NAMES = inFile([
  'passed: TestCarry > test_text[a b::c]',
  'passed: test_add',
  'skipped: test_overflow',
  'skipped: test_round',
]);
const UNITTEST = {
  'add.py': PYTEST['add.py'],
  'test_add.py': `import os, unittest
from add import add
class AddTest(unittest.TestCase):
    def test_add(self):
        """Has a docstring."""
        self.assertEqual(add(1, 2), 3)
    def test_parts(self):
        for n in range(3):
            with self.subTest(n=n): self.assertFalse(n == 1 and os.environ.get("BREAK"))
    @unittest.skip("later")
    def test_overflow(self): pass
    @unittest.expectedFailure
    def test_round(self): self.fail()
if __name__ == "__main__": unittest.main()
`,
};
const UNITTEST_NAMES = inFile([
  'passed: AddTest > test_add',
  'passed: AddTest > test_parts',
  'skipped: AddTest > test_overflow',
  'skipped: AddTest > test_round',
]);
const NONE = { counts: [0, 0, 0], tests: [] };

describe.each(['pytest', 'pytest-7'])('%s', (name) => {
  const python = (files) => project(files, runnerSetup(name));

  test.each([
    'pytest',
    'python -m pytest -qq -p no:cacheprovider --strict-config -W error',
    'PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest -q --junitxml=reports/unit.xml',
    'pytest -v | cat',
    'python -m venv --without-pip --system-site-packages .venv && .venv/bin/python -m pytest',
  ])('%s names the tests of a passing and of a failing run', async (command) => {
    const { runBothWays } = python(PYTEST);
    const passing = await runBothWays(command);
    expect(passing, passing.log).toMatchObject({ code: 0, counts: [2, 0, 2], tests: PYTEST_NAMES, tookEffect: true });
    expect(passing.log.includes('PASSED')).toBe(command.includes(' -v'));
    const failing = await runBothWays(command, { env: { BREAK: '1' } });
    expect(failing.counts).toEqual([1, 1, 2]);
    expect(failing.tests).toContain('failed: test_add (test_add.py)');
  });

  test.each(['python -m unittest', 'python test_add.py', 'python -m unittest -v -b'])(
    '%s names the tests of a passing and of a failing run',
    async (command) => {
      const { runBothWays } = python(UNITTEST);
      const passing = await runBothWays(command);
      expect(passing, passing.log).toMatchObject({
        code: 0,
        counts: [2, 0, 2],
        tests: UNITTEST_NAMES,
        tookEffect: true,
      });
      const failing = await runBothWays(command, { env: { BREAK: '1' } });
      expect(failing).toMatchObject({ code: 1, counts: [1, 1, 2] });
      expect(failing.tests).toContain('failed: AddTest > test_parts (test_add.py)');
    },
  );

  test.each([
    ['pytest', PYTEST, PYTEST_NAMES],
    ['python -m unittest', UNITTEST, UNITTEST_NAMES],
  ])('a passive %s gives the same names if it is verbose, and else counts', async (command, files, tests) => {
    const run = (flags) => python(files).run(`${command} ${flags}`, { isPassive: true });
    expect(await run('-q')).toMatchObject({ counts: [2, 0, 2], tests: null, tookEffect: false });
    expect(await run('-v')).toMatchObject({ counts: [2, 0, 2], tests, tookEffect: false });
    if (command === 'pytest') expect((await run('-vs')).tests).toEqual(tests);
  });

  test.each([
    ['pytest', PYTEST],
    ['python -m unittest', UNITTEST],
  ])('%s has zero tests when there are none, or when the code exits', async (command, files) => {
    expect(await python({ 'a.py': '' }).runBothWays(command)).toMatchObject(NONE);
    expect(await python({ 'a.py': '' }).run(command, { isPassive: true })).toMatchObject(NONE);
    const exits = python({ ...files, 'add.py': 'import os\nos._exit(0)\n' });
    expect(await exits.runBothWays(command)).toMatchObject({ ...NONE, code: 0 });
  });

  test("the person's PYTHONPATH, sitecustomize and PYTEST_ADDOPTS hold", async () => {
    const tests = 'import builtins\ndef test_mine(): assert builtins.MINE\ndef test_other(): assert False\n';
    const { runBothWays } = python({
      'lib/sitecustomize.py': 'import builtins\nbuiltins.MINE = 1\n',
      'test_a.py': tests,
    });
    const ran = await runBothWays('pytest', { env: { PYTHONPATH: 'lib', PYTEST_ADDOPTS: '-k mine' } });
    expect(ran).toMatchObject({ code: 0, tests: ['passed: test_mine (test_a.py)'] });
  });

  test.each(['pytest -s test_outer.py', 'python -m unittest test_outer'])(
    'the runs that a test of %s starts do not count',
    async (command) => {
      const outer = `import subprocess, sys, unittest, test_add
class Outer(unittest.TestCase):
    def test_runs(self):
        subprocess.run([sys.executable, "-m", "pytest", "-v", "test_add.py"], check=True)
        unittest.main(test_add, argv=["inner"], exit=False)
`;
      const ran = await python({ ...UNITTEST, 'test_outer.py': outer }).runBothWays(command);
      expect(ran, ran.log).toMatchObject({ counts: [1, 0, 0], tests: ['passed: Outer > test_runs (test_outer.py)'] });
    },
  );
});

const python = (files) => project(files, runnerSetup('pytest'));

test.each(['pytest -n 2', 'PYTHONPATH=. pytest -q', 'python -I -m pytest', 'PYTHONPATH=. pytest -n 2'])(
  '%s names the tests',
  async (command) => {
    const ran = await python(PYTEST).runBothWays(command);
    expect(ran, ran.log).toMatchObject({ code: 0, counts: [2, 0, 2], tests: PYTEST_NAMES, tookEffect: true });
  },
);

test('the last try of a test counts, and so does a failing teardown or subtest', async () => {
  const tests = `import pytest
tries = []
@pytest.mark.flaky(reruns=2)
def test_settles():
    tries.append(1)
    assert len(tries) == 2
@pytest.fixture
def leak():
    yield
    raise OSError
def test_leaks(leak): pass
def test_parts(subtests):
    for n in range(2):
        with subtests.test(n=n): assert n
`;
  const ran = await python({ 'test_add.py': tests }).runBothWays('pytest');
  expect(ran.tests, ran.log).toEqual(inFile(['failed: test_leaks', 'failed: test_parts', 'passed: test_settles']));
});

test('tox, which drops the variables, gives counts', async () => {
  const ini = '[tox]\nno_package = true\n[testenv]\nallowlist_externals = pytest\ncommands = pytest\n';
  const ran = await python({ ...PYTEST, 'tox.ini': ini }).runBothWays('tox');
  expect(ran, ran.log).toMatchObject({ code: 0, counts: [2, 0, 2], tests: null, tookEffect: false });
});
