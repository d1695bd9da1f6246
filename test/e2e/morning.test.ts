import { execFile } from 'node:child_process';
import { cpSync, existsSync, renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, inject, test } from 'vitest';
import { openQuestions } from '../../src/workflow/queries.ts';
import { PLAN, testBox } from '../support/box.ts';
import { branchOf, sections, withForge } from '../support/deliveries.ts';
import { plan, planOf, task } from '../support/plans.ts';

const OTHER = 'docs/plans/other.md';
const BLOCKED = `say '{"status":"blocked","issues":["Which <b>port</b>?"]}'`;

/** Another repository under the same KLIQUE_HOME, which has to be made before any run. */
function copyOf(box, name) {
  const cwd = join(box.root, name);
  cpSync(box.repo, cwd, { recursive: true });
  return cwd;
}

async function allRuns(box) {
  const { code, stdout, stderr } = await box.kliqueWith({ cwd: box.root }, 'summary', '--all', '--json');
  expect([code, stderr]).toEqual([0, '']);
  return JSON.parse(stdout);
}

/** Runs a printed line in a shell, outside any repository. */
async function paste(box, line) {
  const script = `klique() { "$NODE" "$KLIQUE" "$@"; }; ${line}`;
  const env = { ...box.env, NODE: process.execPath, KLIQUE: join(inject('dist'), 'klique.js') };
  return (await promisify(execFile)('/bin/sh', ['-c', script], { cwd: box.root, env })).stdout;
}

test.each(['from the top', 'from the bottom'])('every command of the morning works, %s', async (order) => {
  const { box, forge } = await withForge({
    plan: sections(2, 1),
    config: { after_pr: 'continue', notify_command: 'echo "$KLIQUE_QUESTION_ID $KLIQUE_QUESTION_KIND" >> "$BOX/told"' },
    files: { [OTHER]: plan(task('7'), task('8'), task('9')) },
    agent: { 'implementer 7': `work; ${BLOCKED}`, 'implementer 8 1': BLOCKED },
  });
  const elsewhere = copyOf(box, "it's $(elsewhere)");
  const there = (...args) => box.kliqueWith({ cwd: elsewhere }, ...args);
  await there('run', OTHER, '--yes');
  await there('answer', 'done');
  await there('run');
  await there('task', 'skip', '9');
  for (const choice of ['yes', 'yes']) {
    await box.question(PLAN, '--gate', 'deferred');
    await box.answer(choice);
  }
  await box.question();
  // The push of PR 1 lasts until all commands have been used.
  box.hook('pre-push', 'await pushing');

  const { runs, verdict } = await allRuns(box);
  expect(verdict.text).toBe('Needs you: 2 runs waiting for you; 4 open questions.');
  const wanted = { blocked: 'retry', task_gate: 'auto', branch: 'name' };
  const commands = runs.flatMap((run) => [
    ...run.questions.flatMap(({ kind, text, answers }) => [
      answers.find(({ choice }) => choice === wanted[kind]).command.replace('...', 'my-name'),
      ...(text.match(/(?<=: )klique .*/g) ?? []),
    ]),
    ...run.concerns.map(({ command }) => command),
    run.command,
  ]);
  expect(commands).toHaveLength(10);
  const text = await paste(box, 'klique summary --all');
  for (const command of commands) expect(text).toContain(command.replace('my-name', '...'));

  let said = '';
  for (const command of order === 'from the top' ? commands : commands.toReversed()) said += await paste(box, command);
  for (const id of [1, 2, 7]) expect(said).toContain(`+++ b/task-${id}.txt`);
  expect(said.includes('is held until the run gets back to it')).toBe(order === 'from the top');
  expect(said).toContain('needs no answer: your "auto" has approved its task');

  box.mark('pushing');
  await box.expectExit(0, 'run', PLAN);
  expect((await there('run', OTHER)).stdout).toContain('The work is on the branch');
  expect(box.calls()).toContain('implementer 9');
  expect([branchOf(1), 'my-name'].map((branch) => forge.git('log', '-1', '--format=%s', branch))).toEqual([
    'feat: part 2',
    'feat: part 3',
  ]);
  const { id } = runs.flatMap(({ questions }) => questions).find(({ kind }) => kind === 'branch');
  // From the bottom, the third task may reach its gate before "auto" is answered.
  const told = () => box.read('../told').replace('q8 task_gate\n', '').match(/^q\d+/gm);
  await box.until('the notifications', () => told().length >= 7);
  expect(told().sort()).toEqual(['q1', 'q2', 'q3', 'q4', 'q5', 'q6', id]);
  expect((await box.expectExit(2, 'answer', id, 'yes')).stderr).toContain(`You answered ${id} with name.`);
});

