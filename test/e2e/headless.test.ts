import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { planOf } from '../support/plans.ts';

test('with no tmux a run says so and goes on headless, through a fix round and an agent that dies', async () => {
  const agent = {
    'implementer 1 1': 'echo "no luck" >&2; exit 4',
    'implementer 1': '[ -t 0 ] || [ -t 1 ] || work; complete',
    'spec-reviewer 1 1': `report needs-changes --issue 'Once more'`,
  };
  const box = testBox({ agent, config: { reviews: ['spec'] } });
  const tools = inject('tools');
  for (const name of readdirSync(tools).filter((tool) => tool !== 'tmux'))
    symlinkSync(join(tools, name), join(box.root, 'bin', name));
  const withoutTmux = (...args) => box.kliqueWith({ env: { PATH: join(box.root, 'bin') } }, ...args);

  const { code, stdout } = await withoutTmux('run', '--yes');
  expect([code, stdout]).toEqual([3, expect.stringMatching(/tmux is not installed[\s\S]*status 4[\s\S]*no luck/)]);
  await withoutTmux('answer', 'retry');
  expect((await withoutTmux('run')).code).toBe(0);
  expect([box.commits(), box.calls().length]).toEqual([['feat: part 1'], 5]);
});

test('--headless starts no tmux, adopts its agent after a crash of the engine, and stop ends it', async () => {
  const agent = { 'implementer 1': 'mark first; await killed; work; complete', 'implementer 2': 'mark second; hang' };
  const box = testBox({ plan: planOf(2), agent, config: { reviews: [] } });
  const running = box.expectExit(1, 'run', '--yes', '--headless');
  await box.marked('first');
  expect((await box.expectExit(0, 'status')).stdout).toContain('the implementer is working');
  await box.killEngine();
  box.mark('killed');
  const pid = await box.marked('second');
  await box.expectExit(0, 'stop');
  await running;
  expect(box.calls()).toEqual(['implementer 1', 'implementer 2']);
  expect(existsSync(box.home.tmuxSocket)).toBe(false);
  expect(() => process.kill(pid, 0)).toThrow();
});
