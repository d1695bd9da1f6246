import { expect } from 'vitest';
import { until } from '../../support/until.ts';
import { cliBox } from './cli-box.ts';

const BACK_OFF_SECONDS = 600;
/** A CLI's own retries come first. */
const LIMIT_MS = 180_000;

/** An outage in which the API answers with this JSON. */
export function refusal(status, body, headers) {
  return { answer: { status, type: 'application/json', headers, body: JSON.stringify(body) } };
}

/** An outage in which the API answers 200, and its stream then ends after these events. */
export function brokenStream(...events) {
  const body = events.map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
  return { answer: { status: 200, type: 'text/event-stream', body: body.join('') } };
}

/** A time for a limit to end at, in seconds since 1970. */
export function inHours(hours) {
  return Math.floor(Date.now() / 1000) + hours * 3600;
}

/** Runs a task into an outage until klique waits or asks. */
export async function meetOutage(cli, outage, flags = [], options = {}) {
  const { box, model } = await cliBox(cli, { config: { reviews: [], retry_seconds: BACK_OFF_SECONDS }, ...options });
  model.outage = outage;
  await box.expectExit(0, 'run', '--yes', '--detach', ...flags);
  const look = async () => {
    const { plans, questions } = await box.status();
    const [time, question] = [plans[0]?.tasks[0].waits_until, questions[0]?.text];
    return (time || question) && { untilSeconds: Date.parse(time) / 1000, question };
  };
  const outcome = await until('a wait or a question', look, () => box.log(), LIMIT_MS);
  return { ...outcome, box, model };
}

export function expectWait({ untilSeconds, question }, resetSeconds) {
  expect(question).toBeUndefined();
  // Some CLIs give the time to the minute.
  if (resetSeconds) expect(untilSeconds - resetSeconds).toSatisfy((late) => late >= 0 && late <= 180);
  else expect(untilSeconds - Date.now() / 1000).toSatisfy((left) => left > 0 && left <= BACK_OFF_SECONDS);
}
