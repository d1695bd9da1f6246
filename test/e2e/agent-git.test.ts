import { expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { planOf } from '../support/plans.ts';
import { addSubmodule, expectOneCommitEach, filesByCommit } from '../system/git/repository.ts';

const COMMIT = 'git add -A; git commit -qm "By the agent"';

/** One task for each script, whose first attempt runs it and reports complete. */
function tasksThat(scripts, { agent = {}, config = {}, files = {} } = {}) {
  const first = scripts.map((script, index) => [`implementer ${index + 1} 1`, `${script}\ncomplete`]);
  return testBox({
    plan: planOf(scripts.length),
    config: { reviews: [], ...config },
    files,
    agent: { ...Object.fromEntries(first), ...agent },
  });
}

/** The branch `side`: two commits by someone else, of which the first changes README.md. */
function addSideBranch(box) {
  box.git('checkout', '-qb', 'side');
  for (const file of ['README.md', 'side.txt']) {
    box.write(file, 'theirs\n');
    box.git('add', file);
    box.git('commit', '-qm', `Their ${file}`, '--author=Someone Else <else@example.com>');
  }
  box.git('checkout', '-q', 'main');
}

const conflictIn = (operation) => `work; echo "ours $KLIQUE_TASK" > README.md; ${COMMIT}; git ${operation}`;

test("an agent's own commits are folded into the task's one", async () => {
  const box = tasksThat(
    [
      `work; ${COMMIT}; touch second; ${COMMIT}; touch uncommitted`,
      'work; echo more >> task-1.txt; git add -A; git commit -q --amend -m "Amended"',
      'work; echo kept > wanted.log; echo junk > other.log; git add -f wanted.log; git commit -qm "Forced"',
    ],
    { files: { '.gitignore': '*.log\n' } },
  );
  await box.expectExit(0, 'run', '--yes');
  expectOneCommitEach(box, 3);
  expect(filesByCommit(box)).toEqual([
    ['second', 'task-1.txt', 'uncommitted'],
    ['task-1.txt', 'task-2.txt'],
    ['task-3.txt', 'wanted.log'],
  ]);
  expect((await box.tasks())[0].commit).toBe(box.git('rev-parse', `${BRANCH}~2`));
});

test('wherever an agent moves HEAD, its work lands on the branch and earlier tasks stay whole', async () => {
  const scripts = [
    `git checkout -qb mine; work; sed s/^1$/one/ lines > new; mv new lines; ${COMMIT}`,
    `git checkout -qb older main; work; sed s/^9$/nine/ lines > new; mv new lines; ${COMMIT}`,
    `git checkout -q --detach; work; ${COMMIT}`,
    `git checkout -q --detach; git branch -qD ${BRANCH}; work`,
    `git update-ref -d refs/heads/${BRANCH}; work`,
    'git reset -q --hard HEAD~2; work',
    `work; ${COMMIT}; git checkout -q --detach main`,
    `git switch -q --orphan fresh; work; ${COMMIT}`,
  ];
  const box = tasksThat(scripts, { files: { lines: '1\n2\n3\n4\n5\n6\n7\n8\n9\n' } });
  await box.expectExit(0, 'run', '--yes');
  expectOneCommitEach(box, scripts.length);
  expect(filesByCommit(box)).toEqual(
    scripts.map((_, index) => [...(index < 2 ? ['lines'] : []), `task-${index + 1}.txt`]),
  );
  expect(box.git('show', `${BRANCH}:lines`)).toMatch(/^one\n[\s\S]*\nnine$/);
  expect(box.calls()).toHaveLength(scripts.length);
  expect(box.git('-C', await box.worktree(), 'status', '--porcelain', '--branch')).toBe(`## ${BRANCH}`);
});

test('an unfinished merge, rebase or cherry-pick goes back, as do conflicts that none of them made', async () => {
  const cases = [
    [conflictIn('merge side'), 'git merge is unfinished', 'git merge --abort'],
    [conflictIn('rebase --onto side HEAD~'), 'git rebase is unfinished', 'git rebase --abort'],
    [conflictIn('cherry-pick side~'), 'git cherry-pick is unfinished', 'git cherry-pick --abort'],
    [
      `${conflictIn('cherry-pick main..side')}; echo both > README.md; ${COMMIT}`,
      'git cherry-pick is unfinished',
      'git cherry-pick --quit',
    ],
    [
      `echo put off > README.md; git stash -q; ${conflictIn('stash pop')}`,
      'unresolved conflicts',
      'git reset -q --hard',
    ],
  ];
  const cures = cases.map(([, , cure], index) => [`implementer ${index + 1} 2`, `${cure}; complete`]);
  const box = tasksThat(
    cases.map(([script]) => script),
    { agent: Object.fromEntries(cures) },
  );
  addSideBranch(box);
  await box.expectExit(0, 'run', '--yes');
  for (const [index, [, told]] of cases.entries()) expect(box.brief(`implementer ${index + 1} 2`)).toContain(told);
  expectOneCommitEach(box, cases.length);
  expect(filesByCommit(box)).toEqual(cases.map((_, index) => ['README.md', `task-${index + 1}.txt`]));
});

test("task done in the middle of a merge, rebase or cherry-pick makes the user's commit on the right parent", async () => {
  const operations = ['merge side', 'rebase --onto side HEAD~', 'cherry-pick main..side'];
  const box = tasksThat(operations.map(conflictIn), { config: { max_fix_rounds: 0 } });
  addSideBranch(box);
  for (const id of ['1', '2', '3']) {
    expect(await box.question('--yes')).toMatchObject({ task: id, text: expect.stringContaining('is unfinished') });
    await box.expectExit(0, 'task', 'done', id);
  }
  await box.expectExit(0, 'run');
  expectOneCommitEach(box, 3);
  expect(filesByCommit(box).map((files) => files.filter((file) => file.startsWith('task-')))).toEqual(
    [1, 2, 3].map((id) => [`task-${id}.txt`]),
  );
  expect(box.git('-C', await box.worktree(), 'status')).toBe(
    `On branch ${BRANCH}\nnothing to commit, working tree clean`,
  );
});

test('a nested repository or a dirty submodule goes back, since no commit could hold its files', async () => {
  const nest = (name) => `work; git init -q ${name}; echo inner > ${name}/file`;
  const box = tasksThat(
    [
      nest('a'),
      `${nest('b')}; (cd b; ${COMMIT})`,
      `${nest('c')}; (cd c; ${COMMIT}); ${COMMIT}`,
      'work; echo edit >> lib/lib.txt',
    ],
    {
      agent: {
        'implementer 1 2': 'rm -rf a/.git; complete',
        'implementer 2 2': 'rm -rf b/.git; complete',
        'implementer 3 2': 'rm -rf c/.git; eval "$(grep -o "git rm .*" "$KLIQUE_BRIEF")"; complete',
        'implementer 4 2': 'git -C lib checkout -q .; complete',
      },
    },
  );
  addSubmodule(box, 'lib');
  await box.expectExit(0, 'run', '--yes');
  const told = ['Remove a/.git', 'Remove b/.git', 'Remove c/.git', 'The submodule lib has uncommitted changes'];
  for (const [index, words] of told.entries()) expect(box.brief(`implementer ${index + 1} 2`)).toContain(words);
  expect(filesByCommit(box)).toEqual([
    ['a/file', 'task-1.txt'],
    ['b/file', 'task-2.txt'],
    ['c/file', 'task-3.txt'],
    ['task-4.txt'],
  ]);
});

test('an edit that is hidden from git is committed, since the checks saw it', async () => {
  const box = tasksThat(
    [
      'work; git update-index --assume-unchanged a; echo edit > a',
      'work; git update-index --skip-worktree b; echo edit > b',
      'work; git update-index --skip-worktree c; git update-index --assume-unchanged c; rm c',
    ],
    { files: { a: '', b: '', c: '' } },
  );
  await box.expectExit(0, 'run', '--yes');
  expect(filesByCommit(box)).toEqual([
    ['a', 'task-1.txt'],
    ['b', 'task-2.txt'],
    ['c', 'task-3.txt'],
  ]);
});

test('files that a sparse checkout leaves out are not deleted, and one written outside it is committed', async () => {
  const box = tasksThat(['work', 'work; mkdir far; echo new > far/new; echo edit > far/edited'], {
    files: { 'far/away': '', 'far/edited': '' },
    config: { verify: ['touch litter'] },
  });
  box.git('sparse-checkout', 'init', '--cone');
  box.git('sparse-checkout', 'set', 'docs');
  await box.expectExit(0, 'run', '--yes');
  expect(filesByCommit(box)).toEqual([['task-1.txt'], ['far/edited', 'far/new', 'task-2.txt']]);
});

test('a submodule may move to a published commit, but not to one that only the worktree has', async () => {
  const box = tasksThat([`work; (cd lib; echo edit >> lib.txt; ${COMMIT})`], {
    agent: { 'implementer 1 2': 'git -C lib fetch -q; git -C lib checkout -q origin/newer; complete' },
  });
  addSubmodule(box, 'lib');
  const origin = (...args) => box.git('-C', `${box.root}/origin-lib`, ...args);
  origin('branch', 'newer', origin('commit-tree', '-p', 'HEAD', '-m', 'Newer', 'HEAD^{tree}'));
  await box.expectExit(0, 'run', '--yes');
  expect(box.brief('implementer 1 2')).toContain('exists only in this worktree');
  expect(box.git('rev-parse', 'klique/sample:lib')).toBe(origin('rev-parse', 'newer'));
});
