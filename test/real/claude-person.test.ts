import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BRANCH } from '../support/box.ts';
import { claudeBox, trust } from './support/claude-box.ts';
import { attach, detach } from './support/cli-box.ts';

const ASK = { permissions: { defaultMode: 'default' } };
const WORDS = 'keep the file in lower case';

async function finishes(box) {
  await box.until('the question to close', async () => (await box.status()).questions.length === 0);
  await box.expectExit(0, 'run');
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
}

function logged(box, text) {
  return box.until(`"${text}" in the log`, async () => (await box.log()).includes(text));
}

test('a permission dialog is a question until the person has answered it', async () => {
  const { box, model } = await claudeBox({ settings: ASK, config: { reviews: [] } });
  const question = await box.question('--yes');
  expect(question.kind).toBe('attention');
  expect(question.text).toMatch(/permission to use Write: .*task-1\.txt[\s\S]*klique attach 1/);

  const terminal = await attach(box, 'Do you want to create task-1.txt?');
  expect(existsSync(join(await box.worktree(), 'task-1.txt'))).toBe(false);
  terminal.press('Enter');
  await terminal.sees('End of implementer 1 1.');
  await detach(terminal);
  await finishes(box);
  expect(model.calls()).toEqual(['implementer 1 1']);
});

test('a permission that the person refuses ends the turn, and the agent is reminded', async () => {
  const { box, model } = await claudeBox({
    config: { reviews: [] },
    script: { 'implementer 1 1': (turn) => turn.run('node -e 0') },
  });
  expect((await box.question('--yes')).text).toContain('permission to use Bash: node -e 0');
  const terminal = await attach(box, 'Do you want to proceed?');
  terminal.press('Escape');
  await terminal.sees('Interrupted');
  await detach(terminal);
  await finishes(box);
  expect(model.turn('implementer 1 2').prompt).toContain('Your last turn ended with no report');
});

test("a permission that the person's own hook grants is no question", async () => {
  const allow = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };
  const command = `touch "$BOX/asked"; echo '${JSON.stringify(allow)}'`;
  const { box } = await claudeBox({
    settings: { ...ASK, hooks: { PermissionRequest: [{ hooks: [{ type: 'command', command }] }] } },
    config: { reviews: [] },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(existsSync(join(box.root, 'asked'))).toBe(true);
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
});

test('the trust dialog is a question, and is asked once for the repository', async () => {
  const { box, model } = await claudeBox({ trusted: false, config: { reviews: ['spec'] } });
  const question = await box.question('--yes');
  expect(question.kind).toBe('attention');
  expect(question.text).toMatch(/whether to trust this repository[\s\S]*klique attach 1/);

  const terminal = await attach(box, '❯ No, exit');
  expect(model.calls()).toEqual([]);
  await trust(
    () => terminal.screen(),
    (key) => terminal.press(key),
  );
  await terminal.sees('End of implementer 1 1.');
  await detach(terminal);
  await finishes(box);
  expect(model.calls()).toEqual(['implementer 1 1', 'spec-reviewer 1 1']);
});

test('doctor foresees the trust dialog, which trust in a folder above the repository does not spare', async () => {
  const { box } = await claudeBox({ config: { reviews: [] } });
  expect((await box.klique('doctor')).stdout).not.toContain('Run "claude" once');
  const path = '../home/.claude.json';
  box.write(path, box.read(path).replace(box.repo, box.root));
  expect((await box.klique('doctor')).stdout).toContain('Run "claude" once');
  expect((await box.question('--yes')).text).toContain('whether to trust');
});

async function expectHeldThenAmended(box, model, terminal, calls) {
  await logged(box, 'held while you type');
  await logged(box, 'what you told its agent goes to the reviewers');
  await terminal.sees(`End of ${calls.at(-1)}.`);
  // The report and the end of the turn are both in. A second exchange shows that klique has left the agent running.
  terminal.type('and thank you');
  await terminal.sees(`End of implementer 1 ${calls.length + 1}.`);
  expect((await box.tasks())[0]).toMatchObject({ phase: 'implementing', verify_attempts: 0 });

  await detach(terminal);
  await finishes(box);
  for (const reviewer of ['spec-reviewer 1 1', 'quality-reviewer 1 1']) {
    expect(model.turn(reviewer).prompt).toContain(`any review.\n\n> ${WORDS}\n\n> and thank you\n\n## `);
  }
}

test('what the person types to an idle agent holds the task, and reaches the reviewers', async () => {
  const { box, model } = await claudeBox({
    script: { 'implementer 1 1': (turn) => turn.report('blocked', 'which case?'), 'implementer 1 3': async () => {} },
  });
  expect((await box.question('--yes')).kind).toBe('blocked');
  const terminal = await attach(box, 'End of implementer 1 1.');
  terminal.type(WORDS);
  await expectHeldThenAmended(box, model, terminal, ['implementer 1 1', 'implementer 1 2']);
  expect(model.turn('implementer 1 2').prompt).toBe(WORDS);
});

test('what the person types to a busy agent holds the task, and reaches the reviewers', async () => {
  const { box, model } = await claudeBox({
    settings: { permissions: { defaultMode: 'acceptEdits', allow: ['Bash(slow)'] } },
    script: {
      'implementer 1 1': async (turn) => {
        await turn.run('slow');
        await turn.work();
        await turn.report('complete');
      },
      implementer: async () => {},
    },
  });
  box.program('slow', 'mark busy; await go');
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('busy');
  const terminal = await attach(box, 'esc to interrupt');
  terminal.type(WORDS);
  await terminal.sees(/queued/i);
  box.mark('go');
  await expectHeldThenAmended(box, model, terminal, ['implementer 1 1']);
  expect(model.turn('implementer 1 1').messages.some(({ text }) => text.includes(WORDS))).toBe(true);
});
