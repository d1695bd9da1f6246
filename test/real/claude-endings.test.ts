import { expect, test } from 'vitest';
import { BRANCH } from '../support/box.ts';
import { claudeBox } from './support/claude-box.ts';
import { attemptsOf } from './support/traces.ts';

const ANY_COMMAND = { permissions: { defaultMode: 'acceptEdits', allow: ['Bash'] } };

test.each([[[]], [['--headless']]])('a server that is left running does not hide the report: %j', async (flags) => {
  const { box, model } = await claudeBox({
    settings: ANY_COMMAND,
    config: { reviews: [] },
    script: {
      implementer: async (turn) => {
        await turn.act({ kind: 'run', command: `node -e 'setInterval(() => {}, 1000)'`, inBackground: true });
        await turn.work();
        await turn.report('complete');
      },
    },
  });
  await box.expectExit(0, 'run', '--yes', ...flags);
  expect(model.turn('implementer 1 1').results[0].text).toContain('background');
  expect([model.calls(), box.filesOf(BRANCH)]).toEqual([['implementer 1 1'], ['task-1.txt']]);
});

test('with hooks off, its report is taken and steering is still denied', async () => {
  const { box, model } = await claudeBox({
    settings: { ...ANY_COMMAND, disableAllHooks: true },
    config: { reviews: [] },
    script: {
      implementer: async (turn) => {
        for (const command of ['klique task done 1', '"$KLIQUE_BIN" stop', 'git -C . merge main'])
          await turn.run(command);
        await turn.work();
        await turn.report('complete');
      },
    },
  });
  await box.expectExit(0, 'run', '--yes');
  const denied = { failed: true, text: expect.stringMatching(/Permission.*denied/s) };
  expect(model.turn('implementer 1 1').results.slice(0, 3)).toMatchObject(Array(3).fill(denied));
  expect([model.calls(), box.filesOf(BRANCH)]).toEqual([['implementer 1 1'], ['task-1.txt']]);
});

test('started from inside Claude Code, it keeps a transcript and its tokens are counted', async () => {
  const { box, model } = await claudeBox({
    config: { reviews: [] },
    env: { CLAUDECODE: '1', CLAUDE_CODE_CHILD_SESSION: '1' },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(attemptsOf(box).map(({ tokens }) => tokens)).toEqual([model.turn('implementer 1 1').served]);
});
