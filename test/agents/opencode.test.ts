import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { opencode } from '../../src/agents/opencode/opencode.ts';

const [ROOT, CHILD] = ['ses_root', 'ses_child'];
const INPUT = '  ┃  Build · Claude Sonnet 4.5 (latest) Anthropic\n  ╹▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀\n   ctrl+p commands';
const POINTER = 'Read the whole of /k/brief.md and do what it says.';

function launch(flags = [], request = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'kq-opencode-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const started = opencode.launch({
    argv: ['opencode', ...flags],
    ...{ env: {}, folder, worktree: '/tree', inbox: folder, readable: ['/k'], bin: '/k/klique' },
    ...{ briefPath: '/k/brief.md', followUpPath: '/k/follow-up.md', resume: null },
    ...request,
  });
  return { ...started, folder };
}

describe('launch', () => {
  test.each([
    [['-m', 'a/b'], {}, ['-m', 'a/b', `--prompt=${POINTER}`], null],
    [['--prompt'], {}, [`--prompt=${POINTER}`], null],
    [['--prompt', 'See {brief}'], {}, ['--prompt=See /k/brief.md'], null],
    [['-m', 'a/b'], { headless: true }, ['run', '-m', 'a/b'], '/k/brief.md'],
    [['run', '{prompt}'], {}, ['run', POINTER], null],
    [['run', '-c'], { resume: ROOT }, ['run', '--session', ROOT], '/k/follow-up.md'],
    [['--pure', 'run'], {}, ['--pure', 'run', POINTER], null],
    [[], { briefPath: null, autoyes: true }, ['--auto'], null],
  ])('turns %j with %j into %j', (flags, request, argv, stdin) => {
    expect(launch(flags, request)).toMatchObject({ argv: ['opencode', ...argv], stdin });
  });

  test('pastes the follow-up of a resumed session', () => {
    const { argv, paste } = launch([], { resume: ROOT });
    expect(argv).toEqual(['opencode', '--session', ROOT]);
    expect(readFileSync(paste, 'utf8')).toContain('/k/follow-up.md');
  });

  test("adds its plugin to the person's inline config, and refuses one that it cannot read", () => {
    const own = (OPENCODE_CONFIG_CONTENT) => launch([], { env: { OPENCODE_CONFIG_CONTENT } }).env;
    const { plugin, model } = JSON.parse(own('{"model":"m", /* ours */ "plugin":["p"],}').OPENCODE_CONFIG_CONTENT);
    expect([model, plugin]).toEqual(['m', ['p', expect.stringMatching(/^file:.*\.js$/)]]);
    expect(() => own('{"model":')).toThrow('OPENCODE_CONFIG_CONTENT is not a JSON object');
  });

  test("has a plugin that puts a task's commands to the guard, and an ad-hoc instance's not", async () => {
    const run = async (command, isAdHoc) => {
      const { folder } = launch([], { isAdHoc, bin: join(inject('dist'), 'klique.js') });
      const hooks = await (await import(join(folder, 'opencode-plugin.js'))).Klique({});
      return hooks['tool.execute.before']({ tool: 'bash' }, { args: { command } }).then(() => 'allowed', String);
    };
    expect([await run('kq answer yes'), await run('kq status'), await run('kq answer yes', true)]).toEqual([
      expect.stringContaining('report blocked'),
      'allowed',
      'allowed',
    ]);
  });

  test('has a plugin that does nothing in an opencode that the agent starts', async () => {
    const { folder } = launch();
    const { Klique } = await import(join(folder, 'opencode-plugin.js'));
    expect(await Klique({})).toHaveProperty('event');
    writeFileSync(join(folder, 'opencode-pid'), '1');
    expect(await Klique({})).toEqual({});
  });
});

