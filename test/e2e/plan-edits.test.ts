import { rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BRANCH, PLAN, testBox } from '../support/box.ts';
import { plan, planOf, task } from '../support/plans.ts';

const config = { reviews: [] };
const WAITS = 'work; mark working; await go; complete';

test('the newest plan that has tasks is listed first, shown and run', async () => {
  const files = {
    'docs/plans/2026-01-01-old.md': planOf(3),
    'docs/plans/search/plan.md': plan('## Phase 1: Index', task(1), task(2)),
    'docs/plans/design.md': '# Design\n\n```markdown\n### Task 1: An example\n```\n',
    'docs/plans/completed/done.md': planOf(1),
  };
  const box = testBox({ plan: null, config, files });
  for (const [index, path] of Object.keys(files).entries())
    utimesSync(join(box.repo, path), 1000 + index, 1000 + index);

  const listed = JSON.parse((await box.expectExit(0, 'plan', 'list', '--json')).stdout);
  expect(listed).toMatchObject([
    { path: 'docs/plans/search/plan.md', tasks: 2 },
    { path: 'docs/plans/2026-01-01-old.md', tasks: 3 },
  ]);
  expect((await box.expectExit(0, 'plan', 'show')).stdout).toMatch(
    /Phase 1: Index[\s\S]*check: test -f task-2.txt[\s\S]*1 phase, 2 tasks/,
  );
  expect(JSON.parse((await box.expectExit(0, 'plan', 'show', 'docs/plans/design.md', '--json')).stdout).tasks).toEqual(
    [],
  );
  expect((await box.kliqueWith({ cwd: join(box.repo, 'docs') }, 'run', '--yes')).code).toBe(0);
  expect(box.commits('klique/search')).toHaveLength(2);
});

test('an edit is followed live: progress stays with a renumbered task, new ones are planned, removed ones stale', async () => {
  const box = testBox({ plan: planOf(3), config, agent: { 'implementer 2 1': WAITS } });
  const run = box.klique('run', '--yes');
  await box.marked('working');
  const moved = (id, was) => task(was).replace(`Task ${was}:`, `Task ${id}:`);
  box.write(PLAN, plan(moved(10, 1), moved(20, 2), task(1, { title: 'Brand new', commit: 'feat: new' })));
  await box.until('the reload', async () => (await box.tasks()).length === 4);
  expect((await box.tasks()).map(({ id, phase, stale }) => [id, phase, stale])).toEqual([
    ['10', 'done', false],
    ['20', 'implementing', false],
    ['1', 'planned', false],
    ['3', 'planned', true],
  ]);
  box.mark('go');
  expect((await run).code).toBe(0);
  expect(box.commits()).toEqual(['feat: part 1', 'feat: part 2', 'feat: new']);
});

test('a task that is removed while under way is saved and taken out', async () => {
  const box = testBox({ plan: planOf(2), config, agent: { 'implementer 1': WAITS } });
  const run = box.klique('run', '--yes');
  await box.marked('working');
  box.write(PLAN, plan(task(2)));
  expect((await run).code).toBe(0);
  expect(box.filesOf(BRANCH)).toEqual(['task-2.txt']);
  expect((await box.expectExit(0, 'recover')).stdout).toContain('Task 1: Part 1 — its work');
});

test('the last good plan and config stay in force when they break or vanish, also for the next engine', async () => {
  const box = testBox({ plan: planOf(2), config, agent: { 'implementer 1': WAITS } });
  const run = box.klique('run', '--yes');
  await box.marked('working');
  box.write(PLAN, '');
  box.write('.klique/config.json', '{ "verify": ');
  await box.until('both warnings', () => /last good plan/.test(run.output()) && /last good config/.test(run.output()));
  rmSync(join(box.repo, 'docs'), { recursive: true });
  await box.killEngine();
  box.mark('go');
  expect((await run).code).toBe(0);
  expect(box.commits()).toEqual(['feat: part 1', 'feat: part 2']);
});

test('a finished plan runs only what is added to it, and a new plan in the same file starts from the new base', async () => {
  const box = testBox({ config });
  await box.expectExit(0, 'run', '--yes');
  box.write(PLAN, planOf(2));
  await box.expectExit(0, 'run', '--yes');
  expect(box.calls()).toEqual(['implementer 1', 'implementer 2']);

  box.git('merge', '-q', BRANCH);
  box.write(PLAN, plan(task(7, { title: 'Something else' })));
  box.commitAll('Next plan');
  await box.expectExit(0, 'run', '--yes');
  expect(box.git('rev-parse', `${BRANCH}^`)).toBe(box.git('rev-parse', 'main'));
  expect((await box.tasks()).map(({ id }) => id)).toEqual(['7']);
});

test('--branch and --base choose where the work goes, and --fresh does a finished plan again', async () => {
  const box = testBox({ config });
  box.git('tag', 'v1');
  box.write('later.txt', 'later');
  box.commitAll('Later');
  await box.expectExit(0, 'run', '--yes', '--branch', 'feature/x', '--base', 'v1');
  expect(box.git('rev-parse', 'feature/x^')).toBe(box.git('rev-parse', 'v1'));
  expect((await box.expectExit(2, 'run', '--branch', 'again')).stderr).toContain('add --fresh');
  await box.expectExit(0, 'run', '--yes', '--fresh', '--branch', 'again');
  expect(box.git('rev-parse', 'again^')).toBe(box.git('rev-parse', 'main'));
});
