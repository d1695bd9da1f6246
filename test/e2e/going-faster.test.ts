import { describe, expect, test } from 'vitest';
import { BRANCH, PLAN, testBox } from '../support/box.ts';
import { branchOf, sections, subjects, withForge } from '../support/deliveries.ts';
import { plan, planOf, task } from '../support/plans.ts';

const parts = (count) => Array.from({ length: count }, (_, index) => `feat: part ${index + 1}`);
const wave = (...tasks) => plan('## Wave 1: Parts', ...tasks);
const callsOf = (box, role) => box.calls().flatMap((call) => (call.startsWith(`${role} `) ? call.split(' ')[1] : []));
const fileAt = (box, path, commit = BRANCH) => box.git('show', `${commit}:${path}`);
const leftovers = (box) => box.git('branch', '--list', 'klique/task-*');

test('every mode gives the trees and the commits of a sequential run', async () => {
  const text = plan('## Wave 1: A', task(1), task(2), task(3), '## Wave 2: B', task(4), '## Phase 3: C', task(5));
  const agent = {
    // Those after the first wave read what it made.
    implementer:
      'echo "$KLIQUE_TASK" > "task-$KLIQUE_TASK.txt"; [ "$KLIQUE_TASK" -lt 4 ] || cat task-[123].txt >> "task-$KLIQUE_TASK.txt"; complete',
  };
  const modes = [
    [],
    ['--parallel', '3'],
    ['--look-ahead', '2'],
    ['--parallel', '2', '--look-ahead', '1', '--gate', 'deferred'],
  ];
  const histories = await Promise.all(
    modes.map(async (flags) => {
      const box = testBox({ plan: text, agent, config: { reviews: ['spec'] } });
      await box.expectExit(flags.includes('deferred') ? 3 : 0, 'run', '--yes', ...flags);
      expect([box.calls().length, leftovers(box)]).toEqual([10, '']);
      return box.git('log', '--format=%s %T', `main..${BRANCH}`);
    }),
  );
  expect(histories[0].split('\n')).toHaveLength(5);
  expect(histories).toEqual(modes.map(() => histories[0]));
});

