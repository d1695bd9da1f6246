import { expect, test } from 'vitest';
import { project } from '../test-results/project.ts';
import { runnerSetup } from './support/install-runners.ts';

const FILES = {
  'go.mod': 'module example.com/calc\n\ngo 1.21\n',
  'docs/docs.go': 'package docs\n',
  'add_test.go': `package calc
import ("fmt"; "os"; "testing")
func TestAdd(t *testing.T) {
  t.Parallel()
  t.Run("two numbers", func(t *testing.T) { if os.Getenv("BREAK") != "" { t.Error("wrong sum") } })
}
func TestPrints(t *testing.T) { t.Log("\\n--- PASS: TestFake (0.00s)"); fmt.Print("1..1\\nok 1 - fake\\nno line end") }
func TestOverflow(t *testing.T) { t.Skip("later") }
`,
};
const NAMES = [
  'passed: example.com/calc > TestAdd',
  'passed: example.com/calc > TestAdd > two_numbers',
  'passed: example.com/calc > TestPrints',
  'skipped: example.com/calc > TestOverflow',
];
const go = (files = {}) => project({ ...FILES, ...files }, runnerSetup('go'));
const inPackage = (imports, body) => `package calc\nimport (${imports}; "testing")\n${body}\n`;

test('names the tests of a passing run, also from the cache', async () => {
  const { runBothWays, run } = go();
  expect(await runBothWays('go test ./...')).toMatchObject({ code: 0, tests: NAMES, tookEffect: true });
  const again = await run('go test ./...');
  expect(again.log).toContain('(cached)');
  expect(again).toMatchObject({ tests: NAMES, counts: [3, 0, 1] });
});

test("a failing run's log keeps the failure, and loses the passing tests", async () => {
  const ran = await go().runBothWays('go test ./...', { env: { BREAK: '1' } });
  expect(ran).toMatchObject({ code: 1, counts: [1, 2, 1] });
  expect(ran.log).toMatch(/TestAdd\/two_numbers\n.*wrong sum/);
  expect(ran.log).not.toContain('=== PAUSE');
});

test.each(['go test -v', 'go test -json ./...'])('a passive %s gives the same names', async (command) => {
  expect(await go().run(command, { isPassive: true })).toMatchObject({ tests: NAMES, tookEffect: false });
});

test('a passive run that is not verbose tells nothing', async () => {
  expect(await go().run('go test ./...', { isPassive: true })).toMatchObject({ code: 0, results: null });
});

test('a command that sets its own GOFLAGS is not taken to have run no test', async () => {
  expect(await go().run('GOFLAGS=-trimpath go test ./...')).toMatchObject({ code: 0, results: null });
});

test.each(['go test ./docs', 'go test -run Nothing ./...'])('%s has zero tests', async (command) => {
  expect(await go().runBothWays(command)).toMatchObject({ code: 0, counts: [0, 0, 0], tests: [] });
});

test("the person's GOFLAGS hold, wherever they are set, and other go commands are as before", async () => {
  const Makefile = 'GOFLAGS ?= -trimpath\ntest:\n\tgo build $(GOFLAGS) ./...\n\tgo test $(GOFLAGS) ./...\n';
  const { run, runBothWays } = go({ Makefile });
  const only = { code: 0, tests: ['passed: example.com/calc > TestPrints'] };
  expect(await runBothWays('go vet ./... && go build ./...')).toMatchObject({ code: 0, log: '', tookEffect: false });
  expect(await runBothWays('make test')).toMatchObject({ code: 0, tests: NAMES });
  expect(await go().run('go test', { env: { GOFLAGS: '-run=Prints' } })).toMatchObject(only);
  await run('go env -w GOFLAGS=-run=Prints', { isPassive: true });
  expect(await run('go test')).toMatchObject(only);
  expect(await runBothWays('make test', { env: { GOFLAGS: '-trimpath' } })).toMatchObject({ code: 0, tests: NAMES });
});

test('after an exit in the middle, the tests that did not finish are absent', async () => {
  const exits = inPackage('"syscall"', 'func TestExit(t *testing.T) { syscall.Exit(0) }');
  const ran = await go({ 'b_test.go': exits }).runBothWays('go test ./...');
  expect(ran).toMatchObject({ code: 0, tests: NAMES.slice(2) });
});

test('an exit before the first test gives zero tests', async () => {
  const exits = inPackage('"os"', 'func TestMain(m *testing.M) { os.Exit(0) }');
  const ran = await go({ 'b_test.go': exits }).runBothWays('go test ./...');
  expect(ran, ran.log).toMatchObject({ code: 0, counts: [0, 0, 0], tests: [] });
});

test('a run that a test starts does not count', async () => {
  const body = `func TestOuter(t *testing.T) {
    inner := exec.Command("go", "test", "-run", "Add|Overflow", "."); inner.Stdout = os.Stdout
    if err := inner.Run(); err != nil { t.Fatal(err) }
  }`;
  const ran = await go({ 'b_test.go': inPackage('"os"; "os/exec"', body) }).run('go test -run Outer ./...');
  expect(ran.tests, ran.log).toEqual(['passed: example.com/calc > TestOuter']);
});
