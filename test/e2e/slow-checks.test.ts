import { expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { sections, subjects, withForge } from '../support/deliveries.ts';
import { plan, task } from '../support/plans.ts';

/** `slow` writes down each commit and folder that it runs on, and fails while there is a file named `broken`. */
function withSlow(box) {
  box.write('../runs', '');
  box.program(
    'slow',
    `echo "$(git rev-parse HEAD) $PWD" >> '${box.root}/runs'\ntest ! -f broken || { echo "FAIL login"; exit 1; }`,
  );
  return () =>
    box
      .read('../runs')
      .split('\n')
      .filter(Boolean)
      .map((line) => line.split(' '));
}

const config = { reviews: [], verify_delivery: ['slow'] };
const BREAKS = 'touch broken; work; complete';
const commitsOf = (runs) => runs().map(([commit]) => commit);

test.each([true, false])('with clean_check %s they run once on each tip that is pushed', async (isFresh) => {
  const { box, forge } = await withForge({ plan: sections(2), config: { ...config, clean_check: isFresh } });
  const runs = withSlow(box);
  const { stdout } = await box.expectExit(0, 'run', '--yes');
  const first = forge.git('rev-parse', `${BRANCH}-pr-1`);
  expect(commitsOf(runs)).toEqual([first]);
  expect(runs()[0][1] === (await box.worktree())).toBe(!isFresh);
  expect(/fresh worktree/.test(stdout)).toBe(isFresh);
  expect(forge.pull(1).body).toMatch(/These pass on the last commit.*\n(\n- .*)*\n- `slow`\n/);
  expect(forge.pull(1).body.includes('on the last commit, in a fresh worktree')).toBe(isFresh);

  await box.expectExit(0, 'fix', '1', '--text', 'Do more.');
  expect(commitsOf(runs)).toEqual([first, forge.git('rev-parse', `${BRANCH}-pr-1`)]);
  expect(subjects(forge, `${BRANCH}-pr-1`)).toHaveLength(3);
});

test('a failure is a fix task, which has to pass the command that failed', async () => {
  const box = testBox({
    config,
    agent: { 'implementer 1': BREAKS, 'implementer F1 1': 'work; complete', 'implementer F1 2': 'rm broken; complete' },
  });
  const runs = withSlow(box);
  await box.expectExit(0, 'run', '--yes');
  expect(box.brief('implementer F1 1')).toMatch(/✗ slow[\s\S]*FAIL login/);
  expect(box.calls()).toEqual(['implementer 1', 'implementer F1', 'implementer F1']);
  expect(box.commits().at(-1)).toBe('fix: pass the slow checks');
  expect(commitsOf(runs).at(-1)).toBe(box.git('rev-parse', BRANCH));
});

test('a failure after the fix task is a question, and nothing is pushed until the check is taken out', async () => {
  const settings = { ...config, verify_delivery: ['test -f made.out'] };
  const { box, forge } = await withForge({
    plan: sections(1),
    files: { '.gitignore': '*.out\n' },
    config: settings,
    agent: { 'implementer F1': 'touch made.out; work; complete' },
  });
  expect((await box.question('--yes')).text).toMatch(/does not pass its slow checks[\s\S]*- made.out/);
  await box.answer('retry');
  expect((await box.question()).kind).toBe('error');
  expect(box.calls()).toEqual(['implementer 1', 'implementer F1']);
  expect(forge.git('for-each-ref', 'refs/heads/klique')).toBe('');

  box.configure({ ...forge.config, ...settings, verify_delivery: [] });
  await box.until('the question about the edit', () => box.runs()[0].question?.kind === 'changed');
  await box.answer(box.runs()[0].question.id, 'yes');
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expect(forge.pull(1).body).not.toMatch(/Checks on the last commit[\s\S]*made.out/);
});

test('with no fix rounds a failure is a question at once, which names no fresh worktree where none was used', async () => {
  const box = testBox({ config: { ...config, max_fix_rounds: 0, clean_check: false }, agent: { implementer: BREAKS } });
  withSlow(box);
  const { text } = await box.question('--yes');
  expect(text).toMatch(/does not pass its slow checks[\s\S]*FAIL login/);
  expect(text).not.toMatch(/fresh worktree|clone|"setup"/);
  expect(box.calls()).toEqual(['implementer 1']);
});

test('slow checks that have passed do not run again when another check is retried', async () => {
  const box = testBox({
    plan: plan(task(1, { check: 'test -d uploads' })),
    config: { ...config, max_fix_rounds: 0 },
    agent: { implementer: 'mkdir uploads; work; complete' },
  });
  const runs = withSlow(box);
  await box.question('--yes');
  await box.answer('retry');
  expect((await box.question()).text).toContain('✗ test -d uploads');
  expect(runs()).toHaveLength(1);
});

test('they run on the merge with a base that has moved', async () => {
  const box = testBox({ config });
  withSlow(box);
  await box.question('--gate', 'auto');
  await box.answer('yes');
  expect((await box.question()).kind).toBe('finish');
  box.write('broken', '');
  box.git('add', 'broken');
  box.git('commit', '-qm', 'Break it');
  await box.answer('merge');
  expect((await box.question()).text).toMatch(/fail on its merge with main[\s\S]*FAIL login/);
  expect(box.filesOf('main')).not.toContain('task-1.txt');
});

test('a pass in its own worktree does not count once clean_check is turned on', async () => {
  const box = testBox({ config: { ...config, clean_check: false } });
  const runs = withSlow(box);
  await box.question('--gate', 'auto');
  await box.answer('yes');
  expect((await box.question()).kind).toBe('finish');
  box.configure(config);
  await box.until('the new config', () => box.runs()[0].settings.clean_check);
  await box.keep();
  await box.until('the end of the run', () => box.runs()[0].mode === 'finished');
  const own = await box.worktree();
  expect(runs().map(([, folder]) => folder === own)).toEqual([true, false]);
});