describe('--parallel', () => {
  test('runs a wave side by side in slots that are set up once, never two on one file, and commits in order', async () => {
    const box = testBox({
      plan: wave(task(1), task(2), task(3, { files: ['task-3.txt', 'task-1.txt'] }), task(4)),
      config: { reviews: [], setup: ['echo $KLIQUE_SLOT >> "$BOX/set-up"'] },
      agent: {
        'implementer 1': 'await go; work; complete',
        'implementer 3': 'test -f task-1.txt && work; complete',
      },
    });
    const running = box.expectExit(0, 'run', '--yes', '--parallel', '2');
    await box.until('task 2 to be ready', async () => (await box.status()).plans[0]?.tasks[1].queued);
    expect((await box.expectExit(0, 'status')).stdout).toMatch(/slot 1[\s\S]* {2}ready, waits for task 1, slot 2/);
    expect((await box.expectExit(2, 'diff')).stderr).toContain('Several tasks are under way: 1, 2.');
    expect(box.commits()).toEqual([]);
    box.mark('go');
    await running;
    expect(box.commits()).toEqual(parts(4));
    // The 0 is the fresh worktree at the end.
    expect(box.read('../set-up').trim().split('\n').sort()).toEqual(['0', '1', '2']);
    expect(box.calls()).toHaveLength(4);
  });

  test.each([
    ['a recent git', ''],
    ['a git without merge-tree', `case "$*" in *merge-tree*) exit 129;; esac`],
  ])('gives a conflict to the implementer, and reviews the result again, with %s', async (_, refusal) => {
    const box = testBox({
      plan: wave(task(1), task(2)),
      files: { 'shared.txt': 'start\n' },
      config: { reviews: ['spec'] },
      agent: {
        implementer: 'work; echo "by $KLIQUE_TASK" > shared.txt; complete',
        'implementer 2 2': 'cp shared.txt "$BOX/seen"; complete',
        'implementer 2 3': 'echo "by 1 and 2" > shared.txt; complete',
      },
    });
    box.write('../bin/git', `#!/bin/sh\n${refusal}\nPATH=\${PATH#*:} exec git "$@"\n`);
    await box.expectExit(0, 'run', '--yes', '--parallel', '2');
    expect(box.read('../seen')).toMatch(/^<{7}.*\nby 1\n={7}\nby 2\n>{7}/);
    expect(box.brief('implementer 2 2')).toContain('conflicts in shared.txt');
    expect(box.brief('implementer 2 3')).toContain('shared.txt still has conflict markers');
    expect([box.commits(), fileAt(box, 'shared.txt')]).toEqual([parts(2), 'by 1 and 2']);
    expect(callsOf(box, 'spec-reviewer').sort()).toEqual(['1', '2', '2']);
  });

  test('catches two tasks that pass alone and fail together, and goes on past one that waits for an answer', async () => {
    const box = testBox({
      plan: wave(task(1), task(2), task(3)),
      config: { reviews: [], verify: ['[ ! -e task-1.txt ] || [ ! -e task-2.txt ] || [ -e glue ]'] },
      agent: { 'implementer 1 1': 'report blocked', 'implementer 2 2': 'touch glue; complete' },
    });
    expect(await box.question('--yes', '--parallel', '2')).toMatchObject({ kind: 'blocked', task: '1' });
    expect((await box.tasks()).map(({ queued }) => queued)).toEqual([false, true, true]);
    await box.answer('retry');
    await box.expectExit(0, 'run');
    expect([box.commits(), box.filesOf(`${BRANCH}~1`)]).toEqual([parts(3), ['glue', 'task-2.txt']]);
    expect((await box.tasks()).map(({ replays }) => replays)).toEqual([0, 1, 1]);
    const { tasks } = JSON.parse((await box.expectExit(0, 'summary', '--json')).stdout);
    expect(tasks[2].spans.map(({ kind }) => kind).join(' ')).toMatch(/implement checks.* turn replay/);
  });

  test('runs sections that do not block each other side by side', async () => {
    const prs = [1, 2].map((id) => ({ id, status: 'pending', blockedBy: [] }));
    const { box, forge } = await withForge({
      plan: sections(1, 1, 1),
      files: { 'docs/plans/sample.tasks.json': JSON.stringify({ prs }) },
      agent: { 'implementer 1': 'await third; work; complete', 'implementer 3': 'mark third; work; complete' },
    });
    await box.expectExit(0, 'run', '--yes', '--parallel', '2');
    const bases = Object.fromEntries(forge.pulls.map(({ title, base }) => [title, base]));
    expect(bases).toEqual({ 'Title 1': 'main', 'Title 2': 'main', 'Title 3': branchOf(2) });
  });

  test('survives SIGKILL of the engine in a replay, and as its outcome is put in the worktree', async () => {
    const box = testBox({ plan: wave(task(1), task(2)), config: { reviews: ['spec'] } });
    const stall = (pattern, name) =>
      `*${pattern}*) [ -e "$BOX/marks/${name}" ] || { mark ${name}; await past-${name}; };;`;
    const cases = stall('merge-tree', 'replay') + stall('slot-2\\ checkout-index', 'files');
    box.program('git', `case "$*" in ${cases} esac\nPATH=\${PATH#*:} exec git "$@"`);
    box.hook('pre-commit', '[ -e task-2.txt ] || rm -f "$BOX/marks/files"');
    box.mark('files');
    const running = box.expectExit(0, 'run', '--yes', '--parallel', '2');
    await box.marked('replay');
    for (const name of ['replay', 'files']) {
      await box.marked(name);
      await box.killEngine();
      box.mark(`past-${name}`);
    }
    await running;
    expect([box.commits(), box.filesOf(BRANCH), box.calls().length]).toEqual([parts(2), ['task-2.txt'], 4]);
  });
});

describe('--look-ahead', () => {
  const agent = {
    'spec-reviewer 1 1': `await third; report needs-changes --issue 'Once more'`,
    'implementer 3': 'cat task-1.txt task-2.txt > "$BOX/seen" && work; mark third; complete',
    'implementer 4': 'cp task-1.txt "$BOX/seen-later"; work; complete',
  };

  test('replays the two that ran ahead of a rejected task, and keeps their reviews', async () => {
    const box = testBox({ plan: planOf(4), agent, config: { reviews: ['spec'] } });
    await box.expectExit(0, 'run', '--yes', '--look-ahead', '2');
    expect(box.read('../seen')).toBe('task 1, attempt 1\ntask 2, attempt 1\n');
    expect(box.read('../seen-later')).toBe('task 1, attempt 1\ntask 1, attempt 2\n');
    expect(box.commits()).toEqual(parts(4));
    expect([3, 2, 1].map((back) => box.filesOf(`${BRANCH}~${back}`))).toEqual(
      [1, 2, 3].map((id) => [`task-${id}.txt`]),
    );
    expect(callsOf(box, 'implementer').sort()).toEqual(['1', '1', '2', '3', '4']);
    expect(callsOf(box, 'spec-reviewer').sort()).toEqual(['1', '1', '2', '3', '4']);
    expect((await box.expectExit(0, 'summary')).stdout).toMatch(/Part 3 .*replays?, beside tasks? 1/);
    expect(await box.log('3')).toContain('replayed on a newer base, with the same lines');
  });

  test("leaves a skipped task's work out of those that ran ahead of it", async () => {
    const script = { ...agent, 'implementer 1 2': 'report blocked' };
    const box = testBox({ plan: planOf(3), agent: script, config: { reviews: ['spec'] } });
    expect((await box.question('--yes', '--look-ahead', '2')).text).toContain('Part 1 — blocked');
    await box.answer('skip');
    await box.expectExit(1, 'run');
    expect(box.git('diff', '--name-only', 'main', BRANCH)).toBe('task-2.txt\ntask-3.txt');
  });
});

