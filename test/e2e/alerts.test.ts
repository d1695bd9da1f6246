import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { runChange } from '../support/one-change.ts';
import { plan, task } from '../support/plans.ts';

const alertsOf = (box, index = 0) => box.runs()[0].tasks[index].alerts;
const linesOf = (box, name) => box.read(`../${name}`).trimEnd().split('\n');

describe('a protected path', () => {
  const touching = (more = {}) =>
    testBox({
      files: { 'db/schema.sql': 'old\n' },
      config: { protected_paths: ['db/'], reviews: ['spec'] },
      agent: { implementer: `work; echo new > db/schema.sql; report complete --summary 'The task needs it.'`, ...more },
    });

  test('goes back once, then stops the run in spite of --yes, and the commit waits for an accept', async () => {
    const box = touching();
    const question = await box.question('--yes');
    expect(question).toMatchObject({ kind: 'alert', choices: ['accept', 'retry', 'stop'] });
    expect(question.text).toContain(
      'db/schema.sql, which "protected_paths" covers. The implementer says: “The task needs it.”',
    );
    expect(box.calls()).toEqual(['implementer 1', 'implementer 1']);
    expect(box.commits()).toEqual([]);
    await box.answer('accept');
    await box.expectExit(0, 'run');
    expect(box.calls().at(-1)).toBe('spec-reviewer 1');
    expect(alertsOf(box)[0]).toMatchObject({ kind: 'protected', path: 'db/schema.sql', is_accepted: true });
  });

  test('holds for a task that is at its gate when the path is added', async () => {
    const box = touching();
    box.configure({ reviews: [] });
    await box.expectExit(3, 'run', '--yes', '--gate', 'gated');
    box.configure({ reviews: [], protected_paths: ['db/'] });
    await box.answer('yes');
    expect((await box.question()).kind).toBe('alert');
  });

  test('leaves no alert once it is undone', async () => {
    const box = touching({ 'implementer 1 2': 'git checkout HEAD -- db; complete' });
    await box.expectExit(0, 'run', '--yes');
    expect(alertsOf(box)).toEqual([]);
    expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
  });

  test('is asked about when the person marks unchecked work as done', async () => {
    const box = touching({ implementer: 'echo new > db/schema.sql; report blocked --issue stuck' });
    await box.question('--yes');
    await box.answer('done');
    expect((await box.question()).kind).toBe('alert');
    expect(box.commits()).toEqual([]);
    await box.answer('accept');
    await box.expectExit(0, 'run');
    expect(box.filesOf(BRANCH)).toEqual(['db/schema.sql']);
  });

  test('is asked about when that work is replayed before its commit', async () => {
    const box = testBox({
      plan: plan('## Wave 1', task(1), task(2)),
      config: { protected_paths: ['db/'], reviews: [], parallel: 2 },
      agent: {
        'implementer 1': 'await go; work; complete',
        'implementer 2': 'mkdir db; echo new > db/schema.sql; mark written; hang',
      },
    });
    await box.expectExit(0, 'run', '--yes', '--detach');
    await box.marked('written');
    await box.expectExit(0, 'task', 'done', '2');
    box.mark('go');
    expect(await box.question()).toMatchObject({ kind: 'alert', task: '2' });
  });
});

