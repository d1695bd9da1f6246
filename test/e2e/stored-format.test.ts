import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { PLAN, testBox } from '../support/box.ts';
import { becomes } from '../support/instances.ts';
import { expectOneCommitEach, filesByCommit } from '../system/git/repository.ts';

// A fixture is what a released klique left on disk, so it is never edited. A new format gets a folder beside it.
// files.json holds each file by its path, with @ROOT@ for the box's folder.

const FINISHED = 'docs/plans/earlier.md';
const ARCHIVE = 'k/runs/112c49d7/run.json';
const WORKTREES = {
  'klique/earlier': 'k/worktrees/repo-112c49d7/earlier-1',
  'klique/sample': 'k/worktrees/repo-1df62130/sample-1',
  'klique/try-things': 'k/instances/c6d812ad/worktree/try-things',
};

/** After a reboot: one finished run, one that waits at the gate of its second task, and an instance. */
function inFormatOne() {
  const fixture = (name) => readFileSync(new URL(`../fixtures/format-1/${name}`, import.meta.url), 'utf8');
  const box = testBox({ plan: null });
  const options = { cwd: box.repo, env: box.env, input: fixture('repo.fast-export') };
  execFileSync('git', ['fast-import', '--quiet', '--force'], options);
  box.git('reset', '-q', '--hard');
  for (const [branch, path] of Object.entries(WORKTREES)) box.git('worktree', 'add', '-q', `../${path}`, branch);
  for (const [path, text] of Object.entries(JSON.parse(fixture('files.json')))) {
    box.write(`../${path}`, text.replaceAll('@ROOT@', box.root));
  }
  // What set-up made and what task 2 was checked on are in no commit, so the export lacks them.
  const inWorktree = (...args) => box.git('-C', `../${WORKTREES['klique/sample']}`, ...args);
  for (const [name, base, file] of [
    ['setup-sample-1', 'main', 'made'],
    ['t2', 'HEAD', 'task-2.txt'],
  ]) {
    inWorktree('read-tree', base);
    inWorktree('add', file);
    box.git('update-ref', `refs/klique/trees/1df62130/${name}`, inWorktree('write-tree'));
  }
  inWorktree('reset', '-q');
  box.program('listener', 'echo listening; cat');
  return box;
}

test('what format 1 left on disk opens whole, and its run and its instance go on', async () => {
  const box = inFormatOne();
  const print = async (...args) => (await box.expectExit(0, ...args)).stdout;
  const commitOf = (revision) => box.git('rev-parse', revision);
  expect(await box.status()).toMatchObject({
    plans: [
      {
        path: FINISHED,
        deliveries: [{ branch: 'klique/earlier', base: 'main' }],
        tasks: [
          { id: '7', phase: 'done', verify_attempts: 2, commit: commitOf('klique/earlier~') },
          { id: '8', phase: 'done', unverified: ['Look at it in daylight'], commit: commitOf('klique/earlier') },
        ],
      },
      {
        path: PLAN,
        tasks: [
          { id: '1', phase: 'done', commit: commitOf('klique/sample') },
          { id: '2', commit: null, last_verify_result: 'passed' },
          { id: '3', phase: 'planned', blocked: true },
        ],
      },
    ],
    instances: [{ title: 'Try things', branch: 'klique/try-things', program: 'listener' }],
    questions: [{ id: 'q2', kind: 'task_gate', task: '2', choices: ['yes', 'auto', 'comment'] }],
  });
  expect(await print('log', '7', '--plan', FINISHED)).toMatch(/It needs a second line[\s\S]*committed as/);
  expect(await print('log', '2', '--plan', PLAN)).toMatch(/2 checks passed[\s\S]*quality reviewer approves/);
  expect(await print('diff', '2', '--plan', PLAN)).toContain('+task 2, attempt 1');
  const { tasks } = JSON.parse(await print('summary', FINISHED, '--json'));
  expect(tasks.map((task) => [task.address, task.checks.length, task.attempts.length, task.fix_rounds])).toEqual([
    ['7', 2, 5, 1],
    ['8', 2, 3, 0],
  ]);

  await box.answer('q2', 'auto');
  await box.expectExit(0, 'run', PLAN);
  expect(box.calls()).toEqual(['implementer 3', 'spec-reviewer 3', 'quality-reviewer 3']);
  expectOneCommitEach(box, 3);
  expect(filesByCommit(box)).toEqual([['task-1.txt'], ['task-2.txt'], ['task-3.txt']]);
  await box.expectExit(0, 'instance', 'resume', 'Try things');
  await becomes(box, 'Try things', { lost: false, added: 1 });
});

test('each file stays in format 1 until it is replaced, and then a copy is kept', async () => {
  const box = inFormatOne();
  const [state, archive] = ['../k/state.json', `../${ARCHIVE}`];
  const before = [box.read(state), box.read(archive)];
  for (const command of [['status'], ['log', '--plan', FINISHED], ['summary', PLAN]])
    await box.expectExit(0, ...command);
  expect([box.read(state), box.read(archive)]).toEqual(before);

  await box.expectExit(0, 'run', FINISHED, '--yes');
  expect([state, archive].map((path) => JSON.parse(box.read(path)).version)).toEqual([2, 2]);
  expect([state, archive].map((path) => box.read(`${path}.format-1`))).toEqual(before);
  expect((await box.status()).questions).toMatchObject([{ id: 'q2', kind: 'task_gate' }]);
});

test.each([
  ['state.json', 'k/state.json', ['status'], ['run', PLAN, '--yes'], ['answer', 'yes'], ['new', 'More']],
  ['run.json', ARCHIVE, ['log', '--plan', FINISHED], ['run', FINISHED, '--yes'], ['run', FINISHED, '--yes', '--fresh']],
])('a %s of a newer format is refused, and nothing is written', async (name, path, ...commands) => {
  const box = inFormatOne();
  box.write(`../${path}`, JSON.stringify({ ...JSON.parse(box.read(`../${path}`)), version: 3, more: [1] }, null, 1));
  const stored = () =>
    readdirSync(box.home.folder, { recursive: true })
      .filter((file) => /^(state\.json|runs\/112c49d7\/)/.test(file) && statSync(box.home.path(file)).isFile())
      .map((file) => [file, readFileSync(box.home.path(file), 'base64')])
      // The other run is no concern of a run.json.
      .filter(([file]) => name === 'state.json' || file.startsWith('runs/'));
  const before = stored();
  const refusal = `${box.root}/${path} was written by a newer klique (format 3;`;

  for (const command of commands) expect((await box.expectExit(2, ...command)).stderr).toContain(refusal);
  const { stdout, stderr } = await box.klique('clean', '--yes', '--older-than', '0');
  expect(stdout + stderr).toContain('newer klique');
  await box.expectExit(1, 'recover', '--state');
  if (name === 'state.json') {
    // Clients refuse it before they start an engine, but a supervisor starts one unasked.
    const engine = spawnSync(process.execPath, [join(inject('dist'), 'engine.js')], { env: box.env, encoding: 'utf8' });
    expect(engine).toMatchObject({ status: 2, stderr: expect.stringContaining(refusal) });
  }
  expect(stored()).toEqual(before);
});
