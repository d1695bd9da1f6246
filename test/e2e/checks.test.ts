import { existsSync, readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runCommand } from '../../src/system/runner/process-group.ts';
import { BRANCH, PLAN, testBox } from '../support/box.ts';
import { plan, planOf, task } from '../support/plans.ts';
import { isAlive } from '../support/until.ts';
import { expectOneCommitEach, filesByCommit, savedVersions } from '../system/git/repository.ts';

test('a failing check outweighs the agent: its output goes back, and only the person can override it', async () => {
  const box = testBox({
    config: { verify: ['suite'], max_fix_rounds: 1 },
    agent: { 'implementer 1': 'work; touch broken; complete' },
  });
  box.program('suite', 'if [ -e broken ]; then echo "expected 4, got 5" >&2; exit 7; fi');
  const question = await box.question('--yes');
  expect(question).toMatchObject({ kind: 'fix_limit', choices: ['retry', 'accept', 'defer', 'stop'] });
  expect(question.text).toMatch(/suite \(exit status 7\)\n\s+expected 4, got 5/);
  expect(box.brief('implementer 1 2')).toContain('expected 4, got 5');
  expect(box.calls()).toEqual(['implementer 1', 'implementer 1']);

  expect((await box.expectExit(2, 'task', 'advance', '1')).stderr).toContain('advance never passes one');
  expect(box.commits()).toEqual([]);

  await box.answer('accept');
  await box.expectExit(0, 'run');
  expectOneCommitEach(box, 1);
  expect(box.git('log', '-1', '--format=%B', BRANCH)).toContain('Klique-Override: accepted with failing checks: suite');
});

test('advancing past a working implementer still runs the checks', async () => {
  const box = testBox({
    config: { reviews: [], max_fix_rounds: 0 },
    agent: { implementer: 'touch other.txt; mark working; hang' },
  });
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('working');
  await box.expectExit(0, 'task', 'advance', '1');
  expect(await box.question()).toMatchObject({ kind: 'fix_limit', text: expect.stringContaining('✗ test -f') });
  expect(box.commits()).toEqual([]);
});

