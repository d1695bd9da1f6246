import { existsSync, renameSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { expectNothingLeft, watchTmp } from '../support/leftovers.ts';
import { planOf } from '../support/plans.ts';
import { canMount, onSmallDisks } from '../support/small-disks.ts';
import { isAlive, until } from '../support/until.ts';
import { expectOneCommitEach } from '../system/git/repository.ts';

test('a full disk is named and waited out, and nobody is blamed for what failed on it', async ({ skip }) => {
  skip(!canMount(), 'this machine does not let a test mount a small disk in a namespace of its own');
  const box = watchTmp(
    testBox({
      plan: planOf(2),
      config: { reviews: [], verify: ['project-check'], notify_command: 'echo "$KLIQUE_MESSAGE" >> "$BOX/notices"' },
      agent: {
        'implementer 1 1': 'work; mark working; await working-go; echo more > more && complete',
        'implementer 2': 'work; mark second; complete',
      },
    }),
  );
  box.program('project-check', '[ -e "$BOX/marks/second" ] || exit 0; mark checking; await checking-go; echo 1 > out');
  box.write('../notices', '');
  box.hook('pre-commit', 'mark committing; await committing-go');
  const { home, repo, root } = await onSmallDisks(box);
  const following = box.klique('run', '--yes');

  const warnings = () => following.output().match(/The disk that holds .* is full\. The run waits/g) ?? [];
  const fillDuring = async (stage, disk, meanwhile = async () => {}) => {
    const before = warnings().length;
    const pid = await box.marked(stage);
    disk.fill();
    box.mark(`${stage}-go`);
    await box.until(`a warning while ${stage}`, () => !isAlive(pid) && warnings().length > before);
    expect(warnings().at(-1)).toContain(`${disk.folder} is`);
    await meanwhile();
    disk.free();
  };
  await fillDuring('working', home, async () => {
    await box.until('a notification', () => box.read('../notices').includes('is full'));
    await box.killEngine();
    expect((await box.expectExit(1, 'pause')).stderr).toMatch(/The disk that holds .* is full.*\nMake room/);
    await box.expectExit(0, 'clean', '--yes');
    expect((await box.expectExit(0, 'status')).stdout).toContain(`waits for room: the disk that holds ${home.folder}`);
  });
  await fillDuring('committing', repo);
  await fillDuring('checking', home);

  expect(await following).toMatchObject({ code: 0, stderr: '' });
  expectOneCommitEach(box, 2);
  expect(box.calls()).toEqual(['implementer 1', 'implementer 1', 'implementer 2']);
  expect(box.git('show', `${BRANCH}:task-1.txt`)).toBe('task 1, attempt 1\ntask 1, attempt 2');
  expect(await box.log()).toContain(`The disk that holds ${repo.folder} was full`);
  await expectNothingLeft(box, root);
});

test('a save that is refused on a roomy disk, as under a quota, is told of once and tried again', async ({ skip }) => {
  skip(!existsSync('/dev/full'), 'this machine has no /dev/full');
  const box = testBox({
    config: { reviews: [], notify_command: 'echo "$KLIQUE_MESSAGE" >> "$BOX/notices"' },
    agent: { implementer: 'work; mark working; await go; complete' },
  });
  box.write('../notices', '');
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('working');
  const history = box.home.run(box.runs()[0].id, 'history.jsonl');
  renameSync(history, `${history}.aside`);
  symlinkSync('/dev/full', history);
  box.mark('go');
  await until('a notification', () => box.read('../notices'));
  renameSync(`${history}.aside`, history);
  await box.expectExit(0, 'run');
  expectOneCommitEach(box, 1);
  expect([box.calls(), box.read('../notices')]).toEqual([['implementer 1'], expect.stringMatching(/^.*quota.*\n$/)]);
});
