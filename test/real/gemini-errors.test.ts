import { expect, test } from 'vitest';
import { BRANCH } from '../support/box.ts';
import gemini from './clis/gemini.ts';
import { cliBox } from './support/cli-box.ts';
import { brokenStream, expectWait, inHours, meetOutage, refusal } from './support/outages.ts';

const MODES = [[[]], [['--headless']]];

test("a quota is waited out when its JSON comes with a stream's content type", async () => {
  const reset = inHours(5);
  const info = {
    '@type': 'type.googleapis.com/google.rpc.ErrorInfo',
    reason: 'QUOTA_EXHAUSTED',
    domain: 'cloudcode-pa.googleapis.com',
    metadata: { quotaResetTimeStamp: new Date(reset * 1000).toJSON() },
  };
  const outage = refusal(429, { error: { code: 429, message: 'quota', details: [info] } });
  outage.answer.type = 'text/event-stream';
  expectWait(await meetOutage(gemini, outage), reset);
});

test.each(MODES)('replies that stay empty are waited out %j', async (flags) => {
  const empty = brokenStream({ candidates: [{ content: { role: 'model', parts: [] }, finishReason: 'STOP' }] });
  expectWait(await meetOutage(gemini, empty, flags));
});

test('an agent that Gemini CLI halts in a loop is reminded', async () => {
  const { box, model } = await cliBox(gemini, { config: { reviews: [] } });
  const reply = model.reply.bind(model);
  model.reply = (request) =>
    request.hasTools && !request.messages.some(({ text }) => text?.includes('ended with no report'))
      ? { id: `call_${++model.replies}`, kind: 'run', command: 'true', usage: { input: 1, cached: 0, output: 1 } }
      : reply(request);
  await box.expectExit(0, 'run', '--yes');
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
});
