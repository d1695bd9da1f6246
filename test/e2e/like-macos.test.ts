import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, linkSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { PLAN, testBox } from '../support/box.ts';
import { expectOneCommitEach } from '../system/git/repository.ts';

test('a plan that is typed in another letter case is the same plan, where it is the same file', async () => {
  const box = testBox({ config: { reviews: [] } });
  await box.expectExit(0, 'run', '--yes');
  const other = 'docs/plans/Sample.md';
  // A hard link stands in for a file system that ignores case.
  if (!existsSync(join(box.repo, other))) linkSync(join(box.repo, PLAN), join(box.repo, other));
  expect((await box.expectExit(0, 'status', other)).stdout).toContain(PLAN);
  await box.expectExit(0, 'run', other, '--yes');
  expect([box.calls(), box.runs().length]).toEqual([['implementer 1'], 1]);
});

test("when an upgrade removes the engine's Node, agents still report and a dead engine still comes back", async () => {
  const box = testBox({
    config: { reviews: [] },
    agent: { implementer: 'work; mark working; await go; report complete --summary Done' },
  });
  const oldNode = join(box.root, 'old/bin/node');
  mkdirSync(dirname(oldNode), { recursive: true });
  // Some builds of Node look for their libraries there.
  symlinkSync(join(process.execPath, '../../lib'), join(box.root, 'old/lib'));
  copyFileSync(process.execPath, oldNode);
  const args = [join(inject('dist'), 'klique.js'), 'run', '--yes', '--detach'];
  expect(spawnSync(oldNode, args, { cwd: box.repo, env: box.env }).status).toBe(0);
  await box.marked('working');
  rmSync(oldNode);
  expect(spawnSync(box.home.bin, ['--version'], { env: box.env }).status).toBe(0);
  await box.killEngine();
  box.mark('go');
  await box.until('the run to finish', async () => (await box.plan()).mode === 'finished');
  expectOneCommitEach(box, 1);
});
