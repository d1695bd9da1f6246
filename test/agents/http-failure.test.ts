import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ADAPTERS } from '../../src/agents/adapters.ts';
import { retryTime } from '../../src/agents/http-failure.ts';
import { launchRequest } from './launch-request.ts';

const SESSION = '01a2ae0b-2f01-73a1-adef-92b7a70d8c70';
const CAUSES = [
  [400, undefined],
  [401, 'login'],
  [404, undefined],
  [408, 'api'],
  [429, 'limit'],
  [499, 'api'],
  [500, 'api'],
  [529, 'api'],
];

function write(folder, name, text) {
  writeFileSync(join(folder, name), `${text}\n`);
  return join(folder, name);
}

/** What each CLI leaves behind when its API answers with `status`. */
const TRACES = {
  claude(status, folder) {
    const path = write(folder, 't', JSON.stringify({ type: 'assistant', error: 'unknown', apiErrorStatus: status }));
    return {
      events: [{ hook_event_name: 'StopFailure', session_id: SESSION, transcript_path: path, error: 'unknown' }],
    };
  },
  codex(status, folder) {
    const error = { message: 'No', codex_error_info: { http_connection_failed: { http_status_code: status } } };
    const line = { timestamp: new Date(), type: 'event_msg', payload: { type: 'task_complete', error } };
    const path = write(folder, 't', JSON.stringify(line));
    return { events: [{ hook_event_name: 'SessionStart', session_id: SESSION, transcript_path: path }] };
  },
  gemini(status, folder) {
    const timestamp = new Date().toJSON();
    const record = { 'event.name': 'gemini_cli.api_error', 'event.timestamp': timestamp, status_code: status };
    write(folder, 'gemini-api.log', JSON.stringify(record, null, 4).slice(2, -2));
    return { events: [], output: [{ type: 'result', timestamp, error: { type: 'Error' } }] };
  },
  opencode: (statusCode) => ({ events: [{ type: 'error', atMs: 1, name: 'APIError', statusCode }] }),
  pi: (status) => ({
    events: [
      { type: 'refusal', status, atMs: 1 },
      { type: 'reply', session: null, error: 'No' },
      { type: 'end', aborted: false },
    ],
  }),
};

describe.each(ADAPTERS.filter(({ hasHooks, isAcp }) => hasHooks && !isAcp))('$name', (adapter) => {
  test.each(CAUSES)('takes HTTP %i for the cause %s', async (status, cause) => {
    const request = launchRequest(adapter.name);
    await adapter.launch(request);
    const seen = { folder: request.folder, output: null, screen: '', stillMs: 0, sinceEventMs: 0, prompted: true };
    const { state } = adapter.observe({ ...seen, ...TRACES[adapter.name](status, request.folder) });
    expect([state.kind, state.cause]).toEqual(['failed', cause]);
  });
});

test.each([
  ['30', 35_000],
  ['0.0004', 5001],
  ['Thu, 01 Jan 1970 00:01:00 GMT', 60_000],
  ['Thu, 01 Jan 1970 00:00:01 GMT', undefined],
  ['soon', undefined],
  ['', undefined],
])('Retry-After: %s, at 5 s, gives %s', (header, resetMs) => expect(retryTime(header, 5000)).toBe(resetMs));
