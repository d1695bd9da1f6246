import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pi as adapter } from '../../src/agents/pi/pi.ts';
import { BRANCH } from '../support/box.ts';
import pi from './clis/pi.ts';
import { conversation, interruption, lostConversation, planning } from './support/chat.ts';
import { attach, cliBox, detach } from './support/cli-box.ts';
import { attemptsOf } from './support/traces.ts';

const MODES = [[[]], [['--headless']]];

async function finishes(box, terminal) {
  await terminal.sees('End of implementer 1 1.');
  await detach(terminal);
  await box.until('the question to close', async () => (await box.status()).questions.length === 0);
  await box.expectExit(0, 'run');
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
}

test('an instance takes text as text, and keeps its conversation over a pause', () => conversation(pi));

test('Esc ends the turn, and what the person types reaches the reviewer', () => interruption(pi));

test('a planner writes the plan and fixes it', () => planning(pi));

test.each(MODES)('a conversation that has gone is begun again %j', (flags) =>
  lostConversation(
    pi,
    (box) => {
      const sessions = join(box.env.HOME, '.pi', 'agent', 'sessions');
      const [first] = readdirSync(sessions, { recursive: true })
        .filter((name) => name.endsWith('.jsonl'))
        .sort();
      rmSync(join(sessions, first));
    },
    flags,
  ),
);

test('as `pi -p`, it runs a fix round, and its reviewer can read', async () => {
  const { box, model } = await cliBox(pi, {
    flags: ['-p'],
    config: { reviews: ['spec'] },
    script: {
      'spec-reviewer 1 1': async (turn) => {
        await turn.run('git status --short');
        await turn.read(turn.find(/The whole plan: (.+)/));
        await turn.report('needs-changes');
      },
    },
  });
  await box.expectExit(0, 'run', '--yes');
  const [status, plan] = model.turn('spec-reviewer 1 1').results;
  expect([status.text, plan.text]).toEqual([
    expect.stringContaining('task-1.txt'),
    expect.stringContaining('Build the parts.'),
  ]);
  expect(model.turn('implementer 1 2').said).toContain('End of implementer 1 1.');
});

test('the trust dialog is a question until it is answered', async () => {
  const { box, model } = await cliBox(pi, { files: { '.pi/settings.json': '{}' }, config: { reviews: [] } });
  expect(adapter.advice.trustProblem(box.repo, box.env, ['pi'])).toContain('--approve');
  expect((await box.question('--yes')).text).toContain("whether to trust this project's settings");
  const terminal = await attach(box, '→ Trust');
  expect(model.calls()).toEqual([]);
  terminal.press('Enter');
  await finishes(box, terminal);
});

test('with the worktrees trusted, there is no dialog and no advice', async () => {
  const { box } = await cliBox(pi, { files: { '.pi/settings.json': '{}' }, config: { reviews: [] } });
  box.write('../home/.pi/agent/trust.json', JSON.stringify({ [box.home.worktrees]: true }));
  expect(adapter.advice.trustProblem(box.repo, box.env, ['pi'])).toBeNull();
  await box.expectExit(0, 'run', '--yes');
});

test("a dialog of the person's own extension is a question until it is answered", async () => {
  const { box } = await cliBox(pi, { config: { reviews: [] } });
  box.write(
    '../home/.pi/agent/extensions/gate.js',
    `export default (pi) => pi.on('tool_call', async ({ toolName }, { ui }) => {
      if (toolName === 'write' && !(await ui.confirm('May it write?', 'A file'))) return { block: true };
    });`,
  );
  expect(await box.question('--yes')).toMatchObject({
    kind: 'attention',
    text: expect.stringContaining('May it write?'),
  });
  const terminal = await attach(box, 'May it write?');
  terminal.press('Enter');
  await finishes(box, terminal);
});

test('what an extension has used, as for a subagent, counts for its own attempt alone', async () => {
  const { box, model } = await cliBox(pi, {
    config: { reviews: ['spec'] },
    script: { 'spec-reviewer 1 1': (turn) => turn.report('needs-changes') },
  });
  box.write(
    '../home/.pi/agent/extensions/helper.js',
    `const usage = { input: 0, output: 70000, cacheRead: 0, cacheWrite: 0, totalTokens: 70000, cost: { total: 0 } };
    export default (pi) => pi.on('agent_start', () => pi.appendUsage({ kind: 'subagent', provider: 'p', model: 'm', usage }));`,
  );
  await box.expectExit(0, 'run', '--yes', '--headless');
  expect(model.turn('implementer 1 2').said).toContain('End of implementer 1 1.');
  const extra = attemptsOf(box).map(({ tokens }, index) => tokens.output - model.turns[index].served.output);
  expect(extra).toEqual([70_000, 70_000, 70_000, 70_000]);
});

test.each(MODES)('with no key, it is a question at once %j', async (flags) => {
  const { box } = await cliBox(pi, { person: { loggedIn: false } });
  expect(await box.question('--yes', ...flags)).toMatchObject({
    kind: 'error',
    text: expect.stringContaining('logged in'),
  });
});

test('a limit is waited out until the time that the API states', async () => {
  const { box, model } = await cliBox(pi, { config: { reviews: [] } });
  const reset = Math.floor(Date.now() / 1000) + 3 * 3600;
  model.outage = { status: 429, message: 'limit', headers: { 'retry-after': new Date(reset * 1000).toUTCString() } };
  await box.expectExit(0, 'run', '--yes', '--detach');
  const until = await box.until('the wait', async () => (await box.status()).plans[0]?.tasks[0].waits_until);
  expect(Date.parse(until) / 1000 - reset).toSatisfy((late) => late >= 0 && late <= 120);
});
