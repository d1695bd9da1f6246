import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { claude } from '../../src/agents/claude/claude.ts';

const SESSION = '3f2b8c1e-5a4d-4e6f-9b7a-0c1d2e3f4a5b';

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'kq-claude-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

function transcript(lines) {
  const path = join(scratch(), 'transcript.jsonl');
  writeFileSync(path, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
  return path;
}

function launch(flags = [], request = {}) {
  const { argv, stdin, env } = claude.launch({
    env: {},
    argv: ['claude', ...flags],
    readOnly: false,
    checkout: '/repo',
    folder: scratch(),
    inbox: '/k/run/inbox',
    readable: ['/k/run'],
    briefPath: '/k/run/brief.md',
    followUpPath: '/k/run/follow-up.md',
    bin: '/k/bin/klique',
    resume: null,
    ...request,
  });
  const path = argv[argv.lastIndexOf('--settings') + 1];
  return { argv, stdin, env, path, settings: JSON.parse(readFileSync(path, 'utf8')) };
}

describe('launch', () => {
  test('starts a new conversation on the brief, and resumes one on the follow-up', () => {
    const [first, second] = [launch(['--model', 'x']), launch()];
    expect(first.argv).toEqual([
      'claude',
      '--model',
      'x',
      '--settings',
      first.path,
      '--session-id',
      expect.any(String),
    ]);
    expect(first.argv.at(-1)).not.toBe(second.argv.at(-1));
    expect(first.stdin).toBe('/k/run/brief.md');

    const resumed = launch([], { resume: SESSION });
    expect(resumed.argv).toEqual(['claude', '--settings', resumed.path, '--resume', SESSION]);
    expect(resumed.stdin).toBe('/k/run/follow-up.md');
  });

  test('leaves standard input alone when a flag holds the brief', () => {
    const { argv, stdin } = launch(['@{brief}']);
    expect([argv[1], stdin]).toEqual(['@/k/run/brief.md', null]);
  });

  test("allows an implementer only the report and the brief's files, and leaves its mode alone", () => {
    const { argv, settings } = launch(['--permission-mode', 'acceptEdits']);
    expect(argv).toContain('acceptEdits');
    expect(settings.permissions.allow).toEqual([
      'Bash(/k/bin/klique report *)',
      'Edit(//k/run/inbox/**)',
      'Read(//k/run/**)',
    ]);
    const denied = [
      'git push',
      'git -C * push',
      'git -C * merge',
      'kq answer',
      '/k/bin/klique task',
      'klique plan new',
    ];
    expect(settings.permissions.deny).toEqual(expect.arrayContaining(denied.map((start) => `Bash(${start} *)`)));
    expect(settings.permissions.deny).not.toContain('Edit');
  });

  test.each([[['--dangerously-skip-permissions']], [['--permission-mode', 'auto']], [['--permission-mode=auto']]])(
    'takes %j from a reviewer, and denies it edits',
    (flags) => {
      const { argv, settings } = launch([...flags, '--model', 'x'], { readOnly: true });
      expect(argv.slice(0, -4)).toEqual(['claude', '--model', 'x', '--permission-mode', 'dontAsk']);
      expect(settings.permissions.deny).toEqual(expect.arrayContaining(['Edit', 'Write', 'NotebookEdit']));
    },
  );

  test.each([
    [['--allowedTools=Bash'], ['--allowedTools=Bash(pwd)']],
    [
      ['--allowed-tools', 'Read,Bash(*)', 'Bash(npm test)', '--model', 'Bash'],
      ['--allowed-tools', 'Read,Bash(pwd)', 'Bash(npm test)', '--model', 'Bash'],
    ],
  ])('takes the leave to run any command out of %j for a reviewer alone', (flags, left) => {
    expect(launch(flags, { readOnly: true }).argv.slice(1, -6)).toEqual(left);
    expect(launch(flags).argv.slice(1, -4)).toEqual(flags);
  });

  test("shortens Claude Code's own retries, unless the person has set them or directs it", () => {
    expect(launch().env).toEqual({ CLAUDE_CODE_MAX_RETRIES: '4' });
    expect(launch([], { env: { CLAUDE_CODE_MAX_RETRIES: '9' } }).env).toEqual({ CLAUDE_CODE_MAX_RETRIES: '9' });
    expect(launch([], { isAdHoc: true }).env).toBeUndefined();
  });

  test('forbids an ad-hoc instance nothing', () => {
    const { permissions, hooks } = launch([], { isAdHoc: true }).settings;
    expect([permissions.deny, hooks.PreToolUse]).toEqual([[], undefined]);
  });

  test('quotes its command for a shell, and escapes its folders for a pattern', () => {
    const { settings } = launch([], { bin: '/my k/klique', readable: ['/my [k]'] });
    expect(settings.hooks.Stop[0].hooks[0].command).toBe("'/my k/klique' hook");
    expect(settings.permissions.allow).toContain("Bash('/my k/klique' report *)");
    expect(settings.permissions.allow).toContain('Read(//my \\[k\\]/**)');
  });

  test("merges the profile's last --settings, from JSON or the checkout's file, into a private file", () => {
    const ownHook = { hooks: [{ type: 'command', command: 'own' }] };
    const own = JSON.stringify({
      model: 'x',
      hooks: { Stop: [ownHook], PreToolUse: [ownHook] },
      permissions: { defaultMode: 'acceptEdits', allow: ['Bash(make)'] },
      sandbox: { enabled: true, filesystem: { allowWrite: ['/cache'] } },
    });
    const checkout = scratch();
    writeFileSync(join(checkout, 'own.json'), own);
    for (const flags of [[`--settings=${own}`], ['--settings', 'gone.json', '--settings', 'own.json']]) {
      const { argv, path, settings } = launch(flags, { checkout });
      expect(argv.slice(0, -2)).toEqual(['claude', '--settings', path]);
      expect(statSync(path).mode & 0o077).toBe(0);
      expect(settings).toMatchObject({
        model: 'x',
        hooks: {
          Stop: [ownHook, { hooks: [{ command: '/k/bin/klique hook' }] }],
          PreToolUse: [ownHook, { hooks: [{ command: '/k/bin/klique hook guard' }] }],
        },
        permissions: { defaultMode: 'acceptEdits', allow: ['Bash(make)', ...launch().settings.permissions.allow] },
        sandbox: { enabled: true, filesystem: { allowWrite: ['/cache', '/k/run/inbox'] } },
      });
    }
  });

  test.each([
    ['gone.json', /--settings \(\/repo\/gone\.json\) cannot be used: ENOENT/],
    ['{oops', /--settings \(JSON\) cannot be used/],
    ['{"permissions":{"allow":"Edit"}}', /permissions\.allow/],
  ])('says what is wrong with --settings %s', (value, problem) => {
    expect(() => launch(['--settings', value])).toThrow(problem);
  });
});

describe('observe', () => {
  const event = (name, rest) => ({ hook_event_name: name, session_id: SESSION, ...rest });
  const typing = (prompt) => event('UserPromptSubmit', { prompt });
  const observe = (events, seen) =>
    claude.observe({ events, screen: '', stillMs: 0, sinceEventMs: 0, reported: false, prompted: true, ...seen });
  const stateAfter = (events, seen) => observe([event('SessionStart'), typing('brief'), ...events], seen).state;

  const RULE = '─'.repeat(40);
  const IDLE = `${RULE}\n❯ \n${RULE}\n  ⏵⏵ accept edits on`;
  const BUSY = `${IDLE} · esc to interrupt`;
  const DIALOG = `${RULE}\n Do you want to proceed?\n ❯ 1. Yes\n tab to amend · esc to cancel`;
  const REFUSED = '  ⎿  Interrupted · What should Claude do instead?\n';
  const ASKED = event('PermissionRequest', { tool_name: 'Bash', tool_input: { command: 'make\nall' } });
  const WORKING = { kind: 'working' };
  const ENDED = { kind: 'ended' };
  const ASKING = { kind: 'dialog', what: 'asks for permission to use Bash: make all' };
  const LONG = { stillMs: 60_000, sinceEventMs: 60_000 };

  test.each([
    ['a report alone', [], { reported: true, screen: IDLE, ...LONG }, WORKING],
    ['Stop', [event('Stop')], { screen: IDLE }, ENDED],
    ['Stop under a quotation of the busy footer', [event('Stop')], { screen: `esc to interrupt\n${IDLE}` }, ENDED],
    ['Stop that a hook sent back', [event('Stop')], { screen: BUSY }, WORKING],
    ['Stop with a background task', [event('Stop', { background_tasks: [{}] })], {}, WORKING],
    ['a new prompt after Stop', [event('Stop'), typing('more')], {}, WORKING],
    ['a request that a hook may yet grant', [ASKED], { screen: DIALOG }, WORKING],
    ['a dialog on a screen that blinks', [ASKED], { screen: DIALOG, sinceEventMs: 1500 }, ASKING],
    ['a dialog while another tool finishes', [ASKED, event('PostToolUse')], { screen: DIALOG }, ASKING],
    ['a request with an unknown dialog', [ASKED], { screen: 'Proceed?', ...LONG }, ASKING],
    ['a granted command that runs long', [ASKED], { screen: BUSY, ...LONG }, WORKING],
    ['a refused request', [ASKED], { screen: REFUSED + IDLE, ...LONG }, ENDED],
    [
      'a granted command whose footer is cut short',
      [ASKED],
      { screen: `✻ Crafting… (9s)\n${IDLE} ·…`, ...LONG },
      WORKING,
    ],
    [
      'Stop under the line of a finished turn',
      [event('Stop')],
      { screen: `✻ Baked for 9s · done 9:…\n${IDLE}` },
      ENDED,
    ],
    ['a dialog whose footer wraps', [ASKED], { screen: `${RULE}\n esc to\n cancel`, sinceEventMs: 1500 }, ASKING],
    ['an unknown dialog under an earlier Esc', [ASKED], { screen: `${REFUSED}Proceed?`, ...LONG }, ASKING],
    ['a question that was declined', [ASKED], { screen: IDLE, ...LONG }, ENDED],
    ['Esc in a narrow pane', [], { screen: `Interrupted · What should Claude…\n${IDLE}`, ...LONG }, ENDED],
    ['Esc', [], { screen: REFUSED + IDLE, ...LONG }, ENDED],
    ['work under an earlier Esc', [], { screen: REFUSED + BUSY, ...LONG }, WORKING],
    ['work under an earlier Esc, with a draft that hides the footer', [], { screen: REFUSED + IDLE }, WORKING],
    ['events that are not events', [event('Stop'), null, 7, { hook_event_name: 'PostToolUse' }], {}, ENDED],
  ])('%s', (_, events, seen, state) => {
    expect(stateAfter(events, seen)).toEqual(state);
  });

  test.each([
    ['rate_limit', 'limit'],
    ['server_error', 'api'],
    ['authentication_failed', 'login'],
    ['billing_error', undefined],
    ['constructor', undefined],
  ])('the error %s has the cause %s, in either mode', (error, cause) => {
    const failure = { kind: 'failed', why: expect.stringContaining(error), cause };
    expect(stateAfter([event('StopFailure', { error })])).toEqual(failure);
    const output = [
      { type: 'assistant', error },
      { type: 'result', is_error: true },
    ];
    expect(stateAfter([], { output })).toEqual(failure);
  });

  test("waits a little for the transcript to give a limit's end, and takes none from an earlier turn", () => {
    const limit = (resetsAt) => ({
      type: 'assistant',
      error: 'rate_limit',
      apiErrorParams: { rate_limit_info: { resetsAt } },
    });
    const stateWith = (lines, seen) => {
      const failure = event('StopFailure', { error: 'rate_limit', prompt_id: 'b', transcript_path: transcript(lines) });
      return stateAfter([failure], { screen: IDLE, ...seen });
    };
    const earlier = [{ promptId: 'a' }, limit(1)];
    expect(stateWith(earlier)).toEqual(WORKING);
    expect(stateWith([...earlier, { promptId: 'b' }])).toEqual(WORKING);
    expect(stateWith(earlier, LONG)).toMatchObject({ cause: 'limit', resetMs: undefined });
    expect(stateWith([...earlier, { promptId: 'b' }, limit(2)])).toMatchObject({ cause: 'limit', resetMs: 2000 });
  });

  test('headless, the result ends the turn, and words about a limit are only words', () => {
    const reply = { type: 'assistant', message: { content: [{ text: 'API Error: 429 rate_limit' }] } };
    expect(stateAfter([event('Stop')], { output: [reply], ...LONG })).toEqual(WORKING);
    expect(stateAfter([], { output: [reply, { type: 'result', is_error: false }] })).toEqual(ENDED);
    expect(stateAfter([], { output: [reply, { type: 'result', is_error: true }] }).cause).toBeUndefined();
  });

  test('tells a question from a permission', () => {
    const question = event('PermissionRequest', { tool_name: 'AskUserQuestion' });
    expect(stateAfter([question], { screen: DIALOG, ...LONG }).what).toBe('has a question for you');
  });

  test('reads start-up dialogs from the screen only until the first hook', () => {
    const screen = 'Trust this folder?';
    expect(observe([], { screen }).state.what).toBe('asks whether to trust this repository');
    expect(observe([], { screen: 'in Bypass\n Permissions mode' }).state.what).toContain('Bypass Permissions');
    expect(observe([event('SessionStart')], { screen }).state).toEqual(WORKING);
    expect(observe([], { screen: 'Something new?', ...LONG }).state.what).toContain('has not taken its brief');
  });

  test("has a conversation once it has a prompt, and the person's words without the brief or notices", () => {
    expect(observe([event('SessionStart')])).toMatchObject({ session: null, typed: [] });
    const events = ['brief', 'use tabs', '<task-notification>done</task-notification>'].map(typing);
    expect(observe(events)).toMatchObject({ session: SESSION, typed: ['use tabs'] });
  });

  test('takes no session id that could pass for a flag', () => {
    expect(observe([{ ...typing('brief'), session_id: '--dangerously-skip-permissions' }]).session).toBeNull();
  });
});

describe('usage', () => {
  const at = (ms) => new Date(ms).toISOString();
  const reply = (ms, id) => {
    const usage = { input_tokens: 5, cache_creation_input_tokens: 2, cache_read_input_tokens: 3, output_tokens: 1 };
    return { type: 'assistant', timestamp: at(ms), message: { id, usage } };
  };
  const totals = (n, rest) => {
    const model = { inputTokens: 10 * n, cacheCreationInputTokens: n, cacheReadInputTokens: 2 * n, outputTokens: n };
    return { type: 'cost-state', totalCostUSD: n, modelUsage: { large: model, small: model }, ...rest };
  };
  const usageOf = (...paths) =>
    claude.usage({ events: paths.map((path) => ({ transcript_path: path })), startedMs: 100 });
  const EARLIER = [reply(50, 'a'), totals(2)];

  test.each([
    ['a resumed conversation', [reply(150, 'b'), totals(5)], [66, 12, 6, 3]],
    ['totals that were not carried over', [reply(150, 'b'), totals(1)], [22, 4, 2, 1]],
    ['a model with no known price', [reply(150, 'b'), totals(3, { hasUnknownModelCost: true })], [22, 4, 2, null]],
    ['a killed process', [reply(150, 'b'), reply(151, 'b'), reply(160, 'c')], [14, 6, 2, null]],
    ['a visit with no prompt', [totals(2)], [0, 0, 0, 0]],
  ])('of %s', (_, lines, [inputTokens, cachedTokens, outputTokens, usd]) => {
    expect(usageOf(transcript([...EARLIER, ...lines]))).toEqual({ inputTokens, cachedTokens, outputTokens, usd });
  });

  test('counts each transcript once, and is unknown with none', () => {
    const [first, second] = [1, 2].map((n) => transcript([reply(150, 'a'), totals(n)]));
    expect(usageOf(first, first, second).usd).toBe(3);
    expect(usageOf(join(scratch(), 'gone'), scratch())).toBeNull();
  });
});

test('folder trust is a problem only where the config is understood and lacks it', () => {
  const [checkout, HOME, other] = [scratch(), scratch(), scratch()];
  const problem = (env) => claude.advice.trustProblem(checkout, { HOME, ...env });
  expect(problem()).toBeNull();
  mkdirSync(join(checkout, '.git'));
  expect(problem()).toContain(`Run "claude" once in ${checkout}`);
  writeFileSync(
    join(HOME, '.claude.json'),
    JSON.stringify({ projects: { [checkout]: { hasTrustDialogAccepted: true } } }),
  );
  expect(problem()).toBeNull();
  expect(problem({ CLAUDE_CONFIG_DIR: other })).not.toBeNull();
  writeFileSync(join(other, '.claude.json'), '{"proj');
  expect(problem({ CLAUDE_CONFIG_DIR: other })).toBeNull();
});
