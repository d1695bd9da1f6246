import { expect, test } from 'vitest';
import { PHASED } from '../plan/series-plans.ts';
import { BRANCH, PLAN, testBox } from '../support/box.ts';

const config = { reviews: [] };

test("phases are built and their criteria ticked, and the person's boxes reach the person", async () => {
  const box = testBox({ plan: PHASED, config });
  const { stdout } = await box.expectExit(0, 'run', '--yes');
  expect(box.calls()).toEqual(['implementer 1', 'implementer 2']);
  expect(box.git('show', `${BRANCH}:${PLAN}`).match(/(?<=\[ \] )\w+ \w+/g)).toEqual(['A large', 'An empty']);
  expect(stdout).toContain('Left for you to verify:\n  [ ] Task 1: A large orchard is still quick');
});

test('a run that an earlier release stored keeps its tasks, until the file holds another plan', async () => {
  const list = '# Plan\n\n## Rows\n\n- [ ] Count them\n\n## Trees\n\n- [ ] Count those\n';
  const phases = '\n## Phase 1: Pick\n\nLow first.\n\n## Phase 2: Pack\n\nGently.\n';
  const box = testBox({ plan: list, config, agent: { 'implementer 2 1': 'report blocked --issue Rain' } });
  const titles = async () => (await box.tasks()).map(({ title }) => title);
  await box.expectExit(3, 'run', '--yes');
  await box.expectExit(0, 'engine', 'stop');
  const state = box.read(box.home.state);
  expect(state).toContain('"earlier_reading":false,');
  box.write(box.home.state, state.replace('"earlier_reading":false,', ''));
  // Today's reading would take these phases for the tasks.
  box.write(PLAN, list + phases);

  await box.expectExit(3, 'run', '--yes');
  await box.answer('retry');
  await box.expectExit(0, 'run', '--yes');
  expect(await titles()).toEqual(['Rows', 'Trees']);
  expect(box.calls()).toEqual(['implementer 1', 'implementer 2', 'implementer 2']);

  box.write(PLAN, `# Plan\n${phases}\n## Testing Checklist\n\n- [ ] No bruises\n`);
  expect((await box.expectExit(0, 'run', '--dry-run')).stdout).toMatch(/1 +Pick\n +2 +Pack\n/);
});

test('a task that is only inferred to be done is named, also when no other is left', async () => {
  const pick = '# Plan\n\n## Phase 1: Pick\n\n### Success Criteria\n\n- [x] Ripe\n\n## Phase 2: Pack';
  const remark = 'Task 1 is taken as done, since the boxes for its work are ticked.';
  const box = testBox({ plan: `${pick}\n`, config });
  expect((await box.expectExit(0, 'run', '--dry-run')).stdout).toContain(remark);
  box.write(PLAN, `${pick} ✅\n`);
  expect((await box.expectExit(0, 'run', '--dry-run')).stdout).toContain(remark);
  expect((await box.expectExit(0, 'run', '--yes')).stdout).toContain(remark);
  expect(box.calls()).toEqual([]);
});
