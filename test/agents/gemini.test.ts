import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { gemini } from '../../src/agents/gemini/gemini.ts';

const SESSION = '37967ef2-c28c-4109-8fa1-041722a94d58';
const SETTINGS = '.gemini/settings.json';
const AT = '2026-12-25T16:45:36.044Z';

function scratch(files = {}) {
  const root = mkdtempSync(join(tmpdir(), 'kq-gemini-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, text] of Object.entries({ 'brief.md': 'Do a@b', 'follow-up.md': 'More', 'tree/x': '', ...files })) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text.replaceAll('ROOT', root));
  }
  return root;
}

function launch(flags = [], { root = scratch(), env, ...request } = {}) {
  const started = gemini.launch({
    argv: ['gemini', ...flags],
    ...{ checkout: join(root, 'repo'), worktree: join(root, 'tree'), folder: root, readable: [], bin: '/k/klique' },
    ...{ briefPath: join(root, 'brief.md'), followUpPath: join(root, 'follow-up.md'), resume: null },
    env: { HOME: root, GEMINI_CLI_SYSTEM_SETTINGS_PATH: join(root, 'system.json'), ...env },
    ...request,
  });
  const settings = started.lend && JSON.parse(started.lend[SETTINGS]);
  return { ...started, root, settings, flags: started.argv.slice(started.argv.indexOf('gemini') + 1) };
}

describe('launch', () => {
  test('pastes the brief behind its command, and resumes headless on the follow-up', () => {
    expect(readFileSync(launch().paste, 'utf8')).toBe('/klique-message\n\nDo a@b');
    const { flags, stdin, paste } = launch(['-o', 'text'], { resume: SESSION, headless: true });
    expect([flags, paste]).toEqual([['--resume', SESSION, '-o', 'stream-json'], undefined]);
    expect(readFileSync(stdin, 'utf8')).toContain('More');
  });

  test.each([['--resume'], ['-r', 'latest'], ['--session-id', 'mine'], ['--session-file', 'old.json']])(
    "resumes its own conversation in place of the profile's %s, and keeps the flag after that",
    (...own) => {
      expect(launch([...own, '--yolo'], { resume: SESSION }).flags).toEqual(['--yolo', '--resume', SESSION]);
    },
  );

  test('has its hooks when GEMINI_SANDBOX says no, however that is written', () => {
    const hasHooks = (value) => Boolean(launch([], { env: { GEMINI_SANDBOX: value } }).lend);
    expect(['False', ' 0 ', 'docker'].map(hasHooks)).toEqual([true, true, false]);
  });

  test("takes a reviewer's approvals away, and leaves a last -p its prompt", () => {
    const { flags } = launch(['--yolo', '--approval-mode', 'auto_edit', '-p'], { readOnly: true });
    expect(flags).toEqual(['--approval-mode=default', '-p', expect.stringContaining('brief.md')]);
  });

  test.each([
    ['{}', {}, undefined],
    ['{"ROOT/repo":"TRUST_FOLDER"}', {}, 'true'],
    ['{"ROOT/other":"TRUST_PARENT"}', {}, 'true'],
    ['{"ROOT/rep":"TRUST_FOLDER"}', {}, undefined],
    ['{"ROOT/repo":"TRUST_FOLDER","ROOT/tree":"DO_NOT_TRUST"}', {}, undefined],
    ['{"ROOT/repo":"TRUST_FOLDER"}', { GEMINI_CLI_TRUST_WORKSPACE: 'false' }, undefined],
  ])('with the trusted folders %s and the variables %j, passes on trust: %s', (folders, env, trust) => {
    const root = scratch({ '.gemini/trustedFolders.json': folders });
    expect(launch([], { root, env }).env.GEMINI_CLI_TRUST_WORKSPACE).toBe(trust);
  });

  test('advises trusting a checkout that is not trusted', () => {
    const root = scratch({ '.gemini/trustedFolders.json': '{"ROOT/repo":"TRUST_FOLDER"}' });
    expect(gemini.advice.trustProblem(join(root, 'repo'), { HOME: root }, [])).toBeNull();
    expect(gemini.advice.trustProblem(join(root, 'tree'), { HOME: root }, [])).toContain('trust the folder');
  });

  test("leaves the person's telemetry and policy paths as they are", () => {
    const root = scratch({ [SETTINGS]: '{"telemetry":{"enabled":true},"policyPaths":["/own"]}' });
    const { argv, settings } = launch([], { root });
    expect([argv, settings.telemetry]).toEqual([['gemini'], undefined]);
    expect(settings.policyPaths).toEqual([join(root, 'gemini-policy.toml')]);
  });

  test('lends nothing to its sandbox, with hooks off, or through a link', () => {
    const linked = scratch({ [SETTINGS]: '{}' });
    symlinkSync(join(linked, '.gemini'), join(linked, 'tree/.gemini'));
    const off = scratch({ [SETTINGS]: '{"hooksConfig":{"enabled":false}}' });
    for (const { lend, flags } of [launch(['-s']), launch([], { root: off }), launch([], { root: linked })]) {
      expect([lend, flags.at(-1)]).toEqual([undefined, expect.stringContaining('brief.md')]);
    }
  });

  test("guards a task's commands by a hook and by its policy, and an ad-hoc instance's not at all", () => {
    const { root, settings } = launch();
    expect(settings.hooks.BeforeTool).toMatchObject([{ hooks: [{ command: '/k/klique hook guard' }] }]);
    expect(readFileSync(join(root, 'gemini-policy.toml'), 'utf8')).toMatch(
      /report blocked.*\ncommandPrefix = "kq answer"/,
    );
    expect(launch([], { isAdHoc: true }).settings.hooks.BeforeTool).toBeUndefined();
  });

  test('names settings that cannot be read', () => {
    const root = scratch({ [`tree/${SETTINGS}`]: '{"a":' });
    expect(() => launch([], { root })).toThrow(/tree\/\.gemini\/settings\.json cannot be used: ValueExpected/);
  });
});

describe('observe', () => {
  const event = (name, fields) => ({ session_id: SESSION, hook_event_name: name, timestamp: AT, ...fields });
  const started = [event('SessionStart'), event('BeforeAgent', { prompt: 'the brief' })];
  const asked = event('Notification', { details: { type: 'exec', command: 'git status --short; ls -a' } });
  const after = (response, fields) => event('AfterAgent', { prompt_response: response, ...fields });
  const screen = (name) => readFileSync(join(import.meta.dirname, 'gemini-screens', `${name}.txt`), 'utf8');
  const apiError = (code, details) =>
    `    "event.name": "gemini_cli.api_error",\n    "event.timestamp": "${AT}",\n` +
    `    "error": ${JSON.stringify(JSON.stringify({ error: { code, details } }))},\n    "status_code": ${code},\n`;

  function observe(events, shown, { log = '', files, ...seen } = {}) {
    const folder = scratch({ 'gemini-prompt.txt': '', 'gemini-api.log': log, ...files });
    return gemini.observe({ folder, events, screen: shown, output: null, stillMs: 3000, prompted: true, ...seen });
  }

  test('is ready for a paste only with hooks and an empty input', () => {
    const kinds = [
      observe(started.slice(0, 1), screen('refused')),
      observe([], screen('refused')),
      observe(started.slice(0, 1), screen('permission')),
    ].map(({ state }) => state.kind);
    expect(kinds).toEqual(['ready', 'working', 'dialog']);
  });

  test('tells text that waits in the input from an empty input and from a dialog', () => {
    const pasted = screen('refused').replace(/Type your.*/, '[Pasted Text: 76 lines]');
    expect([pasted, screen('refused'), screen('permission')].map(gemini.holdsText)).toEqual([true, false, false]);
  });

  test('tells a permission dialog, and its refusal', () => {
    expect(observe([...started, asked], screen('permission')).state.what).toContain('to run: git status');
    expect(observe([...started, asked], screen('refused')).state.kind).toBe('ended');
  });

  test('does not take a screen that a long brief has frozen for the end of a turn', () => {
    expect(observe(started, screen('refused').replace('ℹ Request cancelled.', '')).state.kind).toBe('working');
    expect(observe(started, screen('refused').replace(/ +\? for/, '  Executing Hook: klique')).state.kind).toBe(
      'working',
    );
  });

  test('has a session once the model has replied, and hears only the person', () => {
    expect(observe([...started, after('[no response text]')], '').session).toBeNull();
    const sentBack = [event('BeforeAgent', { prompt: 'run the linter' }), after('ok', { stop_hook_active: true })];
    const events = [...started, after('ok'), ...sentBack, event('BeforeAgent', { prompt: 'in red' })];
    expect(observe(events, '')).toMatchObject({ session: SESSION, typed: ['in red'] });
  });

  test('hears a conversation that --session-id has named, unless the name could pass for an option or a path', () => {
    const sessionOf = (id) => observe([...started, after('ok', { session_id: id })], '').session;
    expect(['my_work-2', '--yolo', '../x'].map(sessionOf)).toEqual(['my_work-2', null, null]);
  });

  test('takes the cause of a failure from the API, and waits for it', () => {
    const failed = [...started, after('[no response text]')];
    const cause = (log) => observe(failed, screen('401'), { log }).state.cause;
    const logs = [apiError(401), apiError(400, [{ reason: 'API_KEY_INVALID' }]), apiError(400), apiError(503)];
    expect(logs.map(cause)).toEqual(['login', 'login', undefined, 'api']);
    expect(observe(failed, screen('401')).state.kind).toBe('working');
    const { state } = observe(started, screen('429'), { log: apiError(429, [{ retryDelay: '4000s' }]) });
    expect(state).toMatchObject({ cause: 'limit', resetMs: Date.parse(AT) + 4_000_000 });
  });

  test('lets it retry, but not without end', () => {
    const kind = (count) => observe(started, screen('500'), { log: apiError(500).repeat(count) }).state.kind;
    expect([kind(10), kind(11)]).toEqual(['working', 'failed']);
  });

  test('lets it sleep between its retries, but not for long', () => {
    const later = (seconds) => apiError(429).replace(AT, new Date(Date.parse(AT) + seconds * 1000).toJSON());
    const kind = (seconds) => observe(started, screen('500'), { log: later(0) + later(seconds) }).state.kind;
    expect([kind(290), kind(310)]).toEqual(['working', 'failed']);
  });

  test('takes replies that stay empty for an API error, unless an error of the API says more', () => {
    const gaveUp = `    "event.name": "gemini_cli.chat.content_retry_failure",\n    "event.timestamp": "${AT}",\n`;
    const cause = (log) => observe([...started, after('[no response text]')], screen('401'), { log }).state.cause;
    expect([cause(gaveUp), cause(apiError(429) + gaveUp)]).toEqual(['api', 'limit']);
    const headless = (status) => observe(started, '', { output: [{ type: 'result', timestamp: AT, status }] }).state;
    expect([headless('error').cause, headless('success').kind]).toEqual(['api', 'ended']);
  });

  test("a loop that it has halted ends a task's turn, and is a dialog in an ad-hoc instance", () => {
    const loop = screen('429').replace('│ ● 1. Keep trying', ' │ ● 1. Keep loop detection enabled (esc)');
    const kind = (files) => observe(started, loop, { files, stillMs: 9000 }).state.kind;
    expect([kind({ 'gemini-policy.toml': '' }), kind({})]).toEqual(['ended', 'dialog']);
  });

  test('headless, takes the cause from telemetry, or else from the exit status', () => {
    const output = [{ type: 'result', timestamp: AT, error: { type: 'Error', message: '[API Error: 429 quota]' } }];
    const cause = (seen) => observe(started, '', { output, ...seen }).state.cause;
    const cases = [{ log: apiError(401) }, { files: { exit: '145\n' } }, { files: { exit: '1\n' } }];
    expect(cases.map(cause)).toEqual(['login', 'login', undefined]);
  });
});

test("usage counts each of the attempt's replies once, with its subagents' and what its tools were prompted with", () => {
  const reply = (id, tokens, timestamp = AT) => `${JSON.stringify({ id, timestamp, tokens })}\n`;
  const own = reply('b', { input: 100, cached: 30, tool: 1000, output: 5, thoughts: 2 });
  const root = scratch({
    'chats/session.jsonl': reply('a', { input: 9999 }, '2026-12-24T00:00:00.000Z') + own + own,
    [`chats/${SESSION}/helper.jsonl`]: reply('c', { input: 4, output: 10 }),
  });
  const events = [{ session_id: SESSION, transcript_path: join(root, 'chats/session.jsonl') }];
  expect(gemini.usage({ events, startedMs: Date.parse(AT) })).toEqual({
    inputTokens: 1074,
    cachedTokens: 30,
    outputTokens: 17,
    usd: null,
  });
});
