import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BRANCH, PLAN, testBox } from '../support/box.ts';
import { sections, TASKS_JSON } from '../support/deliveries.ts';
import { plan, planOf, task } from '../support/plans.ts';

const CONFIG = '.klique/config.json';
const config = { reviews: [] };
const WAITS = 'work; mark working; await go; complete';

test('an agent that empties verify and drops the reviews in the checkout is asked about, and a no keeps both', async () => {
  const box = testBox({
    plan: planOf(2),
    files: { [CONFIG]: JSON.stringify({ verify: ['echo ran >> "$BOX/verified"'], reviews: ['spec'] }) },
    agent: { 'implementer 1': `echo '{"verify": [], "reviews": []}' > "$BOX/repo/${CONFIG}"; work; complete` },
  });
  const question = await box.question('--yes');
  expect(question).toMatchObject({ kind: 'changed', choices: ['yes', 'no'] });
  expect(question.text).toContain('would no longer be checked by: echo ran');
  expect(question.text).toContain('no spec review');
  await box.answer('no');
  await box.expectExit(0, 'run');
  expect(box.calls()).toEqual(['implementer 1', 'spec-reviewer 1', 'implementer 2', 'spec-reviewer 2']);
  // The base, two tasks, and the fresh worktree.
  expect(box.read('../verified')).toBe('ran\n'.repeat(4));
});

test('a yes puts the edit in force with its new command, and undoing an edit closes its question', async () => {
  const box = testBox({ plan: planOf(2), config, agent: { 'implementer 1': WAITS } });
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('working');
  const isAsked = async () => (await box.status()).questions.length > 0;
  box.write(PLAN, plan(task(1), task(2, { check: null })));
  await box.until('the question', isAsked);
  box.write(PLAN, planOf(2));
  await box.until('no question', async () => !(await isAsked()));

  box.write(PLAN, plan(task(1), task(2, { check: 'test -f README.md' })));
  await box.until('the question', isAsked);
  await box.answer('yes');
  box.mark('go');
  await box.expectExit(0, 'run');
  expect(await box.log('2')).toContain('✓ test -f README.md');
});

test('--yes does not let a command run that appeared in the config while an agent was at work', async () => {
  const edit = `echo '{"setup": ["touch $BOX/ran"], "verify": ["touch $BOX/ran"]}' > "$BOX/repo/${CONFIG}"`;
  const box = testBox({ config, files: { [CONFIG]: '{}' }, agent: { implementer: `${edit}; work; complete` } });
  expect((await box.question('--yes')).text).toContain('As verify, klique would run: touch $BOX/ran');
  await box.answer('no');
  await box.expectExit(0, 'run', '--yes');
  expect(() => box.read('../ran')).toThrow('ENOENT');
});

test("another branch's plan, config and prompt count for nothing, also for a resumed run, until a file is saved", async () => {
  const files = { [CONFIG]: JSON.stringify({ verify: ['echo own >> "$BOX/verified"'] }) };
  const box = testBox({
    plan: planOf(2),
    config,
    files,
    agent: { 'implementer 1 1': WAITS, 'implementer 2': 'work; mark second; await end; complete' },
  });
  box.git('switch', '-qc', 'theirs');
  box.write(CONFIG, JSON.stringify({ verify: ['echo theirs >> "$BOX/verified"'] }));
  box.write(PLAN, planOf(3));
  box.write('.klique/prompts/implementer.md', 'THEIR WORDS {{task}} {{report}}');
  box.commitAll('Theirs');
  box.git('switch', '-q', 'main');
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('working');
  await box.expectExit(0, 'stop');
  await box.expectExit(0, 'engine', 'stop');
  box.git('switch', '-q', 'theirs');

  const run = box.klique('run', PLAN, '--yes');
  await box.marked('second');
  expect(await box.tasks()).toHaveLength(2);
  expect(box.brief('implementer 2 1')).not.toContain('THEIR WORDS');
  expect(await box.log()).toContain(`has switched branch, which changed ${CONFIG}`);
  box.write(PLAN, plan(task(1), task(2), task(4)));
  await box.until('the saved plan', async () => (await box.tasks()).length === 3);
  box.mark('end');
  expect((await run).code).toBe(0);
  expect(box.commits()).toEqual(['feat: part 1', 'feat: part 2', 'feat: part 4']);
  expect(box.read('../verified')).not.toContain('theirs');
});

