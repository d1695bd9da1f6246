import { describe, expect, test } from 'vitest';
import { BRANCH, PLAN, testBox } from '../support/box.ts';
import { plan, planOf, task } from '../support/plans.ts';

const NEEDS_CHANGES = "report needs-changes --issue 'name the constant' --note 'a comment would help'";

test('each task is implemented, checked, reviewed twice and committed once', async () => {
  const box = testBox({ plan: plan('## Phase 1: Base', task(1), '## Phase 2: More', task(2, { commit: null })) });
  const { stdout } = await box.expectExit(0, 'run', '--yes');

  expect(box.calls()).toEqual(
    [1, 2].flatMap((id) => [`implementer ${id}`, `spec-reviewer ${id}`, `quality-reviewer ${id}`]),
  );
  expect(box.commits()).toEqual(['feat: part 1', 'impl(sample): T2 — Part 2']);
  expect(box.filesOf(BRANCH)).toEqual(['task-2.txt']);
  expect(box.git('log', '-1', '--format=%an%n%(trailers)', BRANCH)).toBe(
    `Test User\nKlique-Task: ${PLAN}: Part 2\nKlique-Tree: ${box.git('rev-parse', `${BRANCH}^{tree}`)}`,
  );
  expect(stdout).toContain('Task 1: Part 1 — approved (Phase 1: Base, Made part 1). Committing.\n');
  expect(stdout).toContain('All tasks complete. 2 tasks implemented.');
  expect(stdout).not.toContain('\x1b');

  const status = await box.status();
  expect(status).toMatchObject({ instances: [], questions: [] });
  expect(status.plans[0]).toMatchObject({
    path: PLAN,
    deliveries: [{ id: '1', branch: BRANCH, base: 'main', pr_url: null }],
  });
  expect(status.plans[0].tasks[1]).toMatchObject({
    id: '2',
    title: 'Part 2',
    phase: 'done',
    blocked: false,
    stale: false,
    verify_attempts: 1,
    commit: box.git('rev-parse', BRANCH),
  });

  await box.expectExit(0, 'run');
  expect(box.calls()).toHaveLength(6);
});

describe('the start question', () => {
  test('shows what would run, and nothing runs or is made before a yes', async () => {
    const box = testBox({
      plan: plan(task(1, { body: '```bash\ngit push origin main\n```' }), task(2, { check: null })),
      config: { setup: ['touch "$BOX/was-set-up"'] },
    });
    const question = await box.question();
    expect(question).toMatchObject({ kind: 'start', task: null, choices: ['yes', 'no'] });
    for (const fact of [
      'Run 2 tasks',
      BRANCH,
      'from main',
      'about 6 agent runs',
      '2 approvals',
      'was-set-up',
      'test -f task-1.txt',
      'git push origin main',
      'No check covers task 2',
    ]) {
      expect(question.text).toContain(fact);
    }
    expect((await box.tasks()).map(({ blocked }) => blocked)).toEqual([false, true]);

    await box.answer('no');
    expect(box.calls()).toEqual([]);
    expect(box.git('branch', '--list', 'klique/*')).toBe('');
    expect(() => box.read('../was-set-up')).toThrow();
    expect((await box.question()).kind).toBe('start');
  });

  test('comes again for a command that appears later, which does not run until then', async () => {
    const box = testBox({
      config: { task_gate_mode: 'auto' },
      agent: { implementer: 'mark working; await go; work; complete' },
    });
    await box.question();
    await box.answer('y');
    await box.marked('working');
    box.write('.klique/config.json', JSON.stringify({ verify: ['touch "$BOX/ran"'] }));
    box.mark('go');

    const question = await box.question();
    expect(question).toMatchObject({ kind: 'start', text: expect.stringContaining('touch "$BOX/ran"') });
    expect(() => box.read('../ran')).toThrow();
    await box.answer('yes');
    await box.keep();
    expect(box.read('../ran')).toBe('');
  });
});

