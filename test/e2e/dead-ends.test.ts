import { cpSync, existsSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { questionViews } from '../../src/client/views/views.ts';
import { BRANCH, PLAN, testBox } from '../support/box.ts';
import { instanceNamed, make } from '../support/instances.ts';
import { expectNothingLeft } from '../support/leftovers.ts';
import { plan, planOf, task } from '../support/plans.ts';
import { addSubmodule, expectOneCommitEach, filesByCommit } from '../system/git/repository.ts';

const config = { reviews: [] };

function moveRepo(box, name) {
  const [from, to] = [box.repo, join(box.root, name)];
  renameSync(from, to);
  box.repo = to;
  return from;
}

test('a run that has stumbled over the move of its repository goes on in the new place', async () => {
  const box = testBox({ plan: planOf(2), config, agent: { 'implementer 2': 'work; mark in; await go; complete' } });
  addSubmodule(box, 'lib');
  const asked = box.expectExit(3, 'run', '--yes');
  await box.marked('in');
  const from = moveRepo(box, 'renamed');
  box.mark('go');
  expect((await asked).stdout).toContain('The repository is no longer at');
  expect(existsSync(from)).toBe(false);

  await box.expectExit(0, 'run', '--yes');
  expectOneCommitEach(box, 2);
  expect(box.git('show', `${BRANCH}:task-2.txt`)).toContain('attempt 1');
  expect(existsSync(from)).toBe(false);
  expect(box.git('-C', join(await box.worktree(), 'lib'), 'log', '--format=%s')).toBe('Library');
});

test('any command in the new place brings along an agent at work and an instance, and one in a copy does not', async () => {
  const box = testBox({ config, agent: { implementer: 'mark in; await go; git status && work; complete' } });
  box.program('idle', 'hang');
  await make(box, 'aside', '-p', 'idle');
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('in');
  const copy = join(box.root, 'copy');
  cpSync(box.repo, copy, { recursive: true, verbatimSymlinks: true });
  expect(JSON.parse((await box.kliqueWith({ cwd: copy }, 'status', '--json')).stdout).plans).toEqual([]);

  // Another repository takes the old place.
  box.git('init', '-q', moveRepo(box, 'renamed'));
  expect((await box.status()).plans).toMatchObject([{ path: PLAN }]);
  box.mark('go');
  await box.expectExit(0, 'run');
  expect([filesByCommit(box), box.calls()]).toEqual([[['task-1.txt']], ['implementer 1']]);
  box.write(join((await instanceNamed(box, 'aside')).worktree, 'note.txt'), 'note\n');
  await box.expectExit(0, 'instance', 'pause', 'aside');
  expect(box.filesOf('klique/aside')).toEqual(['note.txt']);
});

const PRUNE = 'git -C "$BOX/repo" reflog expire --expire=now --all; git -C "$BOX/repo" gc -q --prune=now';

test('git gc takes nothing that a task needs, while its slot is set up, after its replay or between two reviews', async () => {
  const box = testBox({
    plan: planOf(2),
    config: { reviews: ['spec'], look_ahead: 1 },
    agent: {
      'spec-reviewer 1 1': `await ahead; say '{"status":"needs-changes","issues":["More"]}'`,
      'spec-reviewer 1 2': 'await replayed; approve',
      'spec-reviewer 2 1': 'mark ahead; await second; approve',
      'implementer 1 2': 'work; complete',
    },
  });
  // Stands in for a gc at the two moments at which a made-up base is on no branch.
  box.write(
    '../bin/git',
    `#!/bin/sh
. "$BOX/library.sh"
PATH=\${PATH#*:}
case "$*" in *"worktree add"*slot-2*) ${PRUNE} ;; esac
git "$@" || exit
case "$*" in *"update-ref refs/klique/trees/"*"/t1 "*) [ ! -e "$BOX/marks/ahead" ] || mark rechecked ;; esac`,
  );
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('rechecked');
  await box.until('the second review', () => box.calls().filter((call) => call === 'spec-reviewer 1').length === 2);
  box.mark('second');
  await box.until('task 2 to be replayed', () => box.runs()[0].tasks[1].work?.replayed);
  await box.expectExit(0, 'stop');

  const [{ tasks }] = box.runs();
  const named = [...JSON.stringify(tasks.map(({ work }) => work)).matchAll(/"([0-9a-f]{40})"/g)].map(([, id]) => id);
  const held = box.git('rev-list', '--objects', '--glob=refs/klique/trees');
  expect(new Set(named).size).toBeGreaterThan(4);
  expect(named.filter((id) => !held.includes(id))).toEqual([]);
  box.git('reflog', 'expire', '--expire=now', '--all');
  box.git('gc', '-q', '--prune=now');
  box.mark('replayed');
  await box.expectExit(0, 'run');
  expectOneCommitEach(box, 2);
  await expectNothingLeft(box);
});

test('a second KLIQUE_HOME cannot take the branch of an unfinished run, and finds its commits afterwards', async () => {
  const box = testBox({ plan: plan('## Wave 1: Parts', task(1), task(2)), config: { ...config, parallel: 2 } });
  box.write('../second/config.json', box.read(box.home.path('config.json')));
  const second = (...args) => box.kliqueWith({ env: { KLIQUE_HOME: join(box.root, 'second') } }, ...args);
  const refusal = { code: 2, stderr: expect.stringContaining(box.home.folder) };
  // At its start question it has neither a branch nor a worktree, and later no worktree is on its branch.
  await box.question();
  expect(await second('run', '--yes')).toMatchObject(refusal);
  await box.question('--yes', '--gate', 'gated');
  expect(await second('run', '--yes')).toMatchObject(refusal);

  for (const _ of [1, 2]) await box.answer((await box.question()).id, 'yes');
  await box.expectExit(0, 'run');
  expect((await second('run', '--yes')).code).toBe(0);
  expectOneCommitEach(box, 2);
  expect(box.calls()).toHaveLength(2);
});

test('a post-checkout hook that hangs holds up no other run, and is called as git would call it', async () => {
  const other = 'docs/plans/other.md';
  const box = testBox({ config, files: { [other]: planOf(1) } });
  box.hook(
    'post-checkout',
    'case $PWD in */sample-1) echo "$* $(cat README.md)" > "$BOX/called"; mark in; hang ;; esac',
  );
  await box.expectExit(0, 'run', PLAN, '--yes', '--detach');
  await box.marked('in');
  await box.expectExit(0, 'run', other, '--yes');
  await box.expectExit(0, 'stop', PLAN);
  expect([box.commits('klique/other'), box.commits(BRANCH)]).toEqual([['feat: part 1'], []]);
  expect(box.read('../called')).toBe(`${'0'.repeat(40)} ${box.git('rev-parse', 'main')} 1 sample\n`);
});

test('the fresh worktree has the files that a sparse checkout leaves out', async () => {
  const box = testBox({
    plan: plan(task(1, { check: 'test -f shared/new' })),
    config,
    files: { 'api/old': 'old\n' },
    agent: { implementer: 'work; mkdir -p shared; echo new > shared/new; complete' },
  });
  box.git('sparse-checkout', 'init', '--cone');
  box.git('sparse-checkout', 'set', 'docs');
  await box.expectExit(0, 'run', '--yes');
  expect(box.calls()).toEqual(['implementer 1']);
  expect([box.repo, await box.worktree()].filter((folder) => existsSync(join(folder, 'api')))).toEqual([]);
});

test('a run follows a move that leaves a link behind, and so do the paths in its environment', async () => {
  const box = testBox({
    plan: planOf(2),
    config,
    agent: { 'implementer 2': 'echo "$SOURCES" > "$BOX/seen"; work; complete' },
  });
  box.env.SOURCES = `${box.repo}/docs:${box.repo}-other`;
  await box.question();
  await box.answer('yes');
  await box.question();
  const from = moveRepo(box, 'renamed');
  symlinkSync(box.repo, from);
  expect((await box.status()).plans).toMatchObject([{ path: PLAN }]);
  rmSync(from);
  await box.answer('auto');
  await box.until('the second commit', () => box.commits().length === 2);
  expect(box.read('../seen')).toBe(`${await box.worktree()}/docs:${from}-other\n`);
});

test.each([[[]], [['task', 'reset', '2']]])(
  'a plan starts again in a new clone in the same place %j',
  async (first) => {
    const box = testBox({ plan: planOf(2), config });
    box.git('clone', '-q', '.', '../origin');
    for (const _ of ['start', 'gate']) {
      await box.question();
      await box.answer('yes');
    }
    await box.question();
    const worktree = await box.worktree();
    await box.expectExit(0, 'stop');
    rmSync(box.repo, { recursive: true });
    renameSync(join(box.root, 'origin'), box.repo);

    expect((await box.expectExit(1, 'run', PLAN, '--yes')).stderr).toMatch(/no\s+longer\s+has.*--fresh/s);
    if (first.length > 0) {
      await box.expectExit(0, ...first);
      await box.until('the reset', () => box.runs()[0].tasks[1].work === null);
    }
    await box.expectExit(0, 'run', PLAN, '--yes', '--fresh');
    expectOneCommitEach(box, 2);
    expect(existsSync(join(worktree, 'task-2.txt'))).toBe(true);
  },
);

test('a base that is pruned while the start question is open has a cure', async () => {
  const box = testBox({ config });
  await box.question();
  box.git('commit', '-q', '--amend', '-m', 'Other');
  box.git('reflog', 'expire', '--expire=now', '--all');
  box.git('gc', '-q', '--prune=now');
  await box.answer('yes');
  const { text } = await box.until('the error', () =>
    questionViews(box.runs()[0]).find(({ kind }) => kind === 'error'),
  );
  expect(text).toContain(`klique stop ${PLAN} && klique run ${PLAN} --fresh`);
  await box.expectExit(0, 'stop', PLAN);
  await box.expectExit(0, 'run', PLAN, '--yes', '--fresh');
  expect(box.commits()).toEqual(['feat: part 1']);
});
