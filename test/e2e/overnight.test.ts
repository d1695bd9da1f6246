import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';

test('a run keeps the machine awake only while it works, stops at its budget, and escalates its last fix round', async () => {
  const box = testBox({
    agent: { 'implementer 1 1': 'await awake; complete' },
    config: {
      reviews: [],
      max_fix_rounds: 1,
      budget: { minutes: 0.00001 },
      profiles: { strong: { program: 'strong' } },
      escalate_to: 'strong',
    },
    env: { SECRET: 'hush-7f3a9' },
  });
  box.program('strong', 'work; complete');
  box.write(
    '../bin/systemd-inhibit',
    `#!/bin/sh\nBOX=${box.root}; . "$BOX/library.sh"; mark awake; cat; mark asleep\n`,
  );
  expect(await box.question('--yes')).toMatchObject({ kind: 'budget', choices: ['continue', 'stop'] });
  await box.marked('asleep');
  await box.answer('continue');
  await box.expectExit(0, 'run');
  expect([box.calls(), box.commits()]).toEqual([['implementer 1'], ['feat: part 1']]);
  expect(await box.log()).toContain('is now strong, for the last fix round');
  expect(() => execFileSync('grep', ['-rq', 'hush-7f3a9', box.home.folder])).toThrow(
    expect.objectContaining({ status: 1 }),
  );
});
