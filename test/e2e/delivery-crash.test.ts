import { describe, expect, test } from 'vitest';
import { PLAN, testBox } from '../support/box.ts';
import {
  branchOf,
  moveToFreshClone,
  sections,
  statuses,
  subjects,
  TASKS_JSON,
  withForge,
} from '../support/deliveries.ts';
import { task } from '../support/plans.ts';

function withCommand(options, command) {
  const box = testBox({ ...options, config: { reviews: [], pr_command: 'open-pr' } });
  box.program('open-pr', `echo "$KLIQUE_PR_TITLE" >> "$BOX/opened"; ${command}; echo https://forge.example/pull/1`);
  box.git('init', '-q', '--bare', '../remote.git');
  box.git('--git-dir', '../remote.git', 'symbolic-ref', 'HEAD', 'refs/heads/main');
  box.git('remote', 'add', 'origin', `${box.root}/remote.git`);
  box.git('push', '-q', 'origin', 'main');
  return box;
}

describe('an engine that is killed', () => {
  test('in the push, before the pull request and after it repeats and loses nothing', async () => {
    const { box, forge } = await withForge({ plan: sections(1, 1) });
    box.hook('pre-push', 'echo push >> "$BOX/pushes"; mark pushing; await killed');
    const deaths = ['before', 'after'];
    forge.intercept = async (request, proceed) => {
      const when = request.method === 'POST' && deaths.shift();
      if (!when) return proceed();
      const answer = when === 'after' ? proceed() : [500, 'lost'];
      expect(statuses(box)).toEqual(['in_progress', 'pending']);
      await box.killEngine();
      return answer;
    };
    const running = box.expectExit(0, 'run', '--yes');
    await box.marked('pushing');
    await box.killEngine();
    box.mark('killed');
    await running;

    expect(deaths).toEqual([]);
    expect(box.read('../pushes')).toBe('push\npush\n');
    expect(forge.pulls.map(({ title }) => title)).toEqual(['Title 1', 'Title 2']);
    expect(statuses(box)).toEqual(['completed', 'completed']);
    expect(box.calls()).toEqual(['implementer 1', 'implementer 2']);
  });

  test('in pr_command, or before tasks.json is written, does not run the command again', async () => {
    const box = withCommand({ plan: sections(1) }, 'mark opening; await killed');
    const running = box.expectExit(3, 'run', '--yes');
    await box.marked('opening');
    const text = box.read(TASKS_JSON);
    box.write(TASKS_JSON, '{');
    await box.killEngine();
    box.mark('killed');
    expect((await running).stdout).toContain('PR 1 cannot be marked completed');

    await box.killEngine();
    box.write(TASKS_JSON, text);
    await box.answer('retry');
    await box.expectExit(0, 'run');
    expect([box.read('../opened'), ...statuses(box)]).toEqual(['Title 1\n', 'completed']);
    expect((await box.status()).plans[0].deliveries[0].pr_url).toBe('https://forge.example/pull/1');
  });
});

describe('a fresh clone with an empty KLIQUE_HOME', () => {
  const agent = { 'implementer 4 1': 'report blocked' };

  test('resumes a half-finished pushed section at its next task, whatever its branch is called', async () => {
    const { box, forge } = await withForge({ plan: sections(2, 2, 1), agent });
    await box.question('--yes');
    box.git('push', '-q', 'origin', `${branchOf(2)}:refs/heads/my-name`);
    await moveToFreshClone(box);

    expect((await box.question()).text).toMatch(/^Run 2 tasks[\s\S]*my-name exists already on origin/);
    await box.expectExit(0, 'run', '--yes');
    expect(box.calls()).toEqual([1, 2, 3, 4, 4, 5].map((id) => `implementer ${id}`));
    expect(forge.pulls.map(({ head, base }) => subjects(forge, head, base).length)).toEqual([2, 2, 1]);
    expect(forge.pull(2)).toMatchObject({ head: 'my-name', base: branchOf(1) });
    expect(statuses(box)).toEqual(['completed', 'completed', 'completed']);
  });

  test('learns from the forge that a section was squashed, and leaves its commits out of the next', async () => {
    const { box, forge } = await withForge({ plan: sections(2, 2), agent });
    await box.question('--yes');
    box.git('push', '-q', 'origin', branchOf(2));
    forge.merge(1, { deleteBranch: true });
    await moveToFreshClone(box);

    expect((await box.expectExit(0, 'run', '--yes')).stdout).toContain('Task 1, 2 is not run');
    expect(box.calls().slice(4)).toEqual(['implementer 4']);
    expect([forge.pull(2).base, ...subjects(forge, branchOf(2))]).toEqual(['main', 'feat: part 3', 'feat: part 4']);
    expect(statuses(box)).toEqual(['completed', 'completed']);
  });

  test('opens no second pull request for a merge that a failed login hid, and builds a task added after one', async () => {
    const { box, forge } = await withForge({ plan: sections(1, 1) });
    await box.expectExit(0, 'run', '--yes', '--after-pr', 'stop');
    forge.merge(1, { deleteBranch: true });
    await box.expectExit(0, 'run');
    forge.merge(2, { style: 'merge', deleteBranch: true });
    await moveToFreshClone(box);
    box.write(PLAN, sections([task(1)], [task(2), task(3)]));
    forge.token = 'another';
    await box.question('--yes');
    forge.token = box.env.GITEA_TOKEN;
    await box.answer('retry');
    await box.expectExit(0, 'run');
    expect(forge.pulls.slice(2).map(({ head, base }) => [base, ...subjects(forge, head)])).toEqual([
      ['main', 'feat: part 3'],
    ]);
  });

  test('with pr_command opens no second pull request, and asks where it cannot know', async () => {
    const box = withCommand({ plan: sections(1, 2, 1), agent }, 'true');
    await box.question('--yes');
    await moveToFreshClone(box);

    expect((await box.question('--yes')).text).toMatch(/^PR 2[\s\S]*may have a pull request already/);
    box.write(TASKS_JSON, box.read(TASKS_JSON).replace('in_progress', 'completed'));
    await box.expectExit(0, 'run');
    expect(box.read('../opened')).toBe('Title 1\nTitle 2\nTitle 3\n');
  });
});