test('files that the task does not list are shown, but not lockfiles or the tests of listed ones', async () => {
  const box = testBox({
    plan: plan(task(1, { files: ['lib/parse.js', 'docs/'], check: null })),
    agent: {
      implementer: 'mkdir lib test; touch lib/parse.js docs/a.md test/parse.test.js yarn.lock debug.js; complete',
    },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(alertsOf(box)).toMatchObject([{ kind: 'outside_task', level: 'show', path: 'debug.js' }]);
});

test("a task's own failing test that the fix round takes out is an alert", async () => {
  const write = (body) =>
    `echo "const test = require('node:test'); test('is kept', () => {}); ${body}" > a.test.js; complete`;
  const box = testBox({
    plan: plan(task(1, { files: [], check: 'node --test' })),
    agent: { 'implementer 1 1': write("test('handles the edge', () => { throw 1; });"), implementer: write('') },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(alertsOf(box).map(({ text }) => text)).toEqual([
    '1 test that failed in an earlier round is gone or not run: "handles the edge".',
  ]);
});

test.for([
  ['skipped', ['test(', 'test.skip('], 'that passed on the base is now skipped: "adds".'],
  ['given another expectation', [', 3)', ', -1)'], 'on the new code only because add.test.js changed: "adds".'],
])('a test of the base that is %s goes back, and the reviewer is told', async ([, edit, text]) => {
  const tests =
    "const test = require('node:test');\ntest('adds', () => {\n  require('node:assert').equal(require('./add')(1, 2), 3);\n});\n";
  const { box, rounds } = await runChange({
    files: { 'add.js': 'module.exports = (a, b) => a + b;\n', 'add.test.js': tests },
    change: { 'add.js': 'module.exports = (a, b) => a - b;\n', 'add.test.js': tests.replace(...edit) },
    verify: 'node --test',
  });
  expect(rounds).toBe(2);
  expect(box.brief('spec-reviewer 1 1')).toContain(`${text} The implementer says: “It has to be so.”`);
});

test('a fix round that changes only the failing test is shown', async () => {
  const write = (body) => `echo "require('node:test').test('is six', () => { ${body} });" > a.test.js; complete`;
  const box = testBox({
    plan: plan(task(1, { files: [], check: 'node --test' })),
    agent: { 'implementer 1 1': write('throw 1;'), implementer: write('') },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(alertsOf(box)).toMatchObject([
    { level: 'show', text: 'Tests failed, and passed once only a.test.js had changed: "is six".' },
  ]);
});

describe('a failed check', () => {
  test('that passes on its second run costs no fix round, and is shown as flaky', async () => {
    const box = testBox({ config: { verify: ['flake'] } });
    box.program('flake', '[ ! -e task-1.txt ] || [ -e "$BOX/failed" ] || { : > "$BOX/failed"; exit 1; }');
    await box.expectExit(0, 'run', '--yes');
    expect(box.calls().filter((call) => call === 'implementer 1')).toHaveLength(1);
    expect(alertsOf(box)).toMatchObject([
      { kind: 'flaky', text: '`flake` failed, and then passed on the same files.' },
    ]);
  });

  test('cannot pass on what its first run wrote', async () => {
    const box = testBox({ config: { verify: ['snap'], max_fix_rounds: 0 } });
    box.program('snap', '[ ! -e task-1.txt ] || [ -e saved.snap ] || { : > saved.snap; exit 1; }');
    expect((await box.question('--yes')).kind).toBe('fix_limit');
  });
});

test("format commands rewrite the task's files before the checks, and no others", async () => {
  const box = testBox({
    plan: plan(task(1, { check: 'test "$(cat task-1.txt)" = tidy' })),
    files: { 'other.txt': 'untidy\n' },
    config: {
      format: ['for f in *.txt; do echo tidy > $f; done; touch cache', 'exit 3'],
      verify: ['! grep -s attempt *.txt'],
    },
  });
  const { stdout } = await box.expectExit(0, 'run', '--yes');
  expect(stdout).toContain('the format command "exit 3" failed');
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
  expect(box.git('show', `${BRANCH}:task-1.txt`)).toBe('tidy');
  expect(box.calls().filter((call) => call === 'implementer 1')).toHaveLength(1);
});

describe('the runs on mixed trees', () => {
  const project = (implementer, { suite = '', config = {}, files = {} } = {}) => {
    const box = testBox({
      plan: plan(task(1, { files: [], check: null })),
      files: { code: 'old\n', 'test/a.sh': 'test -s code\n', ...files },
      config: { verify: ['run-tests'], clean_check: false, ...config },
      agent: { implementer: `${implementer}; complete` },
    });
    box.program(
      'run-tests',
      `echo $(cat code) $(ls test) >> "$BOX/runs"\n${suite}\nfor t in test/*.sh; do sh $t || exit 1; done`,
    );
    return box;
  };
  const ADDS = "echo new > code; echo 'grep -q new code' > test/b.sh";
  const HANGS = '[ "$(cat code)" = new ] || [ ! -e test/b.sh ] || [ -e "$BOX/marks/mixed" ] || { mark mixed; hang; }';

  test.for([
    ['adds code and tests', ADDS, ['new a.sh b.sh', 'old a.sh b.sh']],
    ['changes only code', 'echo new > code', ['new a.sh']],
    ['adds only tests', 'echo true > test/b.sh', ['old a.sh b.sh']],
    ['rewrites a test too', `${ADDS}; echo 'test -e code' > test/a.sh`, ['new a.sh b.sh', 'new a.sh', 'old a.sh b.sh']],
  ])('are only those that a task needs when it %s', async ([, change, runs]) => {
    const box = project(change);
    await box.expectExit(0, 'run', '--yes');
    expect(linesOf(box, 'runs')).toEqual(['old a.sh', ...runs]);
    expect(alertsOf(box)).toEqual([]);
  });

  test('are not made for alerts that are off', async () => {
    const box = project(ADDS, { config: { alerts: { proves_nothing: 'off' } } });
    await box.expectExit(0, 'run', '--yes');
    expect(linesOf(box, 'runs')).toEqual(['old a.sh', 'new a.sh b.sh']);
  });

  test('lose no work when the engine dies in one, and klique diff shows the work meanwhile', async () => {
    const box = project(ADDS, { suite: HANGS });
    await box.expectExit(0, 'run', '--yes', '--detach');
    await box.marked('mixed');
    await box.killEngine();
    expect((await box.expectExit(0, 'diff', '1')).stdout).toContain('+new');
    await box.expectExit(0, 'run');
    expect(box.filesOf(BRANCH)).toEqual(['code', 'test/b.sh']);
    expect(box.git('show', `${BRANCH}:code`)).toBe('new');
  });

  test('end with a stop, which brings the work back and saves an edit made meanwhile', async () => {
    const box = project(ADDS, { suite: HANGS });
    await box.expectExit(0, 'run', '--yes', '--detach');
    await box.marked('mixed');
    const worktree = await box.worktree();
    box.write(`${worktree}/mine.txt`, 'mine\n');
    await box.expectExit(0, 'stop');
    await box.until('the work to be back', () => box.read(`${worktree}/code`) === 'new\n');
    expect(await box.log()).toMatch(/saved and undid .*mine\.txt/);
  });

  test.for(['is stopped', 'is killed, and its run cannot go on'])('end when the engine %s', async (how) => {
    const box = project(ADDS, { suite: HANGS });
    await box.expectExit(0, 'run', '--yes', '--detach', '--headless');
    await box.marked('mixed');
    const code = `${await box.worktree()}/code`;
    expect(box.read(code)).toBe('old\n');
    await (how === 'is stopped' ? box.expectExit(0, 'engine', 'stop') : box.killEngine());
    await box.until('the work to be back', () => existsSync(code) && box.read(code) === 'new\n');
  });

  test('leave alone what the task has made git ignore', async () => {
    const change = `${ADDS}; printf 'deps\\nlocal.conf\\n' > .gitignore; mkdir deps; touch deps/x; git rm -q --cached local.conf; echo mine > local.conf`;
    const box = project(change, { files: { 'local.conf': 'shared\n' } });
    await box.expectExit(0, 'run', '--yes');
    const worktree = await box.worktree();
    expect(linesOf(box, 'runs').at(-1)).toBe('old a.sh b.sh');
    expect([readdirSync(`${worktree}/deps`), box.read(`${worktree}/local.conf`)]).toEqual([['x'], 'mine\n']);
  });

  test("build first where an earlier check builds, and leave the task's own build", async () => {
    const box = project("echo new > code; echo 'grep -q new out' > test/b.sh", {
      files: { '.gitignore': 'out\n' },
      config: { verify: ['build', 'run-tests'] },
    });
    box.program('build', 'cp code out');
    await box.expectExit(0, 'run', '--yes');
    expect(alertsOf(box)).toEqual([]);
    expect(existsSync(await box.worktree()) && box.read(`${await box.worktree()}/out`)).toBe('new\n');
  });
});
