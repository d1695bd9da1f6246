import { expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { plan, task } from '../support/plans.ts';

const needing = (id, needs, more = {}) => task(id, { body: `**Depends on:** ${needs}`, ...more });
const historyOf = (box) => box.git('log', '--format=%s %T', `main..${BRANCH}`);
const callsOf = (box, role) => box.calls().filter((call) => call.startsWith(role));
const activityOf = async (box, index) => (await box.plan())?.tasks[index].activity ?? '';
const COUNTED = { files: { 'test.sh': 'git add -A; git write-tree >> "$BOX/checked"\n' }, verify: ['sh test.sh'] };

test('wrong guesses cost no question and no fix round, keep the work, and end in the commits of a run in order', async () => {
  const text = plan(
    needing(1, 'none'),
    needing(2, 'none'),
    needing(3, 'none', { files: ['task-3.txt', 'draft.txt'] }),
    needing(4, 'none', { check: 'test -f task-1.txt' }),
  );
  const agent = {
    implementer: 'echo "$KLIQUE_TASK" > "task-$KLIQUE_TASK.txt"; complete',
    'implementer 1': 'await go; echo 1 > task-1.txt; complete',
    'implementer 2': 'await go; echo 2 > task-2.txt; complete',
    'implementer 3': `[ "$N" = 1 ] && echo draft > draft.txt
      if cat task-1.txt task-2.txt > task-3.txt; then complete; else report blocked --needs 1 --needs "Task 2"; fi`,
  };
  const [fast, inOrder] = [0, 1].map(() => testBox({ plan: text, agent, config: { reviews: [], max_fix_rounds: 0 } }));
  inOrder.mark('go');
  const runs = [fast.expectExit(0, 'run', '--yes', '--fast'), inOrder.expectExit(0, 'run', '--yes')];
  await fast.until('task 3 to wait', async () => (await activityOf(fast, 2)).startsWith('waits for tasks 1, 2'));
  await fast.until('task 4 to wait', async () => (await activityOf(fast, 3)).includes('whether its checks pass'));
  fast.mark('go');
  await Promise.all(runs);
  expect(historyOf(fast)).toBe(historyOf(inOrder));
  expect(fast.filesOf(`${BRANCH}^`)).toEqual(['draft.txt', 'task-3.txt']);
  expect(fast.calls().sort()).toEqual(['1', '2', '3', '3', '4'].map((id) => `implementer ${id}`));
  expect(fast.brief('implementer 3 1')).toMatch(/not in this worktree yet:\n- Task 1: Part 1\n- Task 2: Part 2\n/);
  const copies = ['1', '2'].map((id) => /The whole plan: (.*)/.exec(fast.brief(`implementer ${id} 1`))[1]);
  expect(copies[0]).not.toBe(copies[1]);
  expect(fast.brief('implementer 3 2')).not.toContain('not in this worktree yet');
  expect(fast.git('for-each-ref', 'refs/heads/klique/task-*', 'refs/klique/trees/*/t*')).toBe('');
});

test('a task starts on two that are in review, and no tree is checked twice', async () => {
  const box = testBox({
    plan: plan(
      needing(1, 'none', { check: null }),
      needing(2, 'none', { check: null }),
      needing(3, 'Task 1, Task 2', { check: null }),
      task(4, { files: [], check: null }),
    ),
    files: COUNTED.files,
    config: { reviews: ['spec'], verify: COUNTED.verify, clean_check: false, alerts: { tests_weakened: 'off' } },
    agent: {
      'spec-reviewer': 'await third; approve',
      'implementer 3': 'cat task-1.txt task-2.txt > task-3.txt && mark third; complete',
      'implementer 4': 'complete',
      'spec-reviewer 4 1': 'report needs-changes --issue "Look again."',
    },
  });
  await box.expectExit(0, 'run', '--yes', '--fast');
  const checked = box.read('../checked').trim().split('\n');
  expect(checked).toEqual([...new Set(checked)]);
  expect(checked).toEqual(expect.arrayContaining(box.git('log', '--format=%T', BRANCH).split('\n')));
  expect([box.commits().length, callsOf(box, 'implementer 4').length]).toEqual([4, 2]);
});

test('work that conflicts with an earlier task is not built on until it is mended', async () => {
  const box = testBox({
    plan: plan(needing(1, 'none'), needing(2, 'none'), needing(3, 'Task 1, Task 2')),
    config: { reviews: ['spec'] },
    agent: {
      'implementer 1': 'await two; work; echo one > README.md; complete',
      'implementer 2 1': 'mark two; work; echo two > README.md; complete',
      'implementer 2 2': 'echo both > README.md; complete',
      'implementer 3': 'cp README.md task-3.txt; complete',
      'spec-reviewer': 'await go; approve',
    },
  });
  const running = box.expectExit(0, 'run', '--yes', '--fast');
  await box.until('the conflict', () => box.runs()[0]?.tasks[1].work?.offer?.clashes);
  box.mark('go');
  await running;
  expect([box.git('show', `${BRANCH}:task-3.txt`), callsOf(box, 'implementer 3').length]).toEqual(['both', 1]);
});

test.each([[[]], [['--headless']]])(
  'both reviewers read at once, outlive the engine, and share a fix round %j',
  async (flags) => {
    const box = testBox({
      agent: {
        'spec-reviewer 1 1': 'await quality; report needs-changes --issue "The limit is missing."',
        'quality-reviewer 1 1': 'mark quality; await go; report needs-changes --issue "The name is unclear."',
      },
    });
    const running = box.expectExit(0, 'run', '--yes', '--fast', ...flags);
    await box.marked('quality');
    await box.killEngine();
    box.mark('go');
    await running;
    expect(box.brief('implementer 1 2')).toMatch(/The limit is missing[\s\S]*The name is unclear/);
    expect([box.calls().length, box.tmux('list-sessions', '-F', '#S')]).toEqual([6, expect.not.stringContaining('t1')]);
  },
);

test.each([
  ['changes a file', 'echo more >> task-1.txt; approve', 2],
  ['gives no report', 'exit 1', 1],
])('a second reviewer that %s has its review in turn', async (_, first, specReviews) => {
  const box = testBox({ agent: { 'quality-reviewer 1 1': first } });
  await box.expectExit(0, 'run', '--yes', '--fast');
  expect([callsOf(box, 'spec').length, callsOf(box, 'quality').length]).toEqual([specReviews, 2]);
  expect(box.git('show', `${BRANCH}:task-1.txt`)).toBe('task 1, attempt 1');
});