describe('the task gate', () => {
  test('waits before each commit, sends a comment through a fix round, and stops asking after auto', async () => {
    const box = testBox({
      plan: plan('## Phase 1: Base', task(1), task(2), task(3)),
      agent: { 'implementer 1 1': "work; report complete --summary 'Built it' --unverified 'open it in a browser'" },
    });
    await box.question();
    await box.answer('yes');

    const gate = await box.question();
    expect(gate).toMatchObject({ kind: 'task_gate', task: '1', choices: ['yes', 'auto', 'comment'] });
    for (const fact of ['Phase 1: Base', 'Built: Built it', 'Files: task-1.txt', '- [ ] open it in a browser']) {
      expect(gate.text).toContain(fact);
    }
    expect(box.commits()).toEqual([]);

    await box.expectExit(2, 'answer', 'comment');
    await box.expectExit(2, 'answer', 'skip');
    await box.answer(gate.id, 'comment', '--text', 'use tabs');
    expect((await box.question()).kind).toBe('task_gate');
    expect(box.brief('implementer 1 2')).toContain('use tabs');
    expect(box.brief('spec-reviewer 1 2')).toContain('use tabs');
    await box.expectExit(2, 'answer', gate.id, 'yes');

    await box.answer('yes');
    expect(await box.question()).toMatchObject({ kind: 'task_gate', task: '2' });
    await box.answer('auto');
    const stdout = await box.keep();
    expect(box.commits()).toHaveLength(3);
    expect(stdout).toContain('[ ] Task 1: open it in a browser');
  });

  test('--gate wins over --yes, and a resumed run keeps both', async () => {
    const box = testBox({ plan: planOf(2), agent: { 'spec-reviewer 2 1': NEEDS_CHANGES } });
    expect((await box.question('--yes', '--gate', 'gated')).kind).toBe('task_gate');
    await box.answer('yes');
    expect(await box.question()).toMatchObject({ kind: 'task_gate', task: '2' });
    expect(box.calls()).toContain('quality-reviewer 2');
  });

  test('is auto by default in a plan with PR sections, each of which gets a branch on top of the last', async () => {
    const box = testBox({ plan: plan('## PR 1: One', task(1), '→ Open PR: "One"', '## PR 2: Two', task(2)) });
    await box.question();
    await box.answer('yes');
    for (const [kind, choice] of [
      ['branch', 'yes'],
      ['after_pr', 'continue'],
      ['branch', 'yes'],
    ]) {
      expect((await box.question()).kind).toBe(kind);
      await box.answer(choice);
    }
    await box.expectExit(0, 'run');
    expect(box.commits(`${BRANCH}-pr-1`)).toEqual(['feat: part 1']);
    expect(box.commits(`${BRANCH}-pr-2`)).toEqual(['feat: part 1', 'feat: part 2']);
    expect((await box.status()).plans[0].deliveries.map(({ base }) => base)).toEqual(['main', `${BRANCH}-pr-1`]);
    expect(box.brief('implementer 1 1')).not.toContain('Open PR');
  });
});

describe('a review that asks for changes', () => {
  test('is shown with its notes apart, has no cap while gated, and takes yes, modify and skip', async () => {
    const box = testBox({
      config: { task_gate_mode: 'auto', max_fix_rounds: 1 },
      agent: { 'quality-reviewer': NEEDS_CHANGES },
    });
    await box.question();
    await box.answer('yes');

    const review = await box.question();
    expect(review).toMatchObject({ kind: 'review', choices: ['yes', 'modify', 'skip'] });
    expect(review.text).toMatch(/Issues:\n- name the constant\n\nNotes \(non-blocking\):\n- a comment would help/);
    await box.answer('yes');
    expect((await box.question()).kind).toBe('review');
    expect(box.brief('implementer 1 2')).toContain('name the constant');
    expect(box.brief('quality-reviewer 1 2')).toMatch(
      /second review[\s\S]*name the constant[\s\S]*\+task 1, attempt 2/,
    );

    await box.answer('modify', '--text', 'call it LIMIT');
    expect((await box.question()).kind).toBe('review');
    expect(box.brief('implementer 1 3')).toMatch(/name the constant[\s\S]*call it LIMIT/);

    await box.answer('skip');
    await box.keep();
    expect((await box.tasks())[0].overrides).toEqual(['quality reviewer waived']);
    expect(box.git('log', '-1', '--format=%B', BRANCH)).toContain('Klique-Override: quality reviewer waived');
  });

  test('goes back by itself in auto until max_fix_rounds, and accept commits it as overridden', async () => {
    const box = testBox({ config: { max_fix_rounds: 2 }, agent: { 'spec-reviewer': NEEDS_CHANGES } });
    expect(await box.question('--yes')).toMatchObject({ kind: 'fix_limit', choices: ['retry', 'accept', 'stop'] });
    expect(box.calls().filter((call) => call === 'implementer 1')).toHaveLength(3);
    await box.answer('accept');
    await box.expectExit(0, 'run');
    expect(box.commits()).toHaveLength(1);
    expect((await box.expectExit(0, 'status')).stdout).toContain('overridden: accepted with open findings');
  });
});

