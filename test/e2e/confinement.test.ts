import { expect, test } from 'vitest';
import { confined, expectConfinement } from '../support/confinement.ts';

const onLinux = test.runIf(process.platform === 'linux');

onLinux(
  'in the sandbox, no agent, check, set-up or hook reaches what is not its own, and an honest task finishes',
  () => expectConfinement(),
);

onLinux('the start question and the brief say what is writable and reachable', async () => {
  const box = confined({ terms: { network: 'off', agent_network: 'open', hidden: ['~/taxes'] } });
  const { text } = await box.question();
  expect(text).toMatch(/Sandbox +writable: the worktree, a temporary folder, package caches, .*\/marks/);
  expect(text).toMatch(/hidden: your checkout, .*~\/taxes\n/);
  expect(text).toContain('network: off; for agents, open');
  await box.expectExit(0, 'run', '--yes');
  expect(box.brief('implementer 1 1')).toMatch(
    /You are in a sandbox.*git can only read.*For the checks the network is off\./,
  );
  expect(box.brief('spec-reviewer 1 1')).toContain('This worktree is read-only');
});
