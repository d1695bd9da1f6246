import { appendFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { codex } from '../../src/agents/codex/codex.ts';
import { answerCodex } from '../../src/agents/codex/hooks.ts';

// Events, rollout lines and screens are cut down from what Codex 0.177.3 gave.

const THREAD = '01a2ae0b-2f01-73a1-adef-92b7a70d8c70';
const TRUSTED = '[projects."/repo"]\ntrust_level = "trusted"\n';
const REVIEWED = '[hooks.state."/<session-flags>/config.toml:pre_tool_use:0:0"]\ntrusted_hash = "sha256:e91a"\n';

async function launch(flags = [], { brief = '# Brief', config = TRUSTED + REVIEWED, program, ...request } = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'kq-codex-')));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [briefPath, followUpPath, bin] = ['brief.md', 'follow-up.md', 'codex'].map((name) => join(folder, name));
  writeFileSync(briefPath, brief);
  writeFileSync(followUpPath, 'Fix it.');
  writeFileSync(join(folder, 'config.toml'), config);
  writeFileSync(bin, `#!/bin/sh\n${program ?? ''}\n`, { mode: 0o755 });
  const env = { CODEX_HOME: folder };
  const given = { checkout: '/repo', worktree: folder, env, folder, inbox: '/inbox', briefPath, followUpPath };
  const { argv, ...rest } = await codex.launch({
    argv: [bin, ...flags],
    resume: null,
    isAdHoc: false,
    headless: false,
    ...given,
    ...request,
  });
  const isHook = (at) => argv[at]?.startsWith('hooks.') && argv[at].includes('KLIQUE_BIN');
  const args = argv.filter((_, at) => at > 0 && !isHook(at) && !isHook(at + 1));
  return {
    ...rest,
    args,
    line: args.join(' '),
    hooks: argv.filter((_, at) => isHook(at)),
    folder,
    briefPath,
    home: env,
  };
}

