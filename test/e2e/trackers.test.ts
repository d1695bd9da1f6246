import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { BRANCH, PLAN, testBox } from '../support/box.ts';
import { planOf } from '../support/plans.ts';
import { localMarkdownPlan, localTaskPath, planPath, trackingFile, writeFiles } from '../support/tracker-plans.ts';

const AUTH = 'klique/auth';
const config = { reviews: [] };
const frontMatterAt = (box, commit, path) => parse(box.git('show', `${commit}:${path}`).split('---')[1]);

describe('a local-markdown plan', () => {
  test('gets one commit a task with its code, its progress and the tracking file', async () => {
    const box = testBox({ plan: null, files: localMarkdownPlan([[{}, { status: 'completed' }, {}], [{}]]), config });
    await box.question();
    await box.answer('yes');
    expect(await box.question()).toMatchObject({ kind: 'task_gate', task: 'auth-1-1' });
    await box.answer('yes');
    await box.question();
    await box.answer('auto');
    await box.keep();

    const ids = ['auth-1-1', 'auth-1-3', 'auth-2-1'];
    expect(box.commits(AUTH)).toEqual(ids.map((id) => `impl(auth): T${id} — Part ${id}`));
    const commits = [`${AUTH}~2`, `${AUTH}~1`, AUTH];
    expect(commits.map((commit) => box.filesOf(commit))).toEqual(
      ids.map((id) => [trackingFile(), planPath(), localTaskPath(id), `task-${id}.txt`]),
    );
    const [first, second, last] = commits.map((commit) => frontMatterAt(box, commit, trackingFile()));
    const today = expect.stringMatching(/^\d{4}-\d\d-\d\d$/);
    expect(first).toEqual({
      topic: 'auth',
      plan: '../planning/auth.md',
      format: 'local-markdown',
      status: 'in-progress',
      task_gate_mode: 'gated',
      current_phase: 1,
      current_task: 'auth-1-3',
      completed_phases: [],
      completed_tasks: ['auth-1-1', 'auth-1-2'],
      started: today,
      updated: today,
      completed: null,
    });
    expect(second).toMatchObject({ task_gate_mode: 'auto', current_phase: 2, completed_phases: [1] });
    expect(last).toMatchObject({ status: 'completed', current_task: null, completed: today });
    expect(frontMatterAt(box, AUTH, localTaskPath('auth-2-1')).status).toBe('completed');
    expect(box.git('status', '--porcelain')).toBe('');
    expect(box.brief('implementer auth-1-1 1')).toContain('specification/auth.md');
  });

  test('a tracking file that says gated leaves a configured deferred gate deferred', async () => {
    const box = testBox({
      plan: null,
      files: { ...localMarkdownPlan([[{}]]), [trackingFile()]: '---\ntask_gate_mode: gated\n---\n' },
      config: { ...config, task_gate_mode: 'deferred' },
    });
    await box.question();
    await box.answer('yes');
    expect(await box.question()).toMatchObject({ kind: 'task_gate', deferred: true });
  });

  test("takes the gate's mode from the tracking file, and progress from its tracker but not from an agent", async () => {
    const tracking = '---\ntopic: auth # mine\ntask_gate_mode: auto\nlinters: [a]\n---\n\nMy notes.\n';
    const close = (id) => `perl -pi -e 's/^status: pending/status: completed/' ${localTaskPath(id)}`;
    const box = testBox({
      plan: null,
      files: { ...localMarkdownPlan([[{}, {}, {}, {}]]), [trackingFile()]: tracking },
      config: { ...config, task_gate_mode: 'gated' },
      agent: { 'implementer auth-1-1': `work; ${close('auth-1-2')}; complete` },
    });
    await box.question('--task', 'auth-1-1');
    await box.answer('yes');
    await box.until('the task', async () => (await box.plan()).mode === 'finished');
    expect(await box.log()).toContain('had marked task auth-1-2 as done');

    const closed = box.read(localTaskPath('auth-1-3')).replace('pending', 'completed');
    box.write(`${await box.worktree()}/${localTaskPath('auth-1-3')}`, closed);
    box.git('-C', await box.worktree(), 'commit', '-qam', 'Close on the branch');
    box.write(localTaskPath('auth-1-4'), box.read(localTaskPath('auth-1-4')).replace('pending', 'completed'));
    await box.expectExit(0, 'run', '--yes');
    expect(box.calls()).toEqual(['implementer auth-1-1', 'implementer auth-1-2']);
    const text = box.git('show', `${AUTH}:${trackingFile()}`);
    for (const line of tracking.trim().split('\n')) expect(text).toContain(line);
  });

  test('waits for other plans, asks about a task that needs information, and says when progress cannot be committed', async () => {
    const box = testBox({ plan: null, config });
    const phases = [[{ edgeCases: '[needs-info] which hash?' }]];
    writeFiles(box, localMarkdownPlan(phases, { external: ['shop: Cart → shop-1-1'] }));
    expect((await box.expectExit(2, 'run', '--yes')).stderr).toMatch(/waits for other work[\s\S]*shop/);

    writeFiles(box, localMarkdownPlan(phases, { status: 'planning' }));
    const { stdout } = await box.expectExit(3, 'run', '--yes');
    expect(stdout).toMatch(/is not committed on main[\s\S]*concluded[\s\S]*cannot start yet/);
    await box.answer('retry', '--text', 'Use argon2');
    await box.expectExit(0, 'run');
    expect(box.brief('implementer auth-1-1 1')).toContain('Use argon2');
    expect(box.filesOf(AUTH)).toEqual([trackingFile(), 'task-auth-1-1.txt']);
  });
});

