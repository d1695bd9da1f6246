import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { UNPACKED } from '../../scripts/sshd.mjs';
import { BRANCH, PLAN } from '../support/box.ts';
import { branchOf, sections } from '../support/deliveries.ts';
import { isLoopbackOnly } from './support/network.ts';
import { sshBox } from './support/ssh-box.ts';

test('the server and its client have only loopback', () => {
  expect(isLoopbackOnly()).toBe(true);
});

test('a plan of two sections, with a gate, runs to its branches through a cut connection', async () => {
  const agent = {
    'implementer 1': 'env > "$BOX/env"; work; complete',
    'implementer 2': 'mark began; await go; work; complete',
    'quality-reviewer 2': 'approve; mark reviewed',
  };
  const config = { after_pr: 'continue', pr_command: 'echo "https://forge.example/$KLIQUE_PR_HEAD"' };
  const { box, far, wire } = await sshBox({ plan: sections(1, 1), agent, config, env: { MINE: 'private' } });
  box.git('init', '-q', '--bare', '../origin.git');
  box.git('remote', 'add', 'origin', '../origin.git');
  box.git('push', '-q', 'origin', 'main');

  const person = box.terminal('klique run --on spare --gate gated');
  await person.sees('It runs on spare (spare, over ssh)');
  await person.sees('yes / no >');
  person.type('yes');
  const answerBranch = async (section) => {
    await person.sees(`Proposed: ${branchOf(section)}`);
    await box.answer('yes');
  };
  await answerBranch(1);
  await person.sees(/\? spare-q\d+ Task 1: Part 1/);
  expect((await box.expectExit(0, 'diff', '1')).stdout).toContain('+task 1, attempt 1');
  person.type('yes');
  await answerBranch(2);
  await box.marked('began');

  wire.cut();
  await person.sees('spare has not been reached since');
  expect((await box.expectExit(0, 'status')).stdout).toMatch(
    /sample\.md@spare {2}1\/2 done, unreachable since \w{3} \d\d:\d\d/,
  );
  expect((await box.klique('stop')).stderr).toContain('spare cannot be reached');
  box.mark('go');
  await box.marked('reviewed');
  wire.mend();
  await person.sees(/\? spare-q\d+ Task 2: Part 2/);
  person.type('yes');
  await person.sees('[exit 0]');

  expect(box.commits(branchOf(1))).toEqual(['feat: part 1']);
  expect(box.commits(branchOf(2))).toEqual(['feat: part 1', 'feat: part 2']);
  expect(box.git('-C', '../origin.git', 'rev-parse', branchOf(2))).toBe(box.git('rev-parse', branchOf(2)));
  const roles = ['implementer', 'spec-reviewer', 'quality-reviewer'];
  expect(box.calls().toSorted()).toEqual([1, 2].flatMap((task) => roles.map((role) => `${role} ${task}`)).toSorted());
  expect(box.read('../env')).toContain('FAR_LOGIN=theirs');
  expect(box.read('../env')).not.toMatch(/MINE|SSH_AUTH_SOCK/);
  expect(existsSync(far.checkout())).toBe(true);
});

test('a connection that goes silent is given up, and the follower comes back by itself', async () => {
  const agent = { implementer: 'mark began; await go; work; complete' };
  const { box, wire } = await sshBox({ agent, config: { reviews: [] } });
  const following = box.klique('run', '--on', 'spare', '--yes');
  await box.marked('began');
  await box.until('the follower', () => following.output().includes('implementing'));
  wire.silence();
  expect((await box.status()).plans[0].far.unreachable.problem).toBe('It has not answered yet.');
  box.mark('go');
  wire.mend();
  expect((await following).code).toBe(0);
  expect(box.commits()).toEqual(['feat: part 1']);
});

test("attach gives the terminal to the agent's pane there, and the detach key gives it back", async () => {
  const agent = {
    implementer: 'echo "Say a word"; mark began; read -r word; echo "$word" > task-1.txt; await go; complete',
  };
  const { box } = await sshBox({ agent, config: { reviews: [] } });
  await box.expectExit(0, 'run', '--on', 'spare', '--yes', '--detach');
  await box.marked('began');
  const person = box.terminal('klique attach');
  await person.sees('Say a word');
  person.type('héllo');
  await person.sees('héllo');
  person.press('C-q');
  await person.sees('[exit 0]');
  box.mark('go');
  await box.expectExit(0, 'run');
  expect(box.git('show', `${BRANCH}:task-1.txt`)).toBe('héllo');
});

test.each([
  [
    'fish',
    'usr/bin/fish',
    '.config/fish/config.fish',
    (path) => `echo 'Welcome!'\nif status is-login; set -gx PATH ${path.split(':').join(' ')}; end\n`,
  ],
  ['tcsh', 'bin/tcsh', '.tcshrc', (path) => `echo 'Welcome'\nsetenv PATH ${path}\n`],
])('an account whose shell is %s runs a plan, in a folder with an odd name', async (_, program, file, profile) => {
  const host = { folder: "~/it's $HOME! \\n`x` é" };
  const { box } = await sshBox({ shell: join(UNPACKED, program), host, config: { reviews: [] } });
  box.write(`../far/${file}`, profile(`${box.root}/bin:${inject('tools')}`));
  await box.expectExit(0, 'run', '--on', 'spare', '--yes');
  expect(box.commits()).toEqual(['feat: part 1']);
  expect(existsSync(join(box.root, 'far', host.folder.slice(2)))).toBe(true);
});

test('a key that the server refuses, or a server that is not known, is an error and never a prompt', async () => {
  const { box } = await sshBox();
  const known = box.read('../sshd/known_hosts');
  writeFileSync(join(box.root, 'sshd', 'known_hosts'), '');
  box.write('../bin/ssh', box.read('../bin/ssh').replace('StrictHostKeyChecking=yes', 'StrictHostKeyChecking=ask'));
  const first = box.terminal(`klique run ${PLAN} --on spare`);
  await first.sees('[exit 1]');
  expect(first.screen()).toContain('Host key verification failed');

  writeFileSync(join(box.root, 'sshd', 'known_hosts'), known);
  writeFileSync(join(box.root, 'sshd', 'key.pub'), '');
  const { stdout } = await box.expectExit(1, 'doctor', '--on', 'spare');
  expect(stdout).toMatch(/problem +host +spare cannot be reached: .*Permission denied/);
  expect(stdout).toContain('This has to work with no prompt: ssh spare true');
});
