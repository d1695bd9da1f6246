import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { expectNothingLeft, watchTmp } from '../support/leftovers.ts';
import { expectOneCommitEach } from '../system/git/repository.ts';

test("klique removes the stale locks on what is its own, and names those that are the person's or in use", async () => {
  const box = watchTmp(
    testBox({
      config: { reviews: [] },
      agent: {
        implementer:
          'work; WHO=agent GIT_EDITOR=editor git commit -a --allow-empty & await agent; kill -KILL $!; complete',
      },
    }),
  );
  box.program('editor', 'mark "$WHO"; await "$WHO-go"; exit 1');
  const [ofCheckout, ofRefs] = ['index.lock', 'packed-refs.lock'].map((name) => `${box.repo}/.git/${name}`);
  box.write(ofCheckout, '');
  box.write(`.git/refs/heads/${BRANCH}.lock`, '');
  // A git that was deleting one of klique's refs held both.
  box.write('.git/refs/klique/trees/earlier/t1.lock', '');
  box.write(ofRefs, '');
  expect((await box.question('--gate', 'gated')).kind).toBe('start');
  await box.answer('yes');
  expect((await box.question()).kind).toBe('task_gate');
  expect((await box.log()).match(/[^/]+\.lock(?=, which a git that was killed)/g).sort()).toEqual([
    'index.lock',
    'packed-refs.lock',
    'sample.lock',
    't1.lock',
  ]);

  const refusal = async (choice) => {
    await box.answer(choice);
    const { kind, text } = await box.question();
    const lock = /'(.*\.lock)'/.exec(text)?.[1];
    expect([kind, existsSync(lock)], text).toEqual(['error', true]);
    return lock;
  };
  const env = { ...box.env, WHO: 'person', GIT_EDITOR: 'editor' };
  const person = spawn('git', ['commit', '-a', '--allow-empty'], { cwd: await box.worktree(), env, stdio: 'ignore' });
  await box.marked('person');
  expect(await refusal('yes')).toMatch(/worktrees\/.*\/index\.lock$/);
  box.mark('person-go');
  await once(person, 'exit');

  box.write(ofRefs, '');
  expect(await refusal('retry')).toBe(ofRefs);
  rmSync(ofRefs);
  await box.answer('retry');
  expect((await box.question()).kind).toBe('finish');
  expectOneCommitEach(box, 1);

  expect(await refusal('merge')).toBe(ofCheckout);
  rmSync(ofCheckout);
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expect(box.git('rev-parse', 'main')).toBe(box.git('rev-parse', BRANCH));
  await expectNothingLeft(box);
});

test("a lock on the worktree's HEAD stays while a git in the checkout may hold it, and is looked at again", async () => {
  const box = testBox({ config: { reviews: [] } });
  box.program('editor', 'mark editing; await go; exit 1');
  await box.question('--yes', '--gate', 'gated');
  const env = { ...box.env, GIT_EDITOR: 'editor' };
  const person = spawn('git', ['tag', '-a', 'mine'], { cwd: box.repo, env, stdio: 'ignore' });
  await box.marked('editing');
  const lock = `${box.git('-C', await box.worktree(), 'rev-parse', '--absolute-git-dir')}/HEAD.lock`;
  box.write(lock, '');
  await box.answer('yes');
  expect([(await box.question()).kind, existsSync(lock)]).toEqual(['error', true]);

  box.mark('go');
  await once(person, 'exit');
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expectOneCommitEach(box, 1);
});
