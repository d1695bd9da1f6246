import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/system/environment/environment.ts';
import { BRANCH, testBox } from '../support/box.ts';
import { plan, planOf, task } from '../support/plans.ts';
import { expectOneCommitEach, filesByCommit } from '../system/git/repository.ts';

const config = { reviews: [] };
const sshKeygen = findProgram('ssh-keygen', { PATH: process.env.PATH }, '/');
const messageOf = (box, commit = BRANCH) => box.git('log', '-1', '--format=%B', commit);

test('the output of a hook that refuses goes to the implementer, and the files it left go nowhere', async () => {
  const box = testBox({ config });
  box.hook('pre-commit', 'touch lint.out; grep -q "attempt 2" task-1.txt || { echo "line 1: too long"; exit 3; }');
  await box.expectExit(0, 'run', '--yes');
  expect(box.brief('implementer 1 2')).toContain('line 1: too long');
  expectOneCommitEach(box, 1);
  expect(filesByCommit(box)).toEqual([['task-1.txt']]);
});

test('what a hook reformats is checked again, whether it stages it, leaves it or then refuses', async () => {
  const box = testBox({
    plan: planOf(3),
    config: { reviews: ['spec'], verify: ['cat task-* >> "$BOX/checked"; true'] },
  });
  box.hook(
    'pre-commit',
    `file=$(git diff --cached --name-only)
    grep -q attempt "$file" || exit 0
    echo "tidy $file" > "$file"
    case $file in task-1.txt) git add "$file";; task-3.txt) exit 1;; esac`,
  );
  await box.expectExit(0, 'run', '--yes');
  expectOneCommitEach(box, 3);
  expect(box.calls()).toHaveLength(6);
  const log = await box.log();
  for (const { id, commit, verify_attempts } of await box.tasks()) {
    expect([box.git('show', `${commit}:task-${id}.txt`), verify_attempts]).toEqual([`tidy task-${id}.txt`, 2]);
    expect(box.read('../checked')).toContain(`tidy task-${id}.txt`);
    expect(log).toContain(`Task ${id}: A commit hook changed the files after review, so the checks run again.`);
  }
});

test('a hook that breaks the checks leaves no commit on the branch', async () => {
  const box = testBox({ config: { ...config, max_fix_rounds: 0 } });
  box.hook('pre-commit', 'git mv task-1.txt renamed.txt');
  expect(await box.question('--yes')).toMatchObject({ kind: 'fix_limit', text: expect.stringContaining('✗ test -f') });
  expect(box.commits()).toEqual([]);
});

test('a hook that never settles is a question, and task done commits what it made', async () => {
  const box = testBox({ config });
  box.hook('pre-commit', 'echo stamp >> task-1.txt; git add task-1.txt');
  expect(await box.question('--yes')).toMatchObject({
    kind: 'error',
    text: expect.stringContaining('klique task done 1'),
  });
  expect(box.commits()).toEqual([]);
  await box.expectExit(0, 'task', 'done', '1');
  await box.expectExit(0, 'run');
  expectOneCommitEach(box, 1);
  expect(messageOf(box)).toContain('Klique-Override: marked done by hand');
});

test("a hook that stages everything does not get set-up's files committed", async () => {
  const box = testBox({
    plan: planOf(2),
    config: { ...config, setup: ['echo local > made.txt; echo local >> README.md'] },
  });
  box.hook('pre-commit', 'git add -A');
  await box.expectExit(0, 'run', '--yes');
  expectOneCommitEach(box, 2);
  expect(filesByCommit(box)).toEqual([['task-1.txt'], ['task-2.txt']]);
  expect(box.read(`${await box.worktree()}/made.txt`)).toBe('local\n');
});