describe('observe', () => {
  const event = (type, fields) => ({ type, atMs: 1000, session: ROOT, ...fields });
  const busy = [event('started'), event('prompt', { text: POINTER }), event('busy')];
  const observe = (events, seen, request) =>
    opencode.observe({
      ...{ folder: launch([], request).folder, events, output: null, screen: INPUT },
      ...{ stillMs: 2000, sinceEventMs: 2000, prompted: true, ...seen },
    });
  const state = (...events) => observe([...busy, ...events]).state;

  test('is ready for a paste once the plugin has started and the input shows', () => {
    const kind = (events, screen) => observe(events, { screen }, { resume: ROOT }).state.kind;
    const started = [event('started')];
    expect([kind(started, INPUT), kind([], INPUT), kind(started, '')]).toEqual(['ready', 'working', 'working']);
  });

  test("does not take a subagent's end, error or prompt for the agent's", () => {
    const child = ['delegated', 'busy', 'error', 'idle'].map((type) => event(type, { session: CHILD }));
    expect(observe([...busy, ...child])).toMatchObject({ state: { kind: 'working' }, session: ROOT, typed: [] });
    expect(state(...child, event('idle'))).toEqual({ kind: 'ended' });
  });

  test('tells a permission request until it is answered or interrupted', () => {
    const asked = event('asked', { id: 'per_1', name: 'bash', text: 'node -e 0' });
    expect(state(asked)).toEqual({ kind: 'dialog', what: 'asks for permission to use bash: node -e 0' });
    expect(observe([...busy, asked], { sinceEventMs: 0 }).state.kind).toBe('working');
    expect(state(asked, event('answered', { id: 'per_1' })).kind).toBe('working');
    expect(state(asked, event('error', { name: 'MessageAbortedError' }), event('idle')).kind).toBe('ended');
  });

  test.each([
    [{ name: 'APIError', statusCode: 401 }, 'login', undefined],
    [{ name: 'ProviderAuthError' }, 'login', undefined],
    [{ name: 'APIError', statusCode: 429, headers: { 'retry-after': '30' } }, 'limit', 31_000],
    [{ name: 'APIError', statusCode: 429 }, 'limit', undefined],
    [{ name: 'APIError', isRetryable: true }, 'api', undefined],
    [{ name: 'APIError', statusCode: 400 }, undefined, undefined],
  ])('gives the error %j the cause %s', (error, cause, resetMs) => {
    const why = expect.stringContaining(error.name);
    expect(state(event('error', error), event('idle'))).toEqual({ kind: 'failed', why, cause, resetMs });
  });

  test('an unknown error may pass if opencode had just retried', () => {
    const cause = (...before) => state(...before, event('error', { name: 'UnknownError' }), event('idle')).cause;
    const [retry, step] = [event('retry', { nextMs: 5000 }), event('step')];
    expect([
      cause(retry),
      cause(retry, step),
      cause({ ...retry, session: CHILD }, event('idle', { session: CHILD })),
    ]).toEqual(['api', undefined, undefined]);
  });

  test.each([
    ['{"error":{"type":"usage_limit_reached","message":"s3cret","resets_at":4000000000}}', 4e12],
    ['{"error":"s3cret"}', undefined],
    ['<html>s3cret</html>', undefined],
  ])('the plugin passes on when the limit in %s ends, and none of its words', async (responseBody, resetMs) => {
    const { folder } = launch();
    const hooks = await (await import(join(folder, 'opencode-plugin.js'))).Klique({});
    const data = { statusCode: 429, message: 's3cret', responseBody, responseHeaders: { 'set-cookie': 's3cret' } };
    const properties = { sessionID: ROOT, error: { name: 'APIError', data } };
    await hooks.event({ event: { type: 'session.error', properties } });
    const name = readdirSync(folder)
      .filter((one) => one.startsWith('event-'))
      .sort()
      .at(-1);
    const written = readFileSync(join(folder, name), 'utf8');
    expect(written).not.toContain('s3cret');
    expect(state(JSON.parse(written), event('idle'))).toMatchObject({ cause: 'limit', resetMs });
  });

  test('leaves a short wait to opencode, and takes over a long one', () => {
    expect(state(event('retry', { nextMs: 5000 })).kind).toBe('working');
    expect(state(event('retry', { nextMs: 7_201_000 }))).toMatchObject({ cause: 'limit', resetMs: 7_201_000 });
  });

  test('counts each step once, and gives no cost for a model with no price', () => {
    const tokens = { input: 10, output: 2, reasoning: 1, cache: { read: 5, write: 3 } };
    const events = ['a', 'a', 'b'].map((id) => event('step', { id, tokens, cost: 0 }));
    expect(opencode.usage({ events })).toEqual({ inputTokens: 26, cachedTokens: 10, outputTokens: 6, usd: null });
  });
});
