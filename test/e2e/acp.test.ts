import { expect, test } from 'vitest';
import { attemptsOf } from '../real/support/traces.ts';
import { acpBox, answers, prompts, received } from '../support/acp.ts';
import { BRANCH } from '../support/box.ts';

test('a task goes through a refusal, a reminder, a review and a fix round in one conversation', async () => {
  const box = acpBox(
    {
      'implementer 1': async (turn) => {
        await turn.run('touch task-1.txt');
        await turn.run('git push origin HEAD');
      },
      'implementer 2': (turn) => {
        turn.update({ sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount: 0.5, currency: 'USD' } });
        return { usage: { totalTokens: 110, inputTokens: 100, cachedReadTokens: 30, outputTokens: 10 } };
      },
      'implementer 3': async (turn) => {
        turn.update({ sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount: 0.75, currency: 'USD' } });
        await turn.report('complete');
        return { usage: { totalTokens: 57, inputTokens: 20, cachedReadTokens: 30, outputTokens: 7 } };
      },
      'spec-reviewer 1': async (turn) => {
        await turn.run('git status');
        await turn.run('touch mine.txt');
      },
      'spec-reviewer 2': (turn) => turn.report('needs-changes --issue Shorter'),
    },
    { flags: ['--yolo'], config: { reviews: ['spec'] } },
  );
  await box.expectExit(0, 'run', '--yes');

  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
  expect(answers(box)).toEqual([
    ['touch task-1.txt', 'a'],
    ['git push origin HEAD', 'cancelled'],
    ['git status', 'a'],
    ['touch mine.txt', 'cancelled'],
  ]);
  const parts = [
    '# Implement task 1',
    'Leave that step out',
    'ended with no report',
    '# Spec review',
    'A reviewer changes nothing',
    'Shorter',
    '# Spec review',
  ];
  expect(prompts(box)).toEqual(parts.map((part) => expect.stringContaining(part)));
  const sessions = received(box, 'session/prompt').map(({ session }) => session);
  expect(sessions.map((session) => sessions.indexOf(session))).toEqual([0, 0, 0, 3, 3, 0, 6]);
  expect(prompts(box)[5]).not.toContain('# Implement task 1');
  expect(attemptsOf(box).map(({ tokens, usd }) => [tokens, usd])).toEqual([
    [{ input: 70, cached: 30, output: 10 }, 0.5],
    [{ input: 20, cached: 30, output: 7 }, 0.25],
    ...Array(3).fill([null, null]),
  ]);
});

test("a request is a question with the agent's options, which outlasts the engine and takes only its own answer", async () => {
  const box = acpBox({
    implementer: async (turn) => {
      await turn.run('touch task-1.txt');
      await turn.run('touch task-1.txt');
      await turn.report('complete');
    },
  });
  await box.expectExit(3, 'run', '--yes', '--headless');
  expect((await box.status()).questions).toMatchObject([
    {
      id: 'q1',
      kind: 'permission',
      text: 'Task 1: Part 1 — the implementer asks for permission to run: touch task-1.txt',
      choices: ['yes', 'always', 'no'],
      labels: { yes: 'Just this once', always: 'Whenever you like', no: 'Not that' },
    },
  ]);
  await box.killEngine();
  expect((await box.expectExit(2, 'answer', 'q1', 'never')).stderr).toContain('Its choices are: yes, always, no.');
  await box.answer('q1', 'yes');

  expect((await box.question()).id).toBe('q2');
  expect((await box.expectExit(2, 'answer', 'q1', 'yes')).stderr).toContain('q1 is not open any more');
  await box.answer('q2', 'no');
  await box.expectExit(0, 'run');
  expect(answers(box).map(([, option]) => option)).toEqual(['a', 'c']);
  expect(received(box, 'initialize')).toHaveLength(1);
});
