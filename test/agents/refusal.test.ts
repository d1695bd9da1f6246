import { expect, test } from 'vitest';
import { failureOfRefusal } from '../../src/agents/refusal.ts';

const AT_MS = 1_000_000;
const json = (error) => JSON.stringify({ error });
const google = (...details) => json({ code: 429, message: 'Quota of {model} used up', details });
const windows = (...percents) => ({
  'x-codex-primary-used-percent': String(percents[0]),
  'x-codex-primary-reset-at': '2000',
  'x-codex-secondary-used-percent': String(percents[1]),
  'x-codex-secondary-reset-at': '9000',
});

test.each([
  ['nothing', {}, undefined],
  ['Retry-After', { headers: { 'retry-after': '30' } }, 1_030_000],
  ["a Claude plan's header", { headers: { 'anthropic-ratelimit-unified-reset': '2000' } }, 2_000_000],
  ["a ChatGPT plan's body", { body: json({ resets_at: 3000 }), headers: { 'retry-after': '1' } }, 3_000_000],
  ['its short window', { headers: windows(100, 40) }, 2_000_000],
  ['both of its windows', { headers: windows(100, 100) }, 9_000_000],
  ['windows with room left', { headers: windows(99, 40) }, undefined],
  ['a time that is past', { body: json({ resets_at: 5 }) }, undefined],
  ["Google's delay", { body: google({ reason: 'X' }, { retryDelay: '7.5s' }) }, 1_007_500],
  ['that in a list', { body: `[${google({ retryDelay: '60s' })}]` }, 1_060_000],
  ['that inside another error', { body: json({ code: 429, message: google({ retryDelay: '60s' }) }) }, 1_060_000],
  ["a Google plan's time", { body: google({ metadata: { quotaResetTimeStamp: '1970-01-01T01:00:00Z' } }) }, 3_600_000],
  ['JSON among words', { body: `API error (429): ${json({ resets_at: 3000 })}\nSee your plan.` }, 3_000_000],
  ['fields of other types', { body: json({ resets_at: 'soon', details: 'none', code: null }) }, undefined],
])('a 429 with %s', (_, refusal, resetMs) => {
  const failure = failureOfRefusal('why', { atMs: AT_MS, status: 429, ...refusal });
  expect(failure).toEqual({ kind: 'failed', why: 'why', cause: 'limit', resetMs });
});

test.each([
  [undefined, json({ type: 'rate_limit_error' }), 'limit'],
  [undefined, '{"code":"insufficient_quota"}', 'limit'],
  [403, json({ code: 'subscription_sharing_usage_limit_exceeded' }), 'limit'],
  [undefined, json({ code: 401 }), 'login'],
  [400, json({ message: json({ details: [{ reason: 'API_KEY_INVALID' }] }) }), 'login'],
  [400, json({ message: 'rate_limit is no parameter' }), undefined],
  [undefined, json({ type: 'overloaded_error' }), 'api'],
  [undefined, '} {', 'api'],
])('the status %s with %s has the cause %s', (status, body, cause) => {
  expect(failureOfRefusal('why', { atMs: AT_MS, status, body }, 'api').cause).toBe(cause);
});
