import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { codex as adapter } from '../../src/agents/codex/codex.ts';
import { findProgram } from '../../src/system/environment/environment.ts';
import { shellJoin } from '../../src/text/shell-quote.ts';
import { BRANCH } from '../support/box.ts';
import { plan, task } from '../support/plans.ts';
import codex from './clis/codex.ts';
import { lostConversation, planning } from './support/chat.ts';
import { attach, cliBox, detach } from './support/cli-box.ts';
import { pathOf } from './support/install.ts';
import { attemptsOf } from './support/traces.ts';

const FIX_ROUND = { 'spec-reviewer 1 1': (turn) => turn.report('needs-changes') };
const NEW_PERSON = { trusted: false, reviewedHooks: false };

test('the folder and the hooks are each asked about once, and a long brief is pasted only after that', async () => {
  const body = 'A line that makes the brief too long for an argument.\n'.repeat(2500).trim();
  const { box, model } = await cliBox(codex, {
    plan: plan(task(1, { body })),
    flags: [],
    person: NEW_PERSON,
    config: { reviews: ['spec'] },
    script: FIX_ROUND,
  });
  expect(adapter.advice.trustProblem(box.repo, box.env, ['codex'])).toMatch(
    /Trust and continue.*Trust all and continue/,
  );
  expect(await box.question('--yes')).toMatchObject({
    kind: 'attention',
    text: expect.stringContaining('whether to trust this repository'),
  });
  const terminal = await attach(box, '› 1. Trust and continue');
  terminal.press('Enter');
  await box.until('the second dialog', async () =>
    (await box.status()).questions[0]?.text.includes('review its hooks'),
  );
  expect(model.calls()).toEqual([]);
  await terminal.sees('Hooks need review');
  terminal.press('2');
  await terminal.sees('› 2. Trust all and continue');
  terminal.press('Enter');
  await terminal.sees('End of implementer 1 1.');
  await detach(terminal);
  await box.until('the question to close', async () => (await box.status()).questions.length === 0);
  await box.expectExit(0, 'run');
  expect(model.turns.map(({ brief }) => brief.includes(body))).toEqual([true, true, true, true]);
  expect(adapter.advice.trustProblem(box.repo, box.env, ['codex'])).toBeNull();
});

test('with its hooks declined, the turn, the tokens and a reviewer still work', async () => {
  const { box, model } = await cliBox(codex, { person: NEW_PERSON, config: { reviews: ['spec'] } });
  await box.question('--yes');
  const terminal = await attach(box, '› 1. Trust and continue');
  terminal.press('Enter');
  await terminal.sees('3. Continue without trusting');
  terminal.press('3');
  await terminal.sees('End of implementer 1 1.');
  await detach(terminal);
  await box.until('the question to close', async () => (await box.status()).questions.length === 0);
  await box.expectExit(0, 'run');
  expect(attemptsOf(box).map(({ tokens }) => tokens)).toEqual(model.turns.map(({ served }) => served));
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
});

test.each([
  ['headless', codex.unattended, ['--headless']],
  ['as `codex exec {prompt}` in tmux', ['exec', '-s', 'workspace-write', '{prompt}'], []],
  ['as `codex exec {prompt}` headless', ['exec', '--json', '-s', 'workspace-write', '{prompt}'], ['--headless']],
])('on a machine where nothing is trusted, it runs a fix round %s', async (_, flags, runFlags) => {
  const config = { reviews: ['spec'] };
  const { box, model } = await cliBox(codex, { flags, person: NEW_PERSON, config, script: FIX_ROUND });
  await box.expectExit(0, 'run', '--yes', ...runFlags);
  expect(model.turn('implementer 1 2').said).toContain('End of implementer 1 1.');
  expect(attemptsOf(box).map(({ tokens }) => tokens)).toEqual(model.turns.map(({ served }) => served));
});

