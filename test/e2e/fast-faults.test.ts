import { expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { plan, planOf, task } from '../support/plans.ts';

test('a wait forgets no conflict markers, and leaves out what the awaited work ignores', async () => {
  const box = testBox({
    plan: plan(...[1, 2, 3].map((id) => task(id, { body: '**Depends on:** none' }))),
    files: { 'shared.txt': 'none\n' },
    config: { reviews: [], fix_gate_mode: 'auto' },
    agent: {
      'implementer 1': 'await asked-1; work; echo one > shared.txt; echo out.txt > .gitignore; complete',
      'implementer 2': 'await asked-2; work; complete',
      'implementer 3 1': 'work; echo three > shared.txt; echo built > out.txt; mark asked-1; report blocked --needs 1',
      'implementer 3 2': 'mark asked-2; report blocked --needs 2',
      'implementer 3 3': 'complete',
      'implementer 3 4': 'echo both > shared.txt; complete',
    },
  });
  await box.expectExit(0, 'run', '--yes', '--fast');
  expect(box.git('show', `${BRANCH}:shared.txt`)).toBe('both');
  expect(box.git('ls-tree', '--name-only', BRANCH, 'out.txt', '.gitignore')).toBe('.gitignore');
});

test.each(['Alert', 'Override'])('a commit that landed unreported gets a later Klique-%s too', async (trailer) => {
  const config = { reviews: [], alerts: { protected: 'show' } };
  const box = testBox({ plan: planOf(1), config });
  const landed = `[ "$1" = committed ] && grep -q " refs/heads/${BRANCH}$" && git log -1 --format=%s ${BRANCH} | grep -q part`;
  box.hook('reference-transaction', `if ${landed}; then mark landed; await go; fi`);
  await box.expectExit(0, 'run', '--yes', '--fast', '--detach');
  await box.marked('landed');
  if (trailer === 'Alert') {
    box.configure({ ...config, verify: ['true'], protected_paths: ['task-1.txt'] });
    await box.until('the new check', async () => (await box.tasks())[0].verify_attempts === 2);
  } else {
    await box.expectExit(0, 'task', 'done', '1');
  }
  box.mark('go');
  await box.expectExit(0, 'run');

  expect([box.commits(), box.filesOf(BRANCH)]).toEqual([['feat: part 1'], ['task-1.txt']]);
  expect(box.git('log', '-1', '--format=%B', BRANCH)).toMatch(new RegExp(`Klique-${trailer}: (protected|marked done)`));
});
