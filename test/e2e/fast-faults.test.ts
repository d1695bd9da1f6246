import { expect, test } from 'vitest';
import { plan, task } from '../support/plans.ts';
import { BRANCH, sandbox } from '../support/sandbox.ts';

test('a wait forgets no conflict markers, and leaves out what the awaited work ignores', async () => {
  const box = sandbox({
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
