import { expect, test } from 'vitest';
import { KIRO, RALPHEX } from '../plan/checklists.ts';
import { BRANCH, PLAN, testBox } from '../support/box.ts';

const config = { reviews: [], final_review: false };
const tickedIn = (box, commit) => box.git('show', '--format=', commit).match(/(?<=^\+ *- \[x\] ).*/gm);

test("a checklist runs a group at a time, and each commit ticks that group's required boxes", async () => {
  const box = testBox({ plan: KIRO, config });
  await box.expectExit(0, 'run', '--yes');
  expect(box.calls()).toEqual(['implementer 2', 'implementer 3']);
  expect(tickedIn(box, `${BRANCH}~`)).toEqual(['2. Weigh crates', '2.2 Round to kilos']);
  expect(tickedIn(box, BRANCH)).toEqual(['3. Price crates']);
  expect(box.read(PLAN)).toBe(KIRO);
});

test('the boxes under task headings are ticked, also after an agent has put the plan away', async () => {
  const moved = 'docs/plans/completed/sample.md';
  const implementer = `work; mkdir -p docs/plans/completed; [ ! -f ${PLAN} ] || mv ${PLAN} ${moved}; complete`;
  const box = testBox({ plan: RALPHEX.replace('make test', 'test -f README.md'), config, agent: { implementer } });
  await box.expectExit(0, 'run', '--yes');
  expect(tickedIn(box, BRANCH)).toEqual(['round to kilos', 'run tests']);
  expect(box.git('show', `${BRANCH}:${moved}`).match(/\[ \].*/g)).toEqual(['[ ] tell the growers']);
});
