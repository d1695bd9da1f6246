import { expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { sections, subjects, withForge } from '../support/deliveries.ts';
import { plan, task } from '../support/plans.ts';

const config = { reviews: [] };
const files = { '.gitignore': 'lib/\nnode_modules/\n' };
const USES_LIB = 'mkdir -p src/lib; echo true > src/lib/util.sh; echo ". src/lib/util.sh" > main.sh; work; complete';
const verify = ['test ! -f main.sh || sh main.sh'];

test('a file that git ignores is named to a fix task, and the branch then passes in a clone', async () => {
  const box = testBox({
    config: { ...config, verify },
    files,
    agent: { 'implementer 1': USES_LIB, 'implementer F1': 'echo "/lib/" > .gitignore; complete' },
  });
  const { stdout } = await box.expectExit(0, 'run', '--yes');
  expect(box.brief('implementer F1 1')).toMatch(/fresh worktree[\s\S]*- src\/lib\/util.sh/);
  expect(box.filesOf(BRANCH)).toEqual(['.gitignore', 'src/lib/util.sh']);
  expect(stdout).toMatch(/In a fresh worktree of klique\/sample at \w+, 2 checks passed/);
});

test("a task's own check counts, an empty folder is a difference, and nothing is pushed while it fails", async () => {
  const { box, forge } = await withForge({
    plan: sections([task(1, { check: 'test -d uploads' }), task(2)]),
    config: { max_fix_rounds: 0 },
    agent: { 'implementer 1': 'mkdir uploads; work; complete' },
  });
  const { kind, text } = await box.question('--yes');
  expect([kind, text]).toEqual(['error', expect.stringMatching(/✗ test -d uploads[\s\S]*- uploads\//)]);
  expect(forge.git('for-each-ref', 'refs/heads/klique')).toBe('');

  const worktree = await box.worktree();
  box.write(`${worktree}/uploads/.keep`, '');
  box.git('-C', worktree, 'add', '-A');
  box.git('-C', worktree, 'commit', '-qm', 'Keep the folder');
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expect(subjects(forge, `${BRANCH}-pr-1`)).toEqual(['feat: part 1', 'feat: part 2', 'Keep the folder']);
});

test('what an agent installed is a question that names `setup`, and no agent is sent after it', async () => {
  const install = 'mkdir -p node_modules/dep; touch node_modules/dep/index.js';
  const settings = { ...config, verify: ['test ! -f task-1.txt || test -f node_modules/dep/index.js'] };
  const box = testBox({ config: settings, files, agent: { implementer: `${install}; work; complete` } });
  expect((await box.question('--yes', '--look-ahead', '1')).text).toContain(
    'need node_modules/, add its command to "setup"',
  );
  box.configure({ ...settings, setup: [install] });
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expect(box.calls()).toEqual(['implementer 1']);
});

test('a check that a later task made obsolete is a concern, and holds nothing up', async () => {
  const box = testBox({
    plan: plan(task(1), task(2)),
    config,
    agent: { 'implementer 2': 'rm task-1.txt; work; complete' },
  });
  await box.expectExit(0, 'run', '--yes');
  expect((await box.expectExit(0, 'summary')).stdout).toMatch(/these fail: test -f task-1.txt/);
});

test('with clean_check off the run finishes, and the summary says so', async () => {
  const box = testBox({ config: { ...config, verify, clean_check: false }, files, agent: { implementer: USES_LIB } });
  await box.expectExit(0, 'run', '--yes');
  expect((await box.expectExit(0, 'summary')).stdout).toContain('clean_check is off');
});

test('a listed file that git ignores goes back at its own task, and a listed .env is only a warning', async () => {
  const box = testBox({
    plan: plan(task(1, { files: ['task-1.txt', 'notes.gen', '.env.local'] })),
    config,
    agent: {
      'implementer 1 1': 'echo text > notes.gen; echo A=1 > .env.local; work; complete',
      'implementer 1 2': 'git add -f notes.gen; complete',
    },
  });
  box.write('../home/.config/git/ignore', '*.gen\n.env.local\n');
  const { stdout } = await box.expectExit(0, 'run', '--yes');
  expect(box.brief('implementer 1 2')).toContain('The task lists notes.gen, but git ignores it');
  expect(box.filesOf(BRANCH)).toEqual(['notes.gen', 'task-1.txt']);
  expect(stdout).toContain('git ignores .env.local');
});

test('an edit at the gate goes to the reviewers as a difference and to the gate again, and a formatter hook does not', async () => {
  const box = testBox({ config: { reviews: ['spec'] } });
  box.hook('pre-commit', 'grep -q formatted task-1.txt || { echo formatted >> task-1.txt; git add -u; }');
  await box.question('--yes', '--gate', 'gated');
  box.write(`${await box.worktree()}/late.txt`, 'a late line\n');
  await box.answer('yes');
  expect((await box.question()).kind).toBe('task_gate');
  expect(box.brief('spec-reviewer 1 2')).toMatch(/Changed since then[\s\S]*a late line/);
  await box.answer('yes');
  await box.expectExit(0, 'run');
  expect(box.calls()).toEqual(['implementer 1', 'spec-reviewer 1', 'spec-reviewer 1']);
  expect(box.git('show', `${BRANCH}:task-1.txt`)).toContain('formatted');
  expect(await box.log('1')).toContain('A commit hook changed the files after review');
});

test('a file that a later task takes out of git excuses no check', async () => {
  const box = testBox({
    plan: plan(task(1), task(2)),
    config: { ...config, max_fix_rounds: 0 },
    agent: { 'implementer 2': 'echo task-1.txt > .gitignore; git rm -q --cached task-1.txt; work; complete' },
  });
  expect((await box.question('--yes')).text).toMatch(/✗ test -f task-1.txt[\s\S]*- task-1.txt/);
});

test('the pull request names a check that no longer passes, and a listed file that set-up made holds nothing up', async () => {
  const { box, forge } = await withForge({
    plan: sections([task(1), task(2, { files: ['task-2.txt', 'lib/made'] })]),
    files,
    config: { setup: ['mkdir lib; touch lib/made'] },
    agent: { 'implementer 2': 'rm task-1.txt; work; complete' },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(forge.pull(1).body).toContain('`test -f task-1.txt` **failed**');
});

test('a check that passes only on the ignored files of its own failed run does not pass in a fresh worktree', async () => {
  const warmsUp = 'test -d lib || { mkdir lib; exit 1; }';
  const box = testBox({ config: { ...config, verify: [warmsUp], max_fix_rounds: 0 }, files });
  expect((await box.question('--yes')).text).toContain(`✗ ${warmsUp}`);
  expect(await box.log()).toContain("The base passes the project's checks. Flaky");
});

test('a flaky check gets a second fresh worktree, with what earlier checks build, and the history says so', async () => {
  const slow = ['mkdir lib', 'flaky'];
  const box = testBox({ config: { ...config, verify_delivery: slow }, files });
  box.program(
    'flaky',
    `test -d lib || exit 1\ntest -f '${box.root}/failed' || { touch '${box.root}/failed'; exit 1; }`,
  );
  const { stdout } = await box.expectExit(0, 'run', '--yes');
  expect(stdout).toMatch(/3 checks passed\. Flaky, and passed only on a\s+second run: flaky/);
  expect(box.calls()).toEqual(['implementer 1']);
});