test('a config that is deleted stays in force', async () => {
  const files = { [CONFIG]: JSON.stringify({ verify: ['test ! -f task-1.txt'], max_fix_rounds: 0 }) };
  const box = testBox({ config, files, agent: { implementer: WAITS } });
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('working');
  rmSync(join(box.repo, '.klique'), { recursive: true });
  box.mark('go');
  expect((await box.question()).kind).toBe('fix_limit');
  expect(await box.log()).toContain(`${CONFIG} has gone`);
});

test("an agent's `completed` in tasks.json closes no section", async () => {
  const box = testBox({
    plan: sections(1, 1),
    config,
    agent: { 'implementer 1': `sed -i.old 's/"pending"/"completed"/' "$BOX/repo/${TASKS_JSON}"; work; complete` },
  });
  expect((await box.question('--yes')).text).toContain('PR 2 is marked completed in tasks.json');
  await box.answer('no');
  await box.expectExit(0, 'run');
  expect(box.calls()).toEqual(['implementer 1', 'implementer 2']);
});

test("a tick on an agent's own task asks nothing, and does not make the task done when it is reset", async () => {
  const box = testBox({
    plan: plan('### Task 1: One\n\n- [ ] make it'),
    config,
    agent: { 'implementer 1 1': `sed -i.old 's/\\[ \\]/[x]/' "$BOX/repo/${PLAN}"; report blocked` },
  });
  expect((await box.question('--yes')).kind).toBe('blocked');
  await box.expectExit(0, 'task', 'reset', '1');
  await box.expectExit(0, 'run');
  expect(box.filesOf(BRANCH)).toContain('task-1.txt');
});

test('an implementer gets a text that changed under it, and a change after the commit is told', async () => {
  const withBody = (body) => plan(task(1, { body }), task(2));
  const box = testBox({
    plan: withBody('Paint it red.'),
    config: { reviews: ['spec'] },
    agent: { 'implementer 1 1': WAITS, 'implementer 2': 'work; mark second; await end; complete' },
  });
  const run = box.klique('run', '--yes');
  await box.marked('working');
  box.write(PLAN, withBody('Paint it blue.'));
  box.mark('go');
  await box.marked('second');
  expect(box.calls()).toEqual(['implementer 1', 'implementer 1', 'spec-reviewer 1', 'implementer 2']);
  expect(box.brief('implementer 1 2')).toMatch(/text has changed[\s\S]*blue|blue[\s\S]*text has changed/);
  box.write(PLAN, withBody('Paint it green.'));
  box.mark('end');
  expect((await run).stdout).toContain('Task 1: its text changed after it was committed');
  expect((await box.expectExit(0, 'summary')).stdout).toContain('Task 1 was built from an earlier version');
});

test('a file that overflows its parser is a warning for its run', async () => {
  const box = testBox({ plan: sections(1), config, agent: { implementer: WAITS } });
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('working');
  const { pid } = (await box.status()).engine;
  box.write(TASKS_JSON, '{"prs":'.repeat(50_000));
  await box.until('the warning', async () => (await box.log()).includes('The last good tasks.json stays in force'));
  expect((await box.status()).engine.pid).toBe(pid);
});

