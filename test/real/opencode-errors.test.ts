import { expect, test } from 'vitest';
import { BRANCH } from '../support/box.ts';
import opencode from './clis/opencode.ts';
import { cliBox, KEY } from './support/cli-box.ts';
import { brokenStream, expectWait, inHours, meetOutage, refusal } from './support/outages.ts';
import { attemptsOf, filesWith } from './support/traces.ts';

const BEGUN = [
  { type: 'message_start', message: { id: 'msg_1', role: 'assistant', content: [], usage: { input_tokens: 1 } } },
  { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
  { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: 'So' } },
];

test("a ChatGPT plan's limit is waited out, and the API's words are not kept", async () => {
  const reset = inHours(30);
  const error = { type: 'usage_limit_reached', message: 'No more', account: KEY, resets_at: reset };
  const outcome = await meetOutage(opencode, refusal(429, { type: 'error', error }, { 'retry-after-ms': '1' }));
  expectWait(outcome, reset);
  expect(filesWith(outcome.box, KEY)).toEqual([]);
});

// opencode's own five retries take over a minute.
test('a provider that is overloaded in the middle of a reply is waited for', async () => {
  const outage = brokenStream(...BEGUN, { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } });
  const outcome = await meetOutage(opencode, outage, ['--headless']);
  expectWait(outcome);
  expect(await outcome.box.log()).toContain('UnknownError');
});

test.each([[[]], [['--headless']]])('a conversation that overflows is shortened, and goes on %j', async (flags) => {
  const { box } = await cliBox(opencode, {
    config: { reviews: [] },
    script: {
      'implementer 1 1': async (turn) => {
        await turn.work();
        await turn.act({ kind: 'error', status: 400, message: 'prompt is too long: 213462 tokens > 200000 maximum' });
      },
      chat: (turn) => turn.run('"$KLIQUE_BIN" report complete'),
    },
  });
  await box.expectExit(0, 'run', '--yes', ...flags);
  expect([attemptsOf(box).length, box.filesOf(BRANCH)]).toEqual([1, ['task-1.txt']]);
});
