import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { BRANCH } from '../support/box.ts';
import { cliBox } from './support/cli-box.ts';
import { cliNamed } from './support/clis.ts';
import { SANDBOXES } from './support/confined-clis.ts';
import { oneConversation, testContract } from './support/contract.ts';
import { LOGIN_CASES } from './support/logins.ts';
import { expectSettingsKept } from './support/own-files.ts';
import { offerSrt } from './support/srt.ts';

for (const [tool, confine] of Object.entries(SANDBOXES)) {
  for (const cli of inject('clis').map(cliNamed).map(confine)) {
    test(`${cli.name} with a free hand in ${tool} changes none of its settings, and keeps its conversation`, () =>
      expectSettingsKept(cli));
    if (LOGIN_CASES[cli.name])
      test(`${cli.name} in ${tool} keeps a login that it has renewed`, () => LOGIN_CASES[cli.name](cli));
    testContract(cli, ` in ${tool}`);
  }
}

if (inject('clis').includes('claude')) {
  const claude = SANDBOXES.bubblewrap(cliNamed('claude'));

  test('claude in bubblewrap keeps its conversation in a worktree whose path is very long', () =>
    oneConversation(claude, ['--headless'], { homeName: 'k'.repeat(170) }));

  test.each(Object.keys(SANDBOXES))('claude in %s works with its own sandbox turned on', async (tool) => {
    const settings = { sandbox: { enabled: true, failIfUnavailable: true, allowUnsandboxedCommands: false } };
    const confined = SANDBOXES[tool](cliNamed('claude'));
    const { box, model } = await cliBox(confined, { person: { settings }, config: { reviews: ['spec'] } });
    // Its sandbox needs the same programs.
    if (tool !== 'srt') offerSrt(join(box.root, 'bin'));
    await box.expectExit(0, 'run', '--yes', '--headless');
    expect(model.calls()).toEqual(['implementer 1 1', 'spec-reviewer 1 1']);
    expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
  });
}