test('tracking_file writes one for any plan, once, though a hook formats it and the engine dies in the commit', async () => {
  const box = testBox({ plan: planOf(1), config: { ...config, tracking_file: true } });
  const path = trackingFile('sample');
  box.hook('pre-commit', `mark hook; await killed; grep -q Formatted ${path} || echo Formatted >> ${path}; git add -A`);
  const running = box.expectExit(0, 'run', '--yes');
  await box.marked('hook');
  await box.killEngine();
  box.mark('killed');
  await running;
  expect([box.commits(), box.filesOf(BRANCH)]).toEqual([['feat: part 1'], [path, 'task-1.txt']]);
  expect(frontMatterAt(box, BRANCH, path)).toMatchObject({ plan: '../../plans/sample.md', completed_tasks: [1] });
  expect(box.git('show', `${BRANCH}:${path}`)).toContain('Formatted');
});

describe('a checklist', () => {
  const LIST = `# Tasks

- [ ] 1. Set up
  - [x] 1.1 Make the folder
  - [ ] 1.2 Add the parser
  - [ ]* 1.3 Add property tests
- [ ] 2. Use it
  - [ ] 2.1 Call the parser
  - [ ] 2.2 Print the result
`;
  const boxesAt = (box, commit, path = PLAN) => box.git('show', `${commit}:${path}`).match(/(?<=\[x\]\*? )[\d.]+/g);

  test("is run a group at a time, and its boxes are ticked in the group's commit, also in completed/", async () => {
    const moved = PLAN.replace('plans/', 'plans/completed/');
    const agent = { 'implementer 2': `work; mkdir docs/plans/completed; mv ${PLAN} ${moved}; complete` };
    const box = testBox({ plan: LIST, config, agent });
    await box.expectExit(0, 'run', '--yes');
    expect(box.calls()).toEqual(['implementer 1', 'implementer 2']);
    expect(boxesAt(box, `${BRANCH}~1`)).toEqual(['1.', '1.1', '1.2']);
    expect(boxesAt(box, BRANCH, moved)).toEqual(['1.', '1.1', '1.2', '2.', '2.1', '2.2']);

    box.git('merge', '-q', BRANCH);
    await box.expectExit(0, 'run', moved);
    expect((await box.status()).plans).toHaveLength(1);
    expect(box.calls()).toHaveLength(2);
  });

  test('is run an item at a time with --items, its optional ones with --optional, whatever an agent ticks', async () => {
    const closeAll = `perl -pi -e 's/\\[ \\]/[x]/' ${PLAN}; mkdir docs/plans/completed; mv ${PLAN} docs/plans/completed`;
    const box = testBox({ plan: LIST, config, agent: { 'implementer 1.2': `work; ${closeAll}; complete` } });
    await box.expectExit(0, 'run', '--yes', '--items', '--optional');
    expect(box.calls()).toEqual(['1.2', '1.3', '2.1', '2.2'].map((id) => `implementer ${id}`));
    expect(boxesAt(box, `${BRANCH}~1`)).toEqual(['1.', '1.1', '1.2', '1.3', '2.1']);
  });
});
