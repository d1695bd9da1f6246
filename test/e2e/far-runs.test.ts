import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BRANCH, PLAN } from '../support/box.ts';
import { withFarHost } from '../support/far-host.ts';
import { planOf } from '../support/plans.ts';

test('a plan runs on a host through a cut connection, and its branch comes back', async () => {
  const agent = {
    'implementer 2': 'mark began; await go; echo "$FAR_LOGIN $HOME [$MINE]" > task-2.txt; complete',
  };
  const { box, far } = withFarHost({ plan: null, agent, config: { reviews: [] }, env: { MINE: 'private' } });
  box.write(PLAN, planOf(2));

  const { stdout } = await box.expectExit(3, 'run', '--on', 'spare');
  expect(stdout).toContain('It runs on spare (spare, over ssh), with the logins there.');
  expect(stdout).toContain(`with these uncommitted files: ${PLAN}`);
  expect(box.calls()).toEqual([]);
  await box.answer('spare-q1', 'yes');
  await box.expectExit(3, 'run');
  expect((await box.expectExit(0, 'diff')).stdout).toContain('+task 1, attempt 1');
  await box.answer('auto');
  const following = box.klique('run');
  await box.marked('began');
  await box.until('the follower', () => following.output() !== '');

  far.cut();
  await box.until('word of the outage', () => following.output().includes('spare has not been reached since'));
  const { plans } = await box.status();
  expect(plans).toMatchObject([{ path: `${PLAN}@spare`, mode: 'running' }]);
  expect(plans[0].far.unreachable.problem).toContain('Network is unreachable');
  expect(await box.log('1')).toContain('Task 1: committed as');
  box.mark('go');
  far.mend();
  expect(await following).toMatchObject({ code: 3, stdout: expect.stringContaining('spare answers again.') });
  await box.answer('keep');
  await box.until('the end', async () => (await box.status()).plans[0].mode === 'finished');

  expect(box.commits()).toEqual(['feat: part 1', 'feat: part 2']);
  expect(box.git('show', `${BRANCH}:task-2.txt`)).toBe(`theirs ${box.root}/far []`);
  expect(box.git('log', '-1', '--format=%an <%ae>', BRANCH)).toBe('Test User <test@example.com>');
  expect(box.calls()).toEqual(['implementer 1', 'implementer 2']);

  const folder = far.folder();
  await box.expectExit(0, 'clean', '--yes');
  expect(existsSync(folder)).toBe(false);
  expect(box.commits()).toHaveLength(2);
});