test("a commit-msg hook's words stay, and so do klique's trailers when it drops some or all", async () => {
  const box = testBox({ plan: planOf(3), config });
  box.hook(
    'commit-msg',
    `case $(head -1 "$1") in *2) drop=^Klique-Tree;; *3) drop=^Klique-;; *) drop=^nothing;; esac
    message=$(grep -v "$drop" "$1")
    printf '%s\\n\\nReviewed on paper.\\n' "$message" > "$1"`,
  );
  await box.expectExit(0, 'run', '--yes');
  expectOneCommitEach(box, 3);
  for (const { id, commit } of await box.tasks()) {
    expect(messageOf(box, commit)).toContain('Reviewed on paper.');
    expect(messageOf(box, commit).match(/Klique-Task: .*/g)).toEqual([`Klique-Task: docs/plans/sample.md: Part ${id}`]);
  }
});

test('the files of a hook that is cut short are in no commit', async () => {
  const box = testBox({ config });
  box.hook('pre-commit', '[ -e "$BOX/marks/hook" ] && exit; touch lint.tmp; mark hook; hang');
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('hook');
  await box.expectExit(0, 'stop');
  await box.expectExit(0, 'run');
  expectOneCommitEach(box, 1);
  expect(filesByCommit(box)).toEqual([['task-1.txt']]);
});

test('hooks in an ignored folder run, as husky lays them out, and commit.cleanup strips no # subject', async () => {
  const box = testBox({ plan: plan(task(1, { commit: '#12 mend the parser' })), config });
  box.write('.husky/_/.gitignore', '*\n');
  box.write('.husky/_/pre-commit', '#!/bin/sh\npwd > "$BOX/hook-ran"\n');
  box.git('config', 'core.hooksPath', '.husky/_');
  box.git('config', 'commit.cleanup', 'strip');
  await box.expectExit(0, 'run', '--yes');
  expect(box.read('../hook-ran')).toBe(`${await box.worktree()}\n`);
  expect(box.commits()).toEqual(['#12 mend the parser']);
  expect(filesByCommit(box)).toEqual([['task-1.txt']]);
});

test('signing that fails is a question for the person, not a fix round', async () => {
  const box = testBox({ config });
  box.program('signer', 'echo "no secret key" >&2; exit 2');
  box.git('config', 'gpg.program', 'signer');
  box.git('config', 'commit.gpgSign', 'true');
  expect(await box.question('--yes')).toMatchObject({ kind: 'error', text: expect.stringContaining('failed to sign') });
  expect(box.commits()).toEqual([]);
  box.git('config', 'commit.gpgSign', 'false');
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expectOneCommitEach(box, 1);
  expect(box.calls()).toEqual(['implementer 1']);
});

test.skipIf(!sshKeygen)("commits are signed with the user's key, also one that klique has to make again", async () => {
  const box = testBox({ plan: planOf(2), config: { ...config, setup: ['touch made.txt'] } });
  const key = `${box.root}/key`;
  execFileSync(sshKeygen, ['-q', '-t', 'ed25519', '-N', '', '-f', key], { env: box.env });
  box.write('../signers', `test@example.com ${box.read(`${key}.pub`)}`);
  const settings = {
    'gpg.format': 'ssh',
    'gpg.ssh.program': sshKeygen,
    'gpg.ssh.allowedSignersFile': `${box.root}/signers`,
    'user.signingKey': key,
    'commit.gpgSign': 'true',
  };
  for (const setting of Object.entries(settings)) box.git('config', ...setting);
  box.hook('pre-commit', '[ ! -e task-2.txt ] || git add -A');
  await box.expectExit(0, 'run', '--yes');
  expectOneCommitEach(box, 2);
  expect(box.git('log', '--format=%G?', `main..${BRANCH}`)).toBe('G\nG');
});

test('a hook that refuses the message asks the person, since no implementer can change that', async () => {
  const box = testBox({ plan: plan(task(1, { commit: null })), config: { reviews: [] } });
  box.hook('commit-msg', 'grep -q "^feat" "$1" || { echo "type must be feat"; exit 1; }');
  expect(await box.question('--yes')).toMatchObject({
    kind: 'error',
    text: expect.stringContaining('type must be feat'),
  });
  box.write('docs/plans/sample.md', plan(task(1)));
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expect(box.commits()).toEqual(['feat: part 1']);
  expect(box.calls()).toEqual(['implementer 1']);
});