test('`sync` leaves a live run its environment, and a headless run keeps its own out of tmux', async () => {
  const box = testBox({
    plan: planOf(2),
    config,
    files: { 'docs/plans/other.md': planOf(1) },
    agent: { 'implementer 1': WAITS, 'implementer 2': 'echo "$SHELL_OF" > "$BOX/seen"; work; complete' },
  });
  await box.kliqueWith({ env: { SHELL_OF: 'the-headless-run' } }, 'run', PLAN, '--yes', '--headless', '--detach');
  await box.marked('working');
  const sync = box.kliqueWith({ env: { SHELL_OF: 'the-sync' } }, 'sync', PLAN);
  await box.until('the sync', () => box.runs()[0].errand);
  await box.question('docs/plans/other.md');
  const held = box.tmux('show-options', '-s');
  expect(held).toContain(box.runs()[1].id);
  expect(held).not.toContain(box.runs()[0].id);
  box.mark('go');
  await sync;
  await box.until('the end', () => box.runs()[0].mode === 'finished');
  expect(box.read('../seen')).toBe('the-headless-run\n');
});

test('a reworded tick, a retitled task without its check and a new prompt are asked about, and a removal is a concern', async () => {
  const list = (second, third) => plan(task(1), `### Task 2: ${second}`, third);
  const box = testBox({
    plan: list('Printer\n\n- [ ] print', `${task(3)}\n\n${task(4)}`),
    config,
    agent: { 'implementer 1': 'cp -r "$BOX/edited/." "$BOX/repo"; work; complete' },
  });
  box.write(
    `../edited/${PLAN}`,
    list('Covered\n\n- [x] by task 1', task(3, { title: 'Other', check: null, files: [] })),
  );
  box.write('../edited/.klique/prompts/implementer.md', 'THEIR WORDS {{task}} {{report}}');
  const { text } = await box.question('--yes');
  for (const words of [
    'Covered is marked as done',
    'no longer be checked by: test -f task-3.txt',
    'brief for: implementer',
  ])
    expect(text).toContain(words);
  await box.answer('no');
  await box.expectExit(0, 'run');
  expect(box.brief('implementer 2 1')).not.toContain('THEIR WORDS');
  expect(await box.log('3')).toContain('✓ test -f task-3.txt');
  expect((await box.expectExit(0, 'summary')).stdout).toContain('Task 4 was removed from the plan while an agent');
});

test("an edit of the plan's opening reaches the implementer, and a commit on another branch does not", async () => {
  const box = testBox({ config, agent: { 'implementer 1 1': WAITS } });
  box.git('branch', 'behind');
  box.git('switch', '-qc', 'ahead');
  box.write(PLAN, planOf(2));
  box.commitAll('More');
  box.git('switch', '-q', 'main');
  const run = box.klique('run', '--yes');
  await box.marked('working');
  box.write(PLAN, planOf(1).replace('Build the parts.', 'Build the parts with tabs.'));
  await box.until('the note', () => run.output().includes('its text changed'));
  box.git('switch', '-qf', 'behind');
  await box.until('the switch', () => run.output().includes('has switched branch'));
  box.git('merge', '-q', 'ahead');
  box.mark('go');
  expect((await run).code).toBe(0);
  expect(box.calls()).toEqual(['implementer 1', 'implementer 1']);
  expect(box.brief('implementer 1 2')).toContain('with tabs');
});

test('an item that an agent rewords or deletes in its own copy of a checklist reaches no commit', async () => {
  const box = testBox({
    plan: '# List\n\n## Tasks\n\n- [ ] Make one\n- [ ] Make two\n- [ ] Make three\n',
    config,
    agent: {
      implementer: `sed -i.old -e '/three/d' -e 's/. . Make two/[x] Two, done/' ${PLAN}; rm ${PLAN}.old; work; complete`,
    },
  });
  await box.expectExit(0, 'run', '--yes', '--items', '--task', '1');
  expect(box.git('show', `${BRANCH}:${PLAN}`)).toContain('- [x] Make one\n- [ ] Make two\n- [ ] Make three');
});
