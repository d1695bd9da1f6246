import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { sections, TASKS_JSON } from '../support/deliveries.ts';
import { plan, task } from '../support/plans.ts';

test('run --dry-run shows what would run and what was left out, and changes nothing', async () => {
  const box = testBox({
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

test('plan show and the dry run draw what each task needs, and why', async () => {
  const box = testBox({
    plan: plan(
      task(1, { title: 'Weigh a crate', body: 'Write `function weighCrate()`.' }),
      task(2, { title: 'List the \x1b[2Jrows' }),
      task(3, { title: 'Price a crate', body: 'Call `weighCrate`.' }),
      task(4, { title: 'Check it all', files: [] }),
    ),
  });
  const drawn =
    /4 tasks in 3 rounds.*\n +round 1 +┬ 1 +Weigh a crate\n +└ 2 .*\n +round 2 +─ 3 .*\n +needs 1 \(it adds weighCrate\)\n +round 3 .*\n +needs 2, 3 \(the plan's order\)/;
  const shown = (await box.expectExit(0, 'plan', 'show')).stdout;
  const dry = (await box.expectExit(0, 'run', '--dry-run', '--fast')).stdout;
  expect([shown, dry]).toEqual([expect.stringMatching(drawn), expect.stringMatching(drawn)]);
  expect(dry).toContain('the longest has 3 tasks: 1 → 3 → 4');
  expect(shown + dry).not.toContain('\x1b');

  const { tasks } = JSON.parse((await box.expectExit(0, 'plan', 'show', '--json')).stdout);
  expect(tasks.slice(1)).toMatchObject([
    { needs: [], round: 1 },
    { needs: [{ id: '1', why: 'it adds weighCrate' }], needs_all_through: null },
    { needs: [{ id: '2' }, { id: '3' }], needs_all_through: '3' },
  ]);
});