describe('launch', () => {
  test("keeps the profile's flags, and gives the brief or the follow-up as an argument", async () => {
    expect((await launch(['-m', 'e'])).line).toBe('-m e --no-daemon --add-dir /inbox -- # Brief');
    expect((await launch(['--no-daemon'], { resume: THREAD })).line).toBe(
      `--no-daemon --add-dir /inbox resume ${THREAD} -- Fix it.`,
    );
  });

  test('pastes what is too long for an argument, and keeps a leading ! from running', async () => {
    const long = await launch([], { brief: 'é'.repeat(60_000) });
    expect([long.paste, long.args.includes('--')]).toEqual([long.briefPath, false]);
    expect((await launch([], { brief: ' !rm x', isAdHoc: true })).args).toEqual([
      '--no-daemon',
      '--',
      'My message:  !rm x',
    ]);
  });

  test('gives exec the brief on standard input, whoever asked for exec', async () => {
    const headless = await launch(['-a', 'never'], { headless: true });
    expect([headless.line, headless.stdin]).toEqual(['-a never exec --json --add-dir /inbox -', headless.briefPath]);
    expect((await launch(['exec', '{prompt}', '-m', 'x'], { resume: THREAD })).line).toBe(
      `exec -m x --add-dir /inbox resume ${THREAD} -`,
    );
    expect((await launch(['e', '--json'], { headless: true })).line).toBe('e --json --add-dir /inbox -');
    const worded = await launch(['exec', 'Be brief. See {brief}']);
    expect([worded.args.at(-1), worded.stdin]).toEqual([`Be brief. See ${worded.briefPath}`, null]);
  });

  test('lets an instance pick its own conversation until klique knows one', async () => {
    const adHoc = { isAdHoc: true, briefPath: null, followUpPath: null };
    expect((await launch(['resume', '--last'], adHoc)).line).toBe('--no-daemon resume --last');
    expect((await launch(['resume', '--last'], { ...adHoc, resume: THREAD })).line).toBe(
      `--no-daemon resume ${THREAD}`,
    );
  });

  test('does not use --add-dir where Codex would exit over it', async () => {
    expect((await launch([], { config: '' })).line).toContain('-c sandbox_workspace_write.writable_roots=["/inbox"]');
    const profile = 'filesystem={":root"="read","/inbox"="write","/w/plans"="write"}';
    const writable = ['/w/plans'];
    expect((await launch([], { config: `sandbox_mode = 'read-only'\n${TRUSTED}`, writable })).line).toContain(profile);
    expect((await launch([], { config: '', headless: true, writable })).line).toContain(profile);
    expect((await launch([], { config: `${TRUSTED}[other]\nsandbox_mode = "read-only"` })).line).toContain('--add-dir');
  });

  test.each([
    ['a comment after a header', '[projects."/repo"] # mine\ntrust_level = "trusted"'],
    ['an inline table', 'projects = { "/repo" = { trust_level = "trusted" } }'],
    ['dotted keys', "[ projects ]\n'/repo'.trust_level = 'trusted'"],
    ["another table's mode", `[profiles.careful] # not in use\nsandbox_mode = "read-only"\n${TRUSTED}`],
    ['a mode inside a long text', `notes = """\nsandbox_mode = "read-only"\n"""\nbig = 9007199254740993\n${TRUSTED}`],
  ])('finds the folder trusted and writable in a config with %s', async (_, config) => {
    expect((await launch([], { config })).line).toContain('--add-dir /inbox');
  });

  test('names the line of a config that is no TOML, and does not quote it', async () => {
    const { message } = await launch([], { config: 'model = "x"\ntoken = s3cret' }).catch((error) => error);
    expect(message).toMatch(/config\.toml:2: Invalid TOML.*\nCorrect/);
    expect(message).not.toContain('s3cret');
  });

  test('lets other work go on while it tries the sandbox', async () => {
    const go = join(mkdtempSync(join(tmpdir(), 'kq-codex-')), 'go');
    onTestFinished(() => rmSync(dirname(go), { recursive: true }));
    const program = `until [ -e ${go} ]; do /bin/sleep 0.05; done; echo "bwrap: no" >&2; exit 1`;
    const launching = launch(['--yolo'], { readOnly: true, program });
    writeFileSync(go, '');
    expect((await launching).args).toContain('--yolo');
  });

  test("takes a reviewer's rights away", async () => {
    const flags = ['-sworkspace-write', '--add-dir=/x', '-a', 'on-request', '--approve-for-me', '-m', 'x'];
    expect((await launch(flags, { readOnly: true })).line).toBe(
      '-m x --no-daemon -c default_permissions="klique" -c permissions.klique.filesystem={":root"="read","/inbox"="write"} -c approval_policy="never" -- # Brief',
    );
  });

  test.each([
    ['exit 0', false],
    ['echo "Failed to execvp" >&2; exit 101', false],
    ['echo "bwrap: Creating new namespace failed" >&2; exit 1', true],
  ])("when trying the sandbox does `%s`, a reviewer keeping the profile's bypass is %s", async (program, keeps) => {
    expect((await launch(['--yolo'], { readOnly: true, program })).args.includes('--yolo')).toBe(keeps);
  });

  test('has the same hooks for every role, and spares a reviewer their review', async () => {
    const { hooks, env } = await launch();
    const bold = await launch([], { isAdHoc: true, autoyes: true });
    expect([hooks.length, bold.hooks]).toEqual([7, hooks]);
    expect([env, bold.env]).toEqual([{ KLIQUE_CODEX_HOOK: 'guard' }, { KLIQUE_CODEX_HOOK: 'approve' }]);
    expect((await launch([], { readOnly: true, config: TRUSTED })).hooks).toEqual([]);
    expect((await launch(['-c', 'hooks.Stop=[]'])).hooks).toHaveLength(6);
  });
});

test('the hook denies a push in a task, and approves only with autoyes', () => {
  const payload = (name, tool = 'Bash') =>
    JSON.stringify({ hook_event_name: name, tool_name: tool, tool_input: { command: 'git push' } });
  expect(JSON.parse(answerCodex(payload('PreToolUse'), 'guard')).hookSpecificOutput.permissionDecision).toBe('deny');
  expect(answerCodex(payload('PermissionRequest'), 'approve')).toContain('"behavior":"allow"');
  expect(answerCodex(payload('PreToolUse', 'apply_patch'), 'guard')).toBe('');
  expect(answerCodex(payload('PermissionRequest'), 'guard')).toBe('');
  expect(answerCodex(payload('PreToolUse'), 'watch')).toBe('');
});

test('the advice names only the dialogs that are still to come', async () => {
  const advice = async (config, ...flags) =>
    codex.advice.trustProblem('/repo', (await launch([], { config })).home, flags);
  expect(await advice(REVIEWED)).toMatch(/choose "Trust and continue" for the folder\./);
  expect(await advice(TRUSTED)).toMatch(/choose "Trust all and continue"/);
  expect([await advice(TRUSTED + REVIEWED), await advice(TRUSTED, '--dangerously-bypass-hook-trust')]).toEqual([
    null,
    null,
  ]);
});

