import { expect, test } from 'vitest';
import { BRANCH, PLAN, testBox } from '../support/box.ts';
import { planOf } from '../support/plans.ts';

test('with no engine, the summary has the open question, the evidence and the attempts, in all three forms', async () => {
  const box = testBox({
    plan: planOf(2),
    config: { reviews: ['spec'] },
    agent: {
      'spec-reviewer 1 1': `say '{"status":"needs-changes","issues":["Escape <b> too"]}'`,
      'implementer 2': `say '{"status":"blocked","issues":["Which port?"]}'`,
    },
  });
  await box.expectExit(3, 'run', '--yes');
  await box.expectExit(0, 'engine', 'stop');

  const { stdout: text } = await box.expectExit(0, 'summary');
  expect(text).toMatch(/^Needs you: 1 open question, 1 of 2 tasks done\./);
  expect(text).toMatch(/Which port\?.*klique answer q1 retry.*Files: task-1\.txt.*Escape <b> too.*Deliveries/s);
  expect(text).not.toContain('attempt 1');
  expect((await box.expectExit(0, 'summary', '--attempts')).stdout).toMatch(/Round 1: .*Escape <b> too.*attempt 4/s);
  expect(text).toContain('Cost    unknown');

  const json = JSON.parse((await box.expectExit(0, 'summary', PLAN, '--json', '--html', '../page.html')).stdout);
  expect(json.tasks[0]).toMatchObject({ commit: box.git('rev-parse', BRANCH), fix_rounds: 1, usage: { usd: null } });
  expect(json.tasks[0].spans.map(({ kind }) => kind).filter((kind) => kind !== 'klique')).toEqual([
    ...['implement', 'checks', 'review'],
    ...['fix', 'checks', 'review'],
  ]);
  expect(json.tasks[0].attempts).toMatchObject(
    ['implementer', 'spec-reviewer', 'implementer', 'spec-reviewer'].map((role) => ({
      role,
      program: 'agent',
      usd: null,
    })),
  );
  // The blocked implementer has no record yet, and counts all the same.
  expect(json.totals.usage).toMatchObject({ attempts: 5, attempts_without_usd: 5 });
  expect(json.concerns).toMatchObject([{ text: 'The engine is not running.' }]);
  expect(box.read('../page.html')).toContain('Escape &#60;b&#62; too');

  const [again, overPlan, nowhere] = await Promise.all(
    ['../page.html', PLAN, 'missing/page.html'].map((file) => box.klique('summary', '--html', file)),
  );
  expect(again).toMatchObject({ code: 0, stdout: expect.stringContaining(`Wrote ${box.root}/page.html`) });
  expect(overPlan).toMatchObject({ code: 2, stderr: expect.stringContaining('something other than a summary') });
  expect(box.read(PLAN)).toBe(planOf(2));
  expect(nowhere).toMatchObject({ code: 2, stderr: expect.stringContaining('a folder that you can write to') });
});