describe('--gate deferred', () => {
  test('builds all night and pushes nothing; a comment on task 2 of 6 amends it and replays the rest', async () => {
    const { box, forge } = await withForge({ plan: sections(4, 2), config: { reviews: ['spec'] } });
    await box.expectExit(3, 'run', '--yes', '--gate', 'deferred');
    const { questions } = await box.status();
    expect(questions.map(({ kind, task }) => `${kind} ${task}`)).toEqual(
      [1, 2, 3, 4, 5, 6].map((id) => `task_gate ${id}`),
    );
    expect(box.commits(branchOf(2))).toEqual(parts(6));
    const first = box.git('rev-parse', `${branchOf(1)}~3`);

    await box.answer(questions[0].id, 'yes');
    await box.answer(questions[3].id, 'yes');
    await box.answer(questions[1].id, 'comment', '--text', 'Say it twice');
    await box.expectExit(3, 'run');
    expect(box.calls().slice(12)).toEqual(['implementer 2', 'spec-reviewer 2']);
    expect(box.brief('implementer 2 2')).toContain('Say it twice');
    expect((await box.tasks()).map(({ verify_attempts: checked }) => checked)).toEqual([1, 2, 2, 2, 2, 2]);
    const again = (await box.status()).questions;
    expect(again.map(({ task }) => task)).toEqual(['2', '3', '5', '6']);
    expect(again[1].id).toBe(questions[2].id);

    await box.answer(again[0].id, 'yes');
    expect(forge.git('branch', '--format=%(refname:short)')).toBe('main');
    await box.answer(again[1].id, 'yes');
    await box.expectExit(3, 'run');
    expect(forge.pulls).toHaveLength(1);
    await box.answer(again[2].id, 'auto');
    await box.expectExit(0, 'run');
    expect([subjects(forge, branchOf(2)), subjects(forge, branchOf(2), branchOf(1)).length]).toEqual([parts(6), 2]);
    expect(fileAt(box, 'task-2.txt', `${branchOf(1)}~2`)).toBe('task 2, attempt 1\ntask 2, attempt 2');
    expect(box.git('rev-parse', `${branchOf(1)}~3`)).toBe(first);
    const summary = JSON.parse((await box.expectExit(0, 'summary', '--json')).stdout);
    expect(summary.tasks.map(({ time_ms: time }) => time.person)).toEqual([0, 0, 0, 0, 0, 0]);
    expect(summary.totals.time_ms.person).toBeGreaterThan(0);
  });

  test('a comment on one of two checklist items that ran side by side gives no conflict over their ticks', async () => {
    const items = (tick) => `# Tasks: Parts\n\n## Phase 1: Setup\n\n- [${tick}] T001 [P] One\n- [${tick}] T002 [P] Two`;
    const box = testBox({
      plan: `${items(' ')}\n`,
      config: { reviews: [], final_review: true },
      // The later item is the first to be ready.
      agent: { 'implementer T001 1': 'await go; work; complete' },
    });
    const asked = box.question('--yes', '--items', '--parallel', '2', '--gate', 'deferred');
    await box.until('T002 to be ready', async () => (await box.status()).plans[0]?.tasks[1].queued);
    box.mark('go');
    await box.answer((await asked).id, 'comment', '--text', 'Say it twice');
    await box.answer((await box.question()).id, 'auto');
    await box.expectExit(0, 'run');
    expect(callsOf(box, 'implementer').sort()).toEqual(['T001', 'T001', 'T002']);
    expect(fileAt(box, PLAN)).toBe(items('x'));
    const { tasks } = JSON.parse((await box.expectExit(0, 'summary', '--json')).stdout);
    expect(tasks.map(({ address }) => address)).toEqual(['T001', 'T002', 'final']);
  });

  test("a comment under a commit of the person's own becomes a task on top", async () => {
    const box = testBox({ config: { reviews: [] } });
    await box.question('--yes', '--gate', 'deferred');
    box.git('-C', await box.worktree(), 'commit', '-q', '--allow-empty', '-m', 'Mine');
    await box.answer('comment', '--text', 'Say it twice');
    expect(await box.question()).toMatchObject({ kind: 'task_gate', task: 'F1' });
    expect(box.commits().slice(0, 2)).toEqual(['feat: part 1', 'Mine']);
    expect(box.brief('implementer F1 1')).toContain('Say it twice');
  });
});