test('a check that hangs and ignores SIGTERM is killed with its children, and one that then exits 0 has failed', async () => {
  const box = testBox({
    plan: plan(task(1, { check: null })),
    config: { verify: ['stubborn', 'exec polite'], command_timeout_seconds: 2, max_fix_rounds: 0 },
  });
  box.program('child', 'trap "" TERM; mark "$1"; hang');
  const whenWorked = '[ -e task-1.txt ] || exit 0';
  box.program('stubborn', `${whenWorked}; child near & setsid child far & exec child self`);
  box.program('polite', `${whenWorked}; trap "exit 0" TERM; hang`);
  const { text } = await box.question('--yes');
  expect(text).toMatch(/✗ stubborn \(timed out after 2[\s\S]*✗ exec polite \(timed out after 2/);
  for (const name of ['self', 'near', 'far']) expect(isAlive(await box.marked(name)), name).toBe(false);
});

test('huge output reaches the agent as its end, with the path of the whole', async () => {
  const box = testBox({ config: { verify: ['noisy'], reviews: [] } });
  box.program(
    'noisy',
    'grep -qs "attempt 2" task-1.txt || [ ! -e task-1.txt ] && exit; echo FIRST; seq 2000000; echo LAST; exit 1',
  );
  await box.expectExit(0, 'run', '--yes');
  const brief = box.brief('implementer 1 2');
  expect(brief).toMatch(/left out[\s\S]*LAST/);
  expect(brief.length).toBeLessThan(20_000);
  expect(statSync(/\/[\w/.-]+check-2\.log/.exec(brief)[0]).size).toBeGreaterThan(14_000_000);
});

test('the log of a command that prints without end loses its middle instead of filling the disk', async () => {
  const box = testBox();
  const logPath = `${box.root}/flood.log`;
  box.program('flood', 'echo FIRST; yes | head -c 80000000; mark flooded; await go; echo LAST');
  const options = { cwd: box.repo, env: box.env, logPath, timeoutMs: 100_000, abort: new AbortController().signal };
  const job = runCommand(['flood'], options);
  await box.marked('flooded');
  // Under its limit the log is not cut again, so the last line cannot fall into a cut.
  await box.until('a shorter log', () => statSync(logPath).size <= 24 * 2 ** 20);
  box.mark('go');
  expect(await job).toEqual({ code: 0, timedOut: false });
  const log = readFileSync(logPath, 'utf8');
  expect([log.slice(0, 6), log.includes('left out'), log.slice(-5)]).toEqual(['FIRST\n', true, 'LAST\n']);
});

test('a program under a command that is stopped gets time to clean up', async () => {
  const box = testBox();
  const stop = new AbortController();
  box.program('careful', 'trap "sleep 0.2; touch cleaned; exit" TERM; mark running; hang');
  const options = { cwd: box.repo, env: box.env, logPath: `${box.root}/log`, timeoutMs: 100_000, abort: stop.signal };
  const job = runCommand(['sh', '-c', 'careful; true'], options);
  await box.marked('running');
  stop.abort();
  await expect(job).rejects.toThrow('aborted');
  expect(existsSync(`${box.repo}/cleaned`)).toBe(true);
});

test('what a check makes, changes, deletes or commits is saved, and is in no commit', async () => {
  const box = testBox({
    plan: planOf(2),
    files: { 'old.txt': 'old\n', '.gitignore': 'cache\n' },
    config: { verify: ['messy'], reviews: [] },
  });
  box.program(
    'messy',
    `mkdir out && echo 93 > out/coverage && echo changed >> README.md && rm old.txt && echo warm > cache &&
    git commit -qam 'By the check' && git init -q fixture`,
  );
  await box.expectExit(0, 'run', '--yes');
  expectOneCommitEach(box, 2);
  expect(filesByCommit(box)).toEqual([['task-1.txt'], ['task-2.txt']]);
  expect(savedVersions(box, 'out/coverage')).toContain('93');
  const worktree = await box.worktree();
  expect(box.git('-C', worktree, 'status', '--porcelain')).toBe('');
  expect(existsSync(`${worktree}/cache`)).toBe(true);
});

test('a task with no checks is never said to have passed', async () => {
  const box = testBox({ plan: plan(task(1, { check: null })), config: { reviews: ['spec'] } });
  expect((await box.question('--yes', '--gate', 'gated')).text).toContain('Checks: no checks');
  await box.answer('yes');
  await box.expectExit(0, 'run');
  const said = (await box.log()) + (await box.expectExit(0, 'status')).stdout;
  expect(said).toContain('Task 1: no checks');
  expect(said).not.toContain('passed');
});

test("a red base is a question, and the project's checks can be deferred until a later task", async () => {
  const box = testBox({
    plan: planOf(3),
    config: { verify: ['test -f mended'], reviews: [], max_fix_rounds: 0 },
    agent: { 'implementer 3 2': 'touch mended; complete' },
  });
  expect(await box.question('--yes')).toMatchObject({ kind: 'base_red', choices: ['continue', 'stop'] });
  expect(box.calls()).toEqual([]);
  await box.answer('continue');
  expect(await box.question()).toMatchObject({ kind: 'fix_limit', task: '1' });
  await box.answer('defer', '--text', '3');
  expect(await box.question()).toMatchObject({ kind: 'fix_limit', task: '3' });
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expectOneCommitEach(box, 3);
  const deferred = ["the project's checks fail and were deferred"];
  expect((await box.tasks()).map(({ overrides }) => overrides)).toEqual([deferred, deferred, []]);
});

test("a task that is meant to end red skips the project's checks, and the next one does not", async () => {
  const red = '**Step 1: Run the test to see it fail**\n\nRun: `npm test`\nExpected: FAIL';
  const box = testBox({
    plan: plan(task(1, { check: null, body: red }), task(2)),
    config: { verify: ['suite'], reviews: [], clean_check: false },
  });
  box.program('suite', 'echo task-*.txt >> "$BOX/suite-saw"; [ ! -e task-1.txt ] || [ -e task-2.txt ]');
  await box.expectExit(0, 'run', '--yes');
  expect(box.read('../suite-saw')).toBe('task-*.txt\ntask-1.txt task-2.txt\n');
  expectOneCommitEach(box, 2);
});

test('changing nothing is right for a final check, and goes back for a task that lists files', async () => {
  const box = testBox({
    plan: plan(task(1, { check: null }), task(2, { files: [], check: 'test -f task-1.txt' })),
    agent: { 'implementer 1 1': 'complete', 'implementer 2': 'complete' },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(box.brief('implementer 1 2')).toContain('nothing in the worktree changed');
  expect(box.calls().filter((call) => call.endsWith(' 2'))).toEqual(['implementer 2', 'spec-reviewer 2']);
  expectOneCommitEach(box, 2);
  expect(filesByCommit(box)).toEqual([['task-1.txt'], []]);
});

test('an agent that edits the plan and the config in its worktree changes no check', async () => {
  const box = testBox({
    files: { '.klique/config.json': JSON.stringify({ verify: ['test ! -f broken'] }) },
    config: { max_fix_rounds: 0 },
    agent: { implementer: `echo '# Nothing' > ${PLAN}; echo '{}' > .klique/config.json; touch broken; complete` },
  });
  const { kind, text } = await box.question('--yes');
  expect(kind).toBe('fix_limit');
  expect(text).toMatch(/✗ test -f task-1.txt[\s\S]*✗ test ! -f broken/);
});

test('a check can use what the one before it built, but cannot pass on its edits', async () => {
  const verify = ['touch built', 'test -f built', 'echo mended > README.md', 'grep -q sample README.md'];
  const box = testBox({ config: { reviews: [], verify } });
  await box.expectExit(0, 'run', '--yes');
  expect(box.filesOf('klique/sample')).toEqual(['task-1.txt']);
});