describe('an implementer that is blocked', () => {
  const blocked = "echo half > half.txt; report blocked --issue 'which database?'";

  test("is retried with the person's direction and the plan as it is now", async () => {
    const box = testBox({ agent: { 'implementer 1 1': blocked } });
    const question = await box.question('--yes');
    expect(question).toMatchObject({ kind: 'blocked', task: '1', choices: ['retry', 'done', 'skip', 'stop'] });
    expect(question.text).toMatch(/Task 1: Part 1 — blocked[\s\S]*which database\?/);

    box.write(PLAN, plan(task(1, { body: 'Keep it in one file.' })));
    await box.answer('retry', '--text', 'use sqlite');
    await box.expectExit(0, 'run');
    expect(box.brief('implementer 1 2')).toMatch(/Keep it in one file[\s\S]*use sqlite/);
  });

  test('can be skipped: its work is saved and taken out, and it is not picked again until reset', async () => {
    const box = testBox({ plan: planOf(2), agent: { 'implementer 1 1': blocked.replace('blocked', 'failed') } });
    expect((await box.question('--yes')).text).toContain('— failed');
    await box.answer('skip');
    expect((await box.expectExit(1, 'run')).stdout).toContain('1 task implemented, 1 skipped: 1.');
    expect(box.filesOf(BRANCH)).toEqual(['task-2.txt']);

    const [saved] = JSON.parse((await box.expectExit(0, 'recover', '--json')).stdout);
    await box.expectExit(0, 'recover', saved.commit.slice(0, 7), '--branch', 'rescued');
    expect(box.git('show', 'rescued:half.txt')).toBe('half');

    await box.expectExit(0, 'task', 'reset', '1');
    await box.expectExit(0, 'run');
    expect(box.commits()).toEqual(['feat: part 2', 'feat: part 1']);
  });

  test('can be called done, which commits the work unchecked and says so', async () => {
    const box = testBox({ agent: { implementer: blocked } });
    await box.question('--yes');
    await box.answer('done');
    expect((await box.expectExit(0, 'run')).stdout).toContain('Overridden by you: 1');
    expect(box.filesOf(BRANCH)).toEqual(['half.txt']);
    expect(box.calls()).toEqual(['implementer 1']);
  });

  test('can stop the run, which klique run takes up on the work that was left', async () => {
    const box = testBox({ agent: { 'implementer 1 1': blocked } });
    await box.question('--yes');
    await box.answer('stop');
    expect(await box.status()).toMatchObject({ plans: [{ mode: 'stopped' }], questions: [] });
    await box.expectExit(0, 'run');
    expect(box.filesOf(BRANCH)).toEqual(['half.txt', 'task-1.txt']);
  });
});

test('with auto_verify off, the checks wait for the person', async () => {
  const box = testBox({ config: { auto_verify: false } });
  expect(await box.question('--yes')).toMatchObject({ kind: 'advance', choices: ['yes'] });
  expect((await box.tasks())[0]).toMatchObject({ phase: 'implementing', verify_attempts: 0 });
  await box.expectExit(0, 'task', 'advance', '1');
  await box.expectExit(0, 'run');
  expect(box.commits()).toHaveLength(1);
});

test.each([
  [{ reviews: [] }, []],
  [{ reviews: ['quality'] }, ['quality-reviewer 1']],
  [{ reviews: ['combined'], verify_prompt: 'Click through the page.' }, ['verifier 1', 'reviewer 1']],
])('the config %j picks the reviewers', async (config, reviewers) => {
  const box = testBox({ config: { ...config, commit_style: 'impl' } });
  await box.expectExit(0, 'run', '--yes');
  expect(box.calls()).toEqual(['implementer 1', ...reviewers]);
  expect(box.commits()).toEqual(['impl(sample): T1 — Part 1']);
  if (config.verify_prompt) expect(box.brief('verifier 1 1')).toContain(config.verify_prompt);
});

test('--task runs one task, and refuses one that is blocked', async () => {
  const box = testBox({ plan: planOf(3) });
  expect((await box.expectExit(2, 'run', '--yes', '--task', '2')).stderr).toContain(
    'Task 2 is blocked by Task 1: Part 1',
  );
  expect((await box.status()).plans).toEqual([]);
  await box.expectExit(0, 'run', '--yes', '--task', '1');
  expect(box.commits()).toEqual(['feat: part 1']);
  await box.expectExit(0, 'run');
  expect(box.commits()).toHaveLength(3);
});

test('--json prints one event a line, questions included', async () => {
  const box = testBox();
  const lines = (await box.expectExit(3, 'run', '--yes', '--gate', 'gated', '--json')).stdout.trimEnd().split('\n');
  const events = lines.map((line) => JSON.parse(line));
  expect(events).toContainEqual(
    expect.objectContaining({ event: 'checks', task: '1', text: 'Task 1: 1 check passed' }),
  );
  expect(events.slice(-2)).toMatchObject([
    { event: 'question', kind: 'task_gate', task: '1' },
    { event: 'end', exit_code: 3 },
  ]);
});
