import { expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { planOf } from '../support/plans.ts';

const config = { reviews: [] };
const TRY = 'attempt() { "$@" >> "$BOX/said" 2>&1; echo $? >> "$BOX/codes"; }';

test('the engine refuses every steering command from an agent, also with a cleared environment, and lets it look', async () => {
  const commands = [
    'task done 1',
    'task skip 2',
    'pause',
    'stop',
    'run --yes',
    'sync',
    'new helper',
    'engine stop',
    'note approve',
    'note --remove 1',
  ];
  const lines = [
    TRY,
    'cd "$BOX/repo"',
    ...commands.map((command) => `attempt klique ${command}`),
    'attempt env -i PATH="$PATH" HOME="$HOME" KLIQUE_HOME="$KLIQUE_HOME" klique task done 1',
    'attempt klique status',
    'report blocked',
  ];
  const box = testBox({ plan: planOf(2), config, agent: { implementer: lines.join('\n') } });
  expect((await box.question('--yes')).kind).toBe('blocked');
  expect(box.read('../codes').split('\n')).toEqual([...commands.map(() => '1'), '1', '0', '']);
  expect(box.read('../said').match(/klique report blocked/g)).toHaveLength(commands.length + 1);
  expect((await box.tasks()).map(({ phase, skipped }) => [phase, skipped])).toEqual([
    ['implementing', false],
    ['planned', false],
  ]);
  expect(await box.log()).toContain('tried to steer klique');
});

test('so it does from set-up, a check and a hook, while notify_command may answer for the person', async () => {
  const box = testBox({
    config: {
      ...config,
      setup: ['steer'],
      verify: ['steer'],
      notify_command: 'test "$KLIQUE_QUESTION_KIND" != task_gate || klique answer "$KLIQUE_QUESTION_ID" yes',
      clean_check: false,
    },
  });
  box.program('steer', `${TRY}; cd "$BOX/repo"; attempt klique task skip 1`);
  box.hook('pre-commit', 'env -u GIT_DIR -u GIT_INDEX_FILE steer');
  await box.expectExit(0, 'run', '--yes', '--gate', 'gated', '--detach');
  await box.until('the end', () => box.runs()[0].mode === 'finished');
  expect(box.read('../said').match(/Only the person steers/g)).toHaveLength(4);
  expect(box.commits()).toEqual(['feat: part 1']);
});

test("an instance's agent may run a plan", async () => {
  const box = testBox({ config });
  box.program('director', 'cd "$BOX/repo"; klique run --yes; mark ran; hang');
  await box.expectExit(0, 'new', 'directing', '-p', 'director');
  await box.marked('ran');
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
});

test("a stop does not wait for another repository's slow start", async () => {
  const box = testBox({ config, agent: { implementer: 'mark working; hang' } });
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('working');
  box.git('clone', '-q', '.', '../other');
  box.write(
    '../slow/git',
    `#!/bin/sh\n. "$BOX/library.sh"\ncase "$*" in *GIT_AUTHOR_IDENT*) mark slow; await go;; esac\nPATH=\${PATH#*:} exec git "$@"\n`,
  );
  const other = box.kliqueWith({ cwd: `${box.root}/other`, env: { PATH: `${box.root}/slow:${box.env.PATH}` } }, 'run');
  await box.marked('slow');
  await box.expectExit(0, 'stop');
  box.mark('go');
  expect((await other).code).toBe(3);
});
