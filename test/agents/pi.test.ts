import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { pi } from '../../src/agents/pi/pi.ts';

// The events are cut down from what the extension filed under pi 1.10.0.

const SESSION = '01a2ae1d-5a52-7385-ba6c-c9edfd2a5e38';
const PLAN_LIMIT = '{"type":"usage_limit_reached","resets_at":2000}';
const BRIEF = '-- @/brief.md Do what this file says.';

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'kq-pi-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

function launch(flags = [], request = {}) {
  const paths = { briefPath: '/brief.md', followUpPath: '/more.md' };
  const { argv, env } = pi.launch({ argv: ['pi', ...flags], resume: null, ...paths, ...request });
  const [, extension] = argv.splice(argv.indexOf('--extension'), 2);
  expect(extension).toMatch(/^\/.*pi-extension\.mjs$/);
  return { line: argv.slice(1).join(' '), rules: env.KLIQUE_PI_RULES };
}

describe('launch', () => {
  test("keeps the profile's flags, and gives the whole brief in place of a bare placeholder", () => {
    expect(launch(['--model', 'x', '-p', '{prompt}'])).toEqual({ line: `--model x -p ${BRIEF}`, rules: 'task' });
    expect(launch(['Be brief. See {brief}']).line).toBe('Be brief. See /brief.md');
    expect(launch(['-p', '--mode', 'rpc'], { headless: true }).line).toBe(`--print ${BRIEF}`);
  });

  test('resumes on the follow-up', () => {
    expect(launch(['-c'], { resume: SESSION }).line).toBe(`--session ${SESSION} -- @/more.md Do what this file says.`);
  });

  test('starts a reviewer fresh, with reading tools', () => {
    expect(launch(['--tools', 'write', '--session-id', 'a'], { readOnly: true })).toEqual({
      line: `--tools read,grep,find,ls,bash ${BRIEF}`,
      rules: 'review',
    });
  });

  test("gives an instance the person's own words, by file when pi would take them for a file's name", () => {
    const briefPath = join(scratch(), 'brief.md');
    const started = (text) => {
      writeFileSync(briefPath, text);
      return launch([], { isAdHoc: true, briefPath });
    };
    expect(started('- hello')).toEqual({ line: '-- - hello', rules: 'none' });
    expect(started('@ann says').line).toContain(`@${briefPath}`);
    expect(launch([], { isAdHoc: true, briefPath: null }).line).toBe('');
  });
});

describe('observe', () => {
  const [START, WORK, REQUEST] = ['start', 'work', 'request'].map((type) => ({ type }));
  const END = { type: 'end', aborted: false };
  const prompt = (text, hasLogin = true) => ({ type: 'prompt', text, hasLogin });
  const reply = (error = null) => ({ type: 'reply', session: SESSION, error });
  const refusal = (status, fields) => ({ type: 'refusal', status, atMs: 1_000_000, ...fields });
  const observe = (events, seen) =>
    pi.observe({ events, output: null, screen: 'pi', stillMs: 0, sinceEventMs: 0, prompted: true, ...seen });
  const after = (...events) => observe([START, prompt('brief'), WORK, ...events]).state;

  test('a turn ends when pi has settled, and tells what the person typed', () => {
    expect(after(REQUEST, refusal(500), reply('No')).kind).toBe('working');
    expect(after(REQUEST, refusal(500), reply('No'), REQUEST, reply(), END).kind).toBe('ended');
    expect(after(REQUEST, reply('aborted'), { ...END, aborted: true }).kind).toBe('ended');
    const events = [prompt('brief'), reply(), END, null, prompt(null), prompt('use tabs')];
    expect(observe(events)).toEqual({ state: { kind: 'working' }, session: SESSION, typed: ['use tabs'] });
    expect(observe([{ ...reply(), session: '--approve' }]).session).toBeNull();
  });

  test.each([
    [[REQUEST, refusal(429)], { cause: 'limit' }],
    [[REQUEST, refusal(429, { headers: { 'retry-after': '30' } })], { cause: 'limit', resetMs: 1_030_000 }],
    [[REQUEST, refusal(undefined, { body: PLAN_LIMIT })], { cause: 'limit', resetMs: 2_000_000 }],
    [[reply('fetch failed')], { cause: 'api' }],
    [[REQUEST, refusal(401)], { cause: 'login' }],
    [[REQUEST, refusal(529)], { cause: 'api' }],
    [[REQUEST, refusal(429), reply('No'), REQUEST], { cause: 'api' }],
    [[REQUEST, refusal(400)], {}],
    [[], {}],
  ])('an error after %j is %j, whatever its words', (events, fields) => {
    const why = 'stopped on an error (rate limit)';
    expect(after(...events, reply('rate limit'), END)).toEqual({ kind: 'failed', why, ...fields });
  });

  test('after an overflow, the failure is that of the request for a summary', () => {
    const uncompacted = (error) => ({ type: 'uncompacted', error, atMs: 1 });
    const failure = (error) => after(REQUEST, refusal(400), reply('too long'), uncompacted(error), END);
    expect(failure(`Recovery failed: 429 {"error":${PLAN_LIMIT}}`)).toMatchObject({
      cause: 'limit',
      resetMs: 2_000_000,
    });
    expect(failure('Recovery failed: Connection error.').cause).toBe('api');
  });

  test("an earlier prompt's error is not this one's", () => {
    expect(after(REQUEST, refusal(429), reply('No'), END, prompt('again'), WORK, END).kind).toBe('ended');
  });

  test('a prompt that no work follows, with no key, is a refused login', () => {
    const events = [START, prompt('brief', false)];
    expect(observe(events).state.kind).toBe('working');
    expect(observe(events, { sinceEventMs: 3000 }).state.cause).toBe('login');
    expect(observe([...events, WORK], { sinceEventMs: 3000 }).state.kind).toBe('working');
  });

  test('tells of dialogs', () => {
    const ask = { type: 'ask', title: 'May it write?' };
    expect([after(ask).what, after(ask, { type: 'answer' }).kind]).toEqual(['asks: May it write?', 'working']);
    const screen = ' Trust project folder?\n /wt\n → Trust\n   Do not trust';
    expect(observe([], { screen }).state.what).toContain('whether to trust');
    expect(observe([START], { screen, prompted: false }).state.kind).toBe('ended');
    expect(observe([START], { stillMs: 30_000 }).state.what).toContain('has not taken its brief');
  });
});

test('usage adds up the replies, and has no cost where pi knows no price', () => {
  const used = (total) => ({
    type: 'usage',
    usage: { input: 70, output: 7, cacheRead: 30, cacheWrite: 5, cost: { total } },
  });
  expect(pi.usage({ events: [used(0.25), used(0.5)] })).toEqual({
    inputTokens: 150,
    cachedTokens: 60,
    outputTokens: 14,
    usd: 0.75,
  });
  expect([pi.usage({ events: [used(0)] }).usd, pi.usage({ events: [] })]).toEqual([null, null]);
});

test('there is advice on trust only for a project with settings that no flag decides on', () => {
  const [checkout, env] = [scratch(), { HOME: scratch() }];
  const advice = (...flags) => pi.advice.trustProblem(checkout, env, ['pi', ...flags]);
  expect(advice()).toBeNull();
  mkdirSync(join(checkout, '.agents/skills'), { recursive: true });
  expect([advice(), advice('--no-approve')]).toEqual([expect.stringContaining('.agents/skills'), null]);
});
