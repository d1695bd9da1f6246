import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BRANCH, PLAN, testBox } from '../support/box.ts';
import { plan, planOf, task } from '../support/plans.ts';
import { expectOneCommitEach, filesByCommit } from '../system/git/repository.ts';

function stateOfCheckout(box) {
  const paths = ['.git/HEAD', '.git/index', '.git/config', 'README.md', 'staged', 'untracked'];
  return {
    bytes: paths.map((path) => readFileSync(`${box.repo}/${path}`, 'base64')),
    names: readdirSync(box.repo),
    main: box.git('rev-parse', 'main'),
  };
}

test.each([
  ['', () => ({})],
  [
    ", even when git's variables point at it",
    (repo) => ({ GIT_DIR: `${repo}/.git`, GIT_INDEX_FILE: `${repo}/.git/index`, GIT_WORK_TREE: repo }),
  ],
])("the person's dirty checkout is left exactly as it was%s", async (_, variables) => {
  const box = testBox({
    config: { reviews: ['spec'], setup: ['touch made; git add -A'], verify: ['touch litter; git add -A'] },
    agent: { implementer: 'work; git add -A; git commit -qm "By the agent"; complete' },
  });
  box.hook('pre-commit', 'git add -A');
  box.write('staged', 'staged\n');
  box.git('add', 'staged');
  for (const path of ['staged', 'README.md', 'untracked']) box.write(path, 'not staged\n');
  const before = stateOfCheckout(box);

  expect(await box.kliqueWith({ env: variables(box.repo) }, 'run', '--yes')).toMatchObject({ code: 0 });
  expect(stateOfCheckout(box)).toEqual(before);
  expect(filesByCommit(box)).toEqual([['task-1.txt']]);
});

test('a plan and its design document that are not committed are readable to the agent, and in no commit', async () => {
  const box = testBox({
    plan: null,
    config: { reviews: [] },
    agent: {
      implementer: `cat $(grep -oE "$BOX/[^ \\\`]*(sample|design)[.]md" "$KLIQUE_BRIEF") > "$BOX/read"; work; complete`,
    },
  });
  box.write(PLAN, plan('**Design:** [the design](../design.md)', task(1, { body: 'Make it round.' })));
  box.write('docs/design.md', 'Wheels have spokes.\n');
  await box.expectExit(0, 'run', PLAN, '--yes');
  expect(box.read('../read')).toContain('Make it round.');
  expect(box.read('../read')).toContain('Wheels have spokes.');
  expect(filesByCommit(box)).toEqual([['task-1.txt']]);
});

test('with the state gone, the branch alone resumes the run', async () => {
  const box = testBox({
    plan: planOf(3),
    config: { reviews: [] },
    agent: {
      'implementer 1': 'work; report blocked',
      'implementer 3 1': 'touch unchecked; git add -A; git commit -qm "By the agent"; touch half; report blocked',
    },
  });
  box.hook('commit-msg', 'printf "\\nA paragraph more.\\n" >> "$1"');
  await box.question('--yes');
  await box.answer('done');
  expect(await box.question()).toMatchObject({ task: '3' });
  const [oldWorktree, oldTasks] = [await box.worktree(), await box.tasks()];
  await box.expectExit(0, 'stop');
  await box.expectExit(0, 'engine', 'stop');
  for (const name of readdirSync(box.home.folder).filter((file) => file.startsWith('state.json')))
    rmSync(box.home.path(name));

  await box.expectExit(0, 'run', '--yes');
  expect(box.calls()).toEqual([1, 2, 3, 3].map((id) => `implementer ${id}`));
  expectOneCommitEach(box, 3);
  expect(box.filesOf(BRANCH)).toEqual(['task-3.txt']);
  expect((await box.tasks()).slice(0, 2)).toMatchObject([
    { commit: oldTasks[0].commit, overrides: ['marked done by hand'] },
    { commit: oldTasks[1].commit, overrides: [] },
  ]);
  expect(['unchecked', 'half'].map((path) => box.read(`${oldWorktree}/${path}`))).toEqual(['', '']);
});

test("an implementer that works in the person's checkout is told on, and that work is left there", async () => {
  const box = testBox({
    config: { reviews: [] },
    agent: { 'implementer 1 1': 'cd "$BOX/repo"; work; git add -A; git commit -qm Astray; complete' },
  });
  const { stdout } = await box.expectExit(0, 'run', '--yes');
  const astray = box.git('rev-parse', '--short=7', 'main');
  expect(stdout.match(/while its implementer worked, .* in your own checkout/g)).toEqual([
    `while its implementer worked, task-1.txt changed and ${astray} was committed in your own checkout`,
  ]);
  expect([box.read('task-1.txt'), box.git('show', `${BRANCH}:task-1.txt`)]).toEqual([
    'task 1, attempt 1\n',
    'task 1, attempt 2',
  ]);
});
