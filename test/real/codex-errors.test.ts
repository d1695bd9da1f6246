import { expect, test } from 'vitest';
import { BRANCH } from '../support/box.ts';
import { plan, task } from '../support/plans.ts';
import codex, { CONFIG } from './clis/codex.ts';
import { cliBox } from './support/cli-box.ts';
import { brokenStream, expectWait, inHours, meetOutage, refusal } from './support/outages.ts';

const CREATED = { type: 'response.created', response: { id: 'resp_1' } };
const failedStream = (code) =>
  brokenStream(CREATED, { type: 'response.failed', response: { id: 'resp_1', error: { code, message: 'No' } } });

test.each([
  ['a connection that drops', { dropsConnection: true }],
  ['a stream that is cut', brokenStream(CREATED)],
  ["a server's error in a stream", failedStream('server_error')],
  ["a project's spend limit", refusal(429, { error: { code: 'project_spend_limit_exceeded', message: 'No' } })],
])('%s is waited out', async (_, outage) => expectWait(await meetOutage(codex, outage)));

test.each([
  [1, 'Asia/Kolkata'],
  [30, 'America/Los_Angeles'],
])("a plan's limit that comes with no window is waited out for its %i hours, in %s", async (hours, TZ) => {
  const reset = inHours(hours);
  const outage = refusal(429, { error: { type: 'usage_limit_reached', plan_type: 'plus', resets_at: reset } });
  expectWait(await meetOutage(codex, outage, [], { env: { TZ } }), reset);
});

test('a conversation that overflows is shortened, and goes on', async () => {
  const { box, model } = await cliBox(codex, {
    config: { reviews: [], retry_seconds: 1 },
    script: { 'implementer 1 1': (turn) => turn.run('seq 41999 42000') },
  });
  const reply = model.reply.bind(model);
  model.reply = (request) => {
    const isTooLong = request.hasTools && request.messages.some(({ text }) => text.includes('41999\n42000'));
    return isTooLong ? failedStream('context_length_exceeded') : reply(request);
  };
  await box.expectExit(0, 'run', '--yes');
  expect(await box.log()).toContain('ran out of room');
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
});

test('a newer version of Codex does not hold up a brief that is pasted', async () => {
  const body = 'A line that makes the brief too long for an argument.\n'.repeat(2500).trim();
  const { box } = await cliBox(codex, { plan: plan(task(1, { body })), config: { reviews: [] } });
  box.write(CONFIG, box.read(CONFIG).replace('check_for_update_on_startup = false', ''));
  box.write('../home/.codex/version.json', JSON.stringify({ latest_version: '99.0.0', last_checked_at: new Date() }));
  await box.expectExit(0, 'run', '--yes');
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
});
