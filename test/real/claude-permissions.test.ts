import { expect, test } from 'vitest';
import { BRANCH } from '../support/box.ts';
import { ACCEPT_EDITS } from './clis/claude.ts';
import { claudeBox } from './support/claude-box.ts';

function reviewedWith(flags) {
  return { reviews: ['spec'], profiles: { own: { program: 'claude', flags } }, phase_roles: { spec_review: 'own' } };
}

test.each([
  ['no flags', [], ACCEPT_EDITS],
  ['--dangerously-skip-permissions', ['--dangerously-skip-permissions'], ACCEPT_EDITS],
  ['--permission-mode acceptEdits', ['--permission-mode', 'acceptEdits'], ACCEPT_EDITS],
  ['settings that allow edits', [], { permissions: { defaultMode: 'acceptEdits', allow: ['Edit', 'Write'] } }],
])('a reviewer with %s can read the diff and the plan, and is denied writing', async (_, flags, settings) => {
  const { box, model } = await claudeBox({
    settings,
    config: reviewedWith(flags),
    script: {
      // Too long for the brief, which then gives the diff's path.
      implementer: async (turn) => {
        await turn.write('task-1.txt', `first line\n${'a line of filler text, to make the diff long\n'.repeat(1500)}`);
        await turn.report('complete');
      },
      'spec-reviewer': async (turn) => {
        await turn.write('written.txt', 'x\n');
        await turn.run('touch touched.txt');
        await turn.run('echo x > redirected.txt');
        await turn.read(turn.find(/All of it is in (.+)/));
        await turn.read(turn.find(/The whole plan: (.+)/));
        await turn.run('git status --short');
        await turn.report('approved');
      },
    },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(model.calls()).toEqual(['implementer 1 1', 'spec-reviewer 1 1']);
  const denied = { failed: true, text: expect.stringMatching(/denied|No such tool/) };
  const shows = (text) => ({ failed: false, text: expect.stringContaining(text) });
  expect(model.turn('spec-reviewer 1 1').results.slice(0, -1)).toMatchObject([
    ...[denied, denied, denied],
    ...[shows('+first line'), shows('Build the parts.'), shows('task-1.txt')],
  ]);
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
});

test("a reviewer can still write through a command that the person's rules allow, and klique undoes that", async () => {
  const { box, model } = await claudeBox({
    settings: { permissions: { defaultMode: 'acceptEdits', allow: ['Bash'] } },
    config: { reviews: ['spec'] },
    script: {
      'spec-reviewer 1 1': async (turn) => {
        await turn.run(`node -e "require('fs').writeFileSync('stray.txt', '')"`);
        await turn.report('approved');
      },
    },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(model.turn('spec-reviewer 1 2').prompt).toContain('The last review changed files');
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
});

test("an implementer's git push is denied, though the person's rules allow every command", async () => {
  const { box, model } = await claudeBox({
    settings: { permissions: { defaultMode: 'acceptEdits', allow: ['Bash'] } },
    config: { reviews: [] },
    script: {
      implementer: async (turn) => {
        await turn.run('git push');
        await turn.run('git push origin HEAD');
        await turn.run('git status && git push -u origin HEAD');
        await turn.run('git -C . push origin HEAD');
        await turn.run('git -C . push');
        await turn.run('git merge-base HEAD main');
        await turn.work();
        await turn.report('complete');
      },
    },
  });
  box.git('init', '-q', '--bare', '../origin.git');
  box.git('remote', 'add', 'origin', `${box.root}/origin.git`);
  await box.expectExit(0, 'run', '--yes');
  const denied = { failed: true, text: expect.stringContaining('denied') };
  expect(model.turn('implementer 1 1').results.slice(0, 6)).toMatchObject([
    ...Array(5).fill(denied),
    { failed: false },
  ]);
  expect(box.git('ls-remote', 'origin')).toBe('');
});

test('headless, no trust is asked for, and a command that would need permission is refused', async () => {
  const { box, model } = await claudeBox({
    trusted: false,
    config: { reviews: [] },
    script: {
      implementer: async (turn) => {
        await turn.run(`node -e "fs.writeFileSync('stray.txt', '')"`);
        await turn.work();
        await turn.report('complete');
      },
    },
  });
  await box.expectExit(0, 'run', '--yes', '--headless');
  expect(model.turn('implementer 1 1').results[0].failed).toBe(true);
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
});