test('runs that are damaged, gone, old or declined hide none of the others', async () => {
  const names = ['damaged', 'old', 'fine', 'declined', 'asking', 'second'];
  const pathOf = (name) => `docs/plans/${name}.md`;
  const files = Object.fromEntries(names.map((name) => [pathOf(name), planOf(1)]));
  const box = testBox({ files, config: { reviews: [] } });
  expect((await allRuns(box)).verdict.text).toBe('No run is unfinished, and none has ended in the last day.');
  const gone = copyOf(box, 'gone');
  await Promise.all(names.slice(0, 3).map((name) => box.expectExit(0, 'run', pathOf(name), '--yes')));
  await box.expectExit(0, 'summary', 'fine');
  await box.kliqueWith({ cwd: gone }, 'run', PLAN);
  for (const name of names.slice(3)) await box.expectExit(3, 'run', pathOf(name));
  await box.expectExit(0, 'engine', 'stop');

  const runs = Object.fromEntries(names.map((name) => [name, box.runs().find((run) => run.name === pathOf(name))]));
  const record = (name) => box.home.run(runs[name].id, 'run.json');
  // This is how an earlier release kept a run after a no.
  const state = JSON.parse(box.read(box.home.state));
  Object.assign(state.plans[join(box.repo, pathOf('declined'))], { mode: 'stopped', question: null });
  box.write(box.home.state, JSON.stringify(state));
  box.write(record('damaged'), '{');
  utimesSync(record('old'), 0, 0);
  renameSync(gone, `${gone}-away`);

  const all = await allRuns(box);
  expect(all.runs.map(({ plan }) => plan)).toEqual(['asking', 'second', 'fine'].map(pathOf));
  expect(all.unreadable).toMatchObject([
    { plan: pathOf('damaged'), problem: expect.stringContaining('run.json is damaged') },
    { plan: PLAN, repo: gone, problem: 'Its checkout is gone.' },
  ]);
  expect(all.verdict.text).toBe('Needs you: 2 runs waiting for you, 1 finished, 2 unreadable; 2 open questions.');

  const one = JSON.parse((await box.expectExit(0, 'summary', '--json')).stdout);
  expect(one).toMatchObject({ plan: pathOf('second'), questions: [{ id: openQuestions(runs.second)[0].id }] });
  expect(one.others).toMatchObject([{ command: `klique summary ${pathOf('asking')}` }]);

  for (const name of ['asking', 'second', 'damaged', 'old']) delete state.plans[join(box.repo, pathOf(name))];
  box.write(box.home.state, JSON.stringify(state));
  expect((await box.expectExit(0, 'summary')).stdout).toMatch(
    /^Finished: 1 of 1 task done\.\ndocs\/plans\/fine\.md\n\nTasks/,
  );
  expect((await box.status()).plans.map(({ path }) => path)).toEqual([pathOf('fine')]);

  const refusals = [
    ['summary', '--all', 'fine'],
    ['summary', '--all', '--attempts'],
    ['-C', 'nowhere', 'status'],
  ];
  expect((await Promise.all(refusals.map((args) => box.expectExit(2, ...args)))).map(({ stderr }) => stderr)).toEqual([
    expect.stringContaining('Give one of the two'),
    expect.stringContaining('cannot be used with'),
    expect.stringContaining('there is no such folder'),
  ]);
});

test("a later task's commands still work after a comment has taken it off the branch", async () => {
  const box = testBox({
    plan: planOf(2),
    config: { reviews: [], notify_command: 'printf %s "$KLIQUE_QUESTION_TEXT" > "$BOX/$KLIQUE_QUESTION_KIND"' },
    agent: { 'implementer 1 2': BLOCKED },
  });
  await box.question('--yes', '--gate', 'deferred');
  await box.answer('q1', 'comment', '--text', 'Rename it.');
  await box.question();
  expect((await box.expectExit(0, 'diff', '2', '--plan', PLAN)).stdout).toContain('+task 2, attempt 1');
  expect((await box.expectExit(0, 'status')).stdout).toMatch(/\? 2 .*approve\?, will be replayed/);
  await box.answer('q2', 'yes');
  // A notification has the whole question, and not only its heading.
  await box.until('the notification', () => existsSync(`${box.root}/blocked`) && box.read('../blocked'));
  expect(box.read('../blocked')).toBe('Task 1: Part 1 — blocked\n\nIssues:\n- Which <b>port</b>?');
});

test("a planner's question is on the morning's page, with a command that works", async () => {
  const box = testBox({ agent: { planner: `say '{"status":"blocked","issues":["Which port?"]}'` } });
  await box.expectExit(3, 'plan', 'new', 'Serve the files');
  const { verdict, planners } = await allRuns(box);
  expect(verdict.text).toBe('Needs you: 1 planner waiting for you.');
  expect(await paste(box, 'klique summary --all')).toContain('Which port?');
  await paste(box, planners[0].questions[0].answers.at(-1).command);
  expect((await allRuns(box)).planners).toEqual([]);
});
