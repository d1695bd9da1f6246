import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { backlogPlan, planPath, trackingFile } from '../support/tracker-plans.ts';
import { linkBacklog } from './support/backlog.ts';

test('a plan runs through the real backlog, in its order, with its progress in each commit', async () => {
  const ids = ['task-1', 'task-2', 'task-3', 'task-4'];
  const box = testBox({
    plan: null,
    files: { [planPath()]: backlogPlan([ids.map((id) => ({ id }))])[planPath()] },
    config: { reviews: ['spec'] },
    agent: { implementer: 'backlog task "$KLIQUE_TASK" --plain | grep Status: >> "$BOX/seen"; work; complete' },
  });
  box.env.PATH = `${linkBacklog(join(box.root, 'backlog-bin'))}:${box.env.PATH}`;
  const backlog = (cwd, ...args) =>
    execFileSync('backlog', args, { cwd, env: box.env, encoding: 'utf8', stdio: 'pipe' });
  backlog(box.repo, 'init', 'Sample', '--defaults', '--integration-mode', 'none');
  for (const args of [
    ['Low', '--priority', 'low', '--ac', 'It exists'],
    ['High but waiting', '--priority', 'high', '--dep', '1'],
    ['Medium', '--priority', 'medium'],
    ['Closed by hand', '-s', 'Done'],
  ]) {
    backlog(box.repo, 'task', 'create', ...args, '-l', 'phase-1');
  }
  backlog(box.repo, 'config', 'set', 'autoCommit', 'true');
  box.commitAll('Add the tasks');

  await box.expectExit(0, 'run', '--yes');
  expect(box.commits('klique/auth').map((subject) => subject.split(' — ')[1])).toEqual([
    'Medium',
    'Low',
    'High but waiting',
  ]);
  expect(box.read('../seen').match(/In Progress/g)).toHaveLength(3);
  expect(box.filesOf('klique/auth~1')).toEqual(['backlog/tasks/task-1 - Low.md', trackingFile(), 'task-task-1.txt']);
  const worktree = await box.worktree();
  const statusesIn = (cwd) => JSON.parse(backlog(cwd, 'task', 'list', '--json')).tasks.map(({ status }) => status);
  expect(statusesIn(worktree)).toEqual(['Done', 'Done', 'Done', 'Done']);
  expect(backlog(worktree, 'task', '1', '--plain')).toContain('[x] #1 It exists');
  expect(box.git('status', '--porcelain')).toBe('');
});
