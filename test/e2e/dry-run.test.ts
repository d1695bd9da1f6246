import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sections, TASKS_JSON } from '../support/deliveries.ts';
import { task } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';

test('run --dry-run shows what would run and what was left out, and changes nothing', async () => {
  const box = sandbox({
    plan: sections([task(1)], [task(2, { check: 'rm -rf build' })]),
    config: { verify: ['make lint'], reviews: [] },
  });
  const { stdout } = await box.expectExit(0, 'run', '--dry-run', '--yes', '-p', 'not-installed');
  expect(stdout).toMatch(/^Run 2 tasks[\s\S]*klique\/sample-pr-2, from klique\/sample-pr-1[\s\S]*make lint/);
  expect(stdout).toMatch(/task 1 +test -f task-1\.txt[\s\S]*left out[\s\S]*task 2 {2}rm -rf build\n +\w/);
  expect(stdout).toMatch(/would be refused[\s\S]*not-installed/);

  const { tasks } = JSON.parse((await box.expectExit(0, 'run', '--dry-run', '--json', '--pr', '1')).stdout);
  expect(tasks).toMatchObject([{ id: '1', checks: ['test -f task-1.txt'], left_out: [] }]);
  expect([box.home.state, `${box.repo}/${TASKS_JSON}`].filter(existsSync)).toEqual([]);
  expect([box.calls(), box.git('for-each-ref', '--format=%(refname)')]).toEqual([[], 'refs/heads/main']);
});