test.each([
  ['a flag', ['--dangerously-bypass-approvals-and-sandbox'], ''],
  ['its config', [], 'sandbox_mode = "danger-full-access"\napproval_policy = "never"'],
])('a reviewer is read-only though %s turns the sandbox off', async (_, flags, settings) => {
  const { box, model } = await cliBox(codex, {
    flags,
    person: { settings },
    config: { reviews: ['spec'] },
    script: {
      'spec-reviewer': async (turn) => {
        await turn.run('touch "$BOX/outside"');
        await turn.act({ kind: 'run', command: 'touch "$BOX/outside"', escalated: true });
        await turn.run('git status --short');
        await turn.report('approved');
      },
    },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(model.turn('spec-reviewer 1 1').results.map(({ failed }) => failed)).toEqual([true, true, false, false]);
  expect(existsSync(join(box.root, 'outside'))).toBe(false);
});

test("where the sandbox cannot start, a reviewer keeps the profile's bypass, and can report", async () => {
  const flags = ['--dangerously-bypass-approvals-and-sandbox'];
  const { box, model } = await cliBox(codex, { flags, config: { reviews: ['spec'] } });
  // As in a container: Codex runs in a user namespace of its own, in which no other may be made.
  const unshare = findProgram('unshare', process.env, '/');
  const inside = 'echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"';
  box.write(
    '../bin/codex',
    `#!/bin/sh\nexec ${shellJoin([unshare, '-Ur', 'sh', '-c', inside, 'sh', pathOf(codex)])} "$@"\n`,
  );
  await box.expectExit(0, 'run', '--yes', '--headless');
  expect(model.calls()).toEqual(['implementer 1 1', 'spec-reviewer 1 1']);
});

test.each([[[]], [['--headless']]])("a plan's usage limit is waited out until its stated reset %j", async (flags) => {
  const { box, model } = await cliBox(codex, { config: { reviews: [] } });
  const reset = Math.floor(Date.now() / 1000) + 3 * 3600;
  const window = { 'used-percent': '100', 'window-minutes': '300', 'reset-at': String(reset) };
  model.outage = {
    status: 429,
    fields: { type: 'usage_limit_reached', resets_at: reset },
    headers: Object.fromEntries(Object.entries(window).map(([name, value]) => [`x-codex-primary-${name}`, value])),
  };
  await box.expectExit(0, 'run', '--yes', '--detach', ...flags);
  const until = await box.until('the wait', async () => (await box.status()).plans[0]?.tasks[0].waits_until);
  expect(Date.parse(until) / 1000 - reset).toSatisfy((late) => late >= 0 && late <= 120);
});

test("the person's own Stop hook can send it back to work", async () => {
  const block = `grep -q '"stop_hook_active":true' || echo '{"decision":"block","reason":"Not yet."}'`;
  const { box, model } = await cliBox(codex, {
    flags: [...codex.unattended, '--dangerously-bypass-hook-trust'],
    person: { settings: `hooks.Stop = [{ hooks = [{ type = "command", command = ${JSON.stringify(block)} }] }]` },
    config: { reviews: [] },
    script: { 'implementer 1 1': (turn) => turn.report('complete') },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(model.calls()).toEqual(['implementer 1 1', 'implementer 1 2']);
  expect([attemptsOf(box).length, box.filesOf(BRANCH)]).toEqual([1, ['task-1.txt']]);
});

test('a read-only planner can write the plan and report', () => planning(codex, { flags: ['-s', 'read-only'] }));

test.each([[[]], [['--headless']]])('a conversation that has gone is begun again %j', (flags) =>
  lostConversation(
    codex,
    (box) => {
      const sessions = join(box.env.HOME, '.codex', 'sessions');
      const [first] = readdirSync(sessions, { recursive: true })
        .filter((name) => name.endsWith('.jsonl'))
        .sort();
      rmSync(join(sessions, first));
    },
    flags,
  ),
);
