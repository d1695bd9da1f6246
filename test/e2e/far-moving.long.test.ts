import { expect, inject, test } from 'vitest';
import { PLAN } from '../support/box.ts';
import { finish, halfway, ON, QUICK, withFarHost } from '../support/far-host.ts';
import { planOf } from '../support/plans.ts';

const paths = async (box) => (await box.status()).plans.map(({ path, mode }) => `${path} ${mode}`);
const parts = (...ids) => ids.map((id) => `feat: part ${id}`);

async function giveUp(box, task) {
  await box.expectExit(0, 'stop');
  await box.expectExit(0, 'task', 'reset', task);
}

test('a plan comes back from a host once its run there is at rest, and that run can then be cleaned away', async () => {
  const { box, far } = await halfway();
  const refusal = async () => (await box.expectExit(2, 'run', PLAN, '--fresh')).stderr;
  const reset = `klique task reset 2 --plan ${PLAN}@spare`;
  expect(await refusal()).toContain(`${PLAN} has a run on spare that is running.`);
  expect(await refusal()).toContain(`klique stop ${PLAN}@spare && ${reset}`);
  await box.expectExit(0, 'stop');
  expect(await refusal()).toContain(`from its commits: ${reset}`);
  await box.expectExit(0, 'task', 'reset', '2');

  await box.expectExit(3, 'run', PLAN, '--fresh');
  expect((await box.expectExit(2, ...ON)).stderr).toContain(`${PLAN} has a run here that is running.`);
  await box.answer('no');
  expect(await paths(box)).toEqual([`${PLAN}@spare stopped`]);

  box.mark('go');
  await box.expectExit(0, 'run', PLAN, '--fresh', '--yes');
  expect(await paths(box)).toEqual([`${PLAN} finished`]);
  expect(box.commits()).toEqual(parts(1, 2));
  expect(box.calls()).toEqual(['implementer 1', 'implementer 2', 'implementer 2']);
  await box.expectExit(0, 'clean', '--yes');
  expect(far.folder()).toBeUndefined();
  const saved = box.git('for-each-ref', '--format=%(objectname)', 'refs/klique/saved');
  expect(box.git('show', `${saved}:task-2.txt`)).toBe('task 2, attempt 1');
});

test('a plan that goes back and forth builds on one branch, and builds no committed task again', async () => {
  const agent = Object.fromEntries([2, 3, 4].map((id) => [`implementer ${id} 1`, `mark began-${id}; hang`]));
  const { box } = withFarHost({ plan: planOf(4), agent, config: QUICK });
  for (const [task, flags] of [
    ['2', []],
    ['3', ['--on', 'spare']],
    ['4', ['--fresh']],
  ]) {
    await box.expectExit(0, 'run', ...flags, '--yes', '--detach');
    await box.marked(`began-${task}`);
    await giveUp(box, task);
    expect(await paths(box)).toHaveLength(1);
  }
  await box.expectExit(0, ...ON, '--yes');
  expect((await box.status()).plans).toMatchObject([{ path: `${PLAN}@spare`, far: { notes: [] } }]);
  await box.expectExit(0, 'run', '--yes');
  expect(box.commits()).toEqual(parts(1, 2, 3, 4));
  expect(box.calls()).toEqual([1, 2, 2, 3, 3, 4, 4].map((id) => `implementer ${id}`));
});

test('a run here that has finished its part does not build what the host has built since', async () => {
  const { box } = withFarHost({ plan: planOf(2), config: QUICK });
  await box.expectExit(0, 'run', '--yes', '--task', '1');
  await box.expectExit(0, ...ON, '--yes');
  await box.expectExit(0, 'run', '--yes');
  expect(box.commits()).toEqual(parts(1, 2));
  expect(box.calls()).toEqual(['implementer 1', 'implementer 2']);
});

test('a plan does not start here while a host may have begun it unheard', async () => {
  const { box, far } = withFarHost({ config: QUICK });
  // The engine there first calls tmux once it has the request.
  const marks = `${box.root}/marks`;
  const wait = `: > ${marks}/asked; while [ -d ${marks} ] && [ ! -e ${marks}/cut ]; do sleep 0.05; done`;
  box.write('../bin/tmux', `#!/bin/sh\n${wait}\nexec '${inject('tools')}/tmux' "$@"\n`);
  const sending = box.klique(...ON, '--yes');
  await box.marked('asked');
  far.cut();
  expect((await sending).stderr).toContain('whether the request took effect');
  box.mark('cut');
  expect((await box.expectExit(2, 'run', '--yes')).stderr).toContain(`${PLAN}@spare may be under way`);
  far.mend();
  await box.until('the news', async () => (await paths(box)).length > 0);
  await finish(box);
  expect(box.calls()).toEqual(['implementer 1']);
});