describe('observe', () => {
  const RULE = '─'.repeat(38);
  const LOADING = `  >_ OpenAI Codex (v0.177.3)\n${RULE}\n› Ask Codex to do anything\n${RULE}\n  ? for shortcuts`;
  const IDLE = `${RULE}\n› Ask Codex to do anything\n${RULE}\n  mock-model default · /wt\n  ← for agents               ⚠ 1 · f2`;
  const ASKING = `  Would you like to run the\n  following command?\n  $ touch x\n› 1. Yes, proceed (y)
  2. Yes, and don't ask again for\n     commands that start with \`touch x\` (p)\n  Press enter to confirm or esc to\n  cancel`;
  const STARTED = { type: 'task_started' };
  const said = (text) => ({
    type: 'item_completed',
    thread_id: THREAD,
    item: { type: 'UserMessage', content: [{ type: 'text', text }] },
  });
  const ended = (info, message = 'No') => ({
    type: 'task_complete',
    ...(info && { error: { message, codex_error_info: info } }),
  });

  async function attempt(request) {
    const { folder } = await launch([], request);
    const path = join(folder, 'sessions/2026/12/25', `rollout-2026-12-25T16-31-38-${THREAD}.jsonl`);
    const hook = (name, fields) => ({ hook_event_name: name, session_id: THREAD, transcript_path: path, ...fields });
    const events = [hook('SessionStart')];
    return {
      folder,
      hook,
      write(payloads, { at = new Date(), to = path, type = 'event_msg' } = {}) {
        mkdirSync(dirname(to), { recursive: true });
        for (const payload of payloads) appendFileSync(to, `${JSON.stringify({ timestamp: at, type, payload })}\n`);
      },
      see: (seen) => codex.observe({ folder, events, output: null, screen: IDLE, stillMs: 0, prompted: true, ...seen }),
      usage: () => codex.usage({ folder, events, output: null }),
    };
  }

  test('follows a turn by the rollout, and tells what the person typed', async () => {
    const { write, see, hook } = await attempt();
    write([STARTED, said('brief')]);
    expect(see({ events: [hook('Stop'), null, { hook_event_name: 7 }] }).state.kind).toBe('working');
    write([{ type: 'turn_aborted' }]);
    expect(see().state.kind).toBe('ended');
    write([STARTED, said('use tabs'), ended()]);
    expect(see()).toEqual({ state: { kind: 'ended' }, session: THREAD, typed: ['use tabs'] });
  });

  test("leaves out a resumed conversation's earlier turns, and finds it with no hooks", async () => {
    const { write, see, usage } = await attempt({ resume: THREAD });
    const tokens = { usage: { input_tokens: 100, cached_input_tokens: 30, output_tokens: 7 } };
    write([STARTED, said('brief'), ended('unauthorized')], { at: new Date(0) });
    write([tokens], { at: new Date(0), type: 'token_usage_record' });
    expect([see({ events: [] }), usage()]).toEqual([{ state: { kind: 'working' }, session: null, typed: [] }, null]);
    write([STARTED, said('Fix it.'), ended()]);
    write([tokens, tokens], { type: 'token_usage_record' });
    expect(see({ events: [] }).state.kind).toBe('ended');
    expect(usage()).toEqual({ inputTokens: 140, cachedTokens: 60, outputTokens: 14, usd: null });
  });

  test('with no hooks, takes no conversation from another folder or from before the launch', async () => {
    const { folder, write, see } = await attempt();
    const begin = (afterMs, cwd) => {
      const at = new Date(Date.now() + afterMs);
      const time = at.getTime().toString(16).padStart(12, '0');
      const name = `rollout-x-${time.slice(0, 8)}-${time.slice(8)}${THREAD.slice(13)}.jsonl`;
      const to = join(folder, 'sessions', ...at.toJSON().slice(0, 10).split('-'), name);
      write([{ cwd }, STARTED, said('brief'), ended()], { to });
    };
    begin(-3_600_000, folder);
    begin(0, `${folder}-2`);
    expect(see({ events: [] }).state.kind).toBe('working');
    begin(1000, folder);
    expect(see({ events: [] }).state.kind).toBe('ended');
  });

  test.each([
    [{ response_too_many_failed_attempts: { http_status_code: 429 } }, 'limit'],
    [{ http_connection_failed: { http_status_code: 401 } }, 'login'],
    [{ http_connection_failed: { http_status_code: 404 } }, undefined],
    [{ response_stream_disconnected: { http_status_code: null } }, 'api'],
    ['internal_server_error', 'api'],
    ['project_spend_limit_exceeded', 'limit'],
    ['policy_capacity_unavailable', 'api'],
    ['context_window_exceeded', 'api'],
    ['other', undefined],
    [7, undefined],
  ])('the error %j has the cause %s', async (info, cause) => {
    const { write, see } = await attempt();
    write([STARTED, said('brief'), ended(info)]);
    expect(see().state).toEqual({ kind: 'failed', why: 'stopped on an error (No)', cause });
  });

  test('a limit resets with the window that is used up', async () => {
    const { write, see } = await attempt();
    const limits = { primary: { used_percent: 100, resets_at: 5 }, secondary: { used_percent: 40, resets_at: 9 } };
    write([STARTED, said('brief'), { type: 'token_count', rate_limits: limits }, ended('usage_limit_exceeded')]);
    expect(see().state).toMatchObject({ cause: 'limit', resetMs: 5000 });
    write([STARTED, ended({ response_too_many_failed_attempts: { http_status_code: 429 } })]);
    expect(see().state).toMatchObject({ cause: 'limit', resetMs: undefined });
  });

  test.each([
    ['stream disconnected before completion: error sending request', 'api'],
    ['request timed out', 'api'],
    ['{"error":"stream disconnected before completion"}', undefined],
  ])('an error of no kind that says %s has the cause %s', async (message, cause) => {
    const { write, see } = await attempt();
    write([STARTED, said('brief'), ended('other', message)]);
    expect(see().state).toMatchObject({ kind: 'failed', cause });
  });

  // The conversation began at 16:31 UTC, and the limit comes on 1 March 2100 at 22:00 UTC.
  test.each([
    ['16-31-38', 'or try again at 11:09 PM.', '2100-03-01T23:10Z'],
    ['22-01-38', 'or try again at 8:09 AM.', '2100-03-02T02:40Z'],
    ['08-31-38', 'Try again at Mar 3rd, 2100 12:05 AM.', '2100-03-03T08:06Z'],
    ['16-31-38', 'Try again later.', undefined],
    ['unknown', 'Try again at 11:09 PM.', undefined],
  ])('with no window, and a rollout begun at %s by its own clock, "%s" is %s', async (clock, message, reset) => {
    const { folder, write, see, hook } = await attempt();
    const to = join(folder, `rollout-2026-12-25T${clock}-${THREAD}.jsonl`);
    write([STARTED, said('brief'), ended('usage_limit_exceeded', message)], { to, at: new Date('2100-03-01T22:00Z') });
    const { state } = see({ events: [hook('SessionStart', { transcript_path: to })] });
    expect(state).toMatchObject({ cause: 'limit', resetMs: reset && Date.parse(reset) });
  });

  test('a permission request is a dialog only while it shows', async () => {
    const { write, see, hook } = await attempt();
    write([STARTED, said('brief')]);
    const events = [hook('PermissionRequest', { tool_name: 'Bash', tool_input: { command: 'touch x' } })];
    expect(see({ events, screen: ASKING }).state.what).toBe('asks for permission to use Bash: touch x');
    expect(see({ screen: ASKING }).state.kind).toBe('dialog');
    for (const screen of [`${ASKING}\n${IDLE}`, IDLE.replace('Ask Codex to do anything', '1. a\n  2. b')]) {
      expect(see({ events, screen, stillMs: 9000 }).state.kind).toBe('working');
    }
  });

  test('is ready for a paste only once the start-up dialogs are past', async () => {
    const { see } = await attempt({ brief: 'x'.repeat(200_000) });
    const state = (screen, stillMs = 3000) => see({ events: [], screen, stillMs }).state;
    expect([state(LOADING), state(IDLE)]).toEqual([{ kind: 'working' }, { kind: 'ready' }]);
    expect(state('  Trust this\n  folder?\n› 1. Trust and continue\n  2. Back').what).toContain(
      'trust this repository',
    );
    expect(state('  Hooks need review\n› 1. Review hooks\n  2. Trust all and continue').what).toContain('its hooks');
    expect(state('> 1. Sign in with ChatGPT\n  2. Sign in with Device Code').what).toBe('is not logged in');
    expect(state('› 1. Try new model\n  2. Use existing model').what).toContain('a newer model');
    expect(state('› 1. Update now (runs `npm`)\n  2. Skip').what).toContain('a newer version');
    expect(state(IDLE, 30_000).what).toContain('has not taken its brief');
  });

  test('with no rollout, goes by the output of exec, and has nothing to resume', async () => {
    const { see } = await attempt({ headless: true });
    const output = [{ type: 'thread.started', thread_id: THREAD }];
    const after = (line) => see({ events: [], output: [...output, line] });
    expect(after({ type: 'turn.completed' })).toMatchObject({ state: { kind: 'ended' }, session: null });
    expect(after({ type: 'turn.failed', error: { message: 'last status: 429' } }).state).toEqual({
      kind: 'failed',
      why: 'stopped on an error (last status: 429)',
    });
  });
});
