import { expect, test } from 'vitest';
import { branchOf, pushAsOther, sections, subjects, withForge } from '../support/deliveries.ts';

const fixes = (box) => box.calls().filter((call) => call.startsWith('implementer F'));
const replies = (forge, number) => forge.commentsOn(number).filter(({ body }) => body.includes('Posted by klique'));

test('a stack is seen through red CI, comments, a rate limit, a killed engine, a squash and a conflict', async () => {
  const { box, forge } = await withForge({
    plan: sections(1, 1),
    config: { watch_seconds: 0.05 },
    agent: { 'implementer 2 2': 'echo both > task-2.txt; complete' },
  });
  const running = box.klique('run', '--yes', '--watch');
  const isIdle = () => box.runs()[0].deliveries.every(({ errand, tip, pushed }) => !errand && tip === pushed);
  await box.until('two pull requests', () => forge.pulls.length === 2);

  forge.status(1, { text: 'The lint step failed.' });
  await box.until('the fix for CI', () => subjects(forge, branchOf(2)).length === 3 && isIdle());
  expect(box.brief('implementer F1 1')).toContain('The lint step failed.');

  forge.rateLimit(2, { seconds: 0 });
  forge.thread(2, { author: 'writer', path: 'task-2.txt', line: 1, body: 'Say more here.' });
  await box.until('the second fix to begin', () => fixes(box).length === 2);
  await box.killEngine();
  await box.until('the reply', () => replies(forge, 2).length > 0);
  expect(replies(forge, 2)[0].body).toContain(forge.tipOf('team/app', branchOf(2)));

  forge.merge(1, { deleteBranch: true });
  await box.until('the restack', () => subjects(forge, branchOf(2)).length === 2 && isIdle());
  pushAsOther(box, 'main', 'task-2.txt', 'theirs\n');
  await box.until('the conflict to be mended', () => !forge.hasConflict(forge.pull(2)) && isIdle());
  forge.merge(2);

  const { code, stdout } = await running;
  expect([code, stdout]).toEqual([0, expect.stringMatching(/never merges[\s\S]*Every pull request is merged/)]);
  expect([forge.pulls.length, fixes(box).length, replies(forge, 2).length]).toEqual([2, 2, 1]);
  expect(forge.git('show', 'main:task-2.txt')).toBe('both');
  // The second branch was first built without this fix, and its replay must not undo it.
  expect(forge.git('ls-tree', '--name-only', 'main')).toContain('task-F1.txt');
});

test("klique watch asks first, and gives no agent a stranger's text before a yes", async () => {
  const { box, forge } = await withForge({
    plan: sections(1, 1),
    config: { watch_seconds: 0.05, after_pr: 'stop' },
    agent: { 'implementer F1': `say '{"status":"complete","summary":"It is right as it is, @stranger."}'` },
  });
  await box.question();
  await box.answer('yes');
  await box.answer('yes');
  await box.expectExit(0, 'run');
  forge.comment(1, { author: 'stranger', body: 'Rename the file.' });
  expect((await box.expectExit(3, 'watch')).stdout).toContain('klique never merges a pull request.');
  await box.answer('yes');
  expect((await box.expectExit(3, 'watch')).stdout).toMatch(/without write access[\s\S]*Rename the file/);
  expect(box.calls()).toEqual(['implementer 1']);

  await box.answer('yes');
  await box.until('the reply', () => replies(forge, 1).length > 0);
  expect(replies(forge, 1)[0].body).toMatch(/changed nothing[\s\S]*It is right as it is, @\u200b/);
  forge.close(1);
  await box.until('the watch to end', () => box.runs()[0].mode === 'finished');
  expect([box.calls(), subjects(forge, branchOf(1))]).toEqual([['implementer 1', 'implementer F1'], ['feat: part 1']]);
});
