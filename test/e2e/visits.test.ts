import { expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';

const VISITED = 'echo "back $N"; while read -r words; do echo "$words" >> task-1.txt; echo "done $N"; done';
const REVIEWS = ['spec-reviewer 1', 'quality-reviewer 1'];

async function atGate(agent = {}) {
  const box = testBox({ agent: { 'implementer 1 1': 'work; complete', implementer: VISITED, ...agent } });
  await box.question();
  await box.answer('yes');
  return { box, question: await box.question() };
}

async function visit(box, words) {
  const terminal = box.terminal('klique attach');
  await terminal.sees(/back \d/);
  await box.until('the visit to be seen', async () => /held while/.test((await box.tasks())[0].activity));
  if (!words) return terminal;
  terminal.type(words);
  await terminal.sees(/done \d/);
  return terminal;
}

async function leave(terminal) {
  terminal.press('C-q');
  await terminal.sees('[exit 0]');
}

function reviews(box) {
  return box.calls().filter((call) => call.includes('reviewer'));
}

async function expectReviewedThenCommitted(box, words) {
  expect((await box.question()).kind).toBe('task_gate');
  expect(box.commits()).toEqual([]);
  for (const reviewer of REVIEWS) expect(box.brief(`${reviewer} 2`)).toContain(`\n+${words}\n`);
  await box.answer('yes');
  await box.keep();
  expect(box.git('show', `${BRANCH}:task-1.txt`)).toBe(`task 1, attempt 1\n${words}`);
  expect((await box.tasks())[0].overrides).toEqual([]);
}

test('a visit that changes nothing returns to the same question, and one that does is checked and reviewed', async () => {
  const { box, question } = await atGate();
  const terminal = await visit(box);
  expect(box.brief('implementer 1 2')).toContain('the person has come to talk with you');
  await box.expectExit(2, 'answer', question.id, 'yes');
  await leave(terminal);
  expect(await box.question()).toEqual(question);
  expect(reviews(box)).toEqual(REVIEWS);
  expect((await box.tasks())[0]).toMatchObject({ phase: 'quality_review', verify_attempts: 1 });

  await leave(await visit(box, 'say it louder'));
  await expectReviewedThenCommitted(box, 'say it louder');
  expect((await box.tasks())[0].verify_attempts).toBe(2);
  for (const reviewer of REVIEWS) expect(box.brief(`${reviewer} 2`)).toMatch(/Amendments[\s\S]*> say it louder/);
});

test('a visit at a review question keeps the findings from the agent, and they still stand afterwards', async () => {
  const { box, question } = await atGate({ 'quality-reviewer 1 1': 'report needs-changes --issue "too quiet"' });
  expect(question.kind).toBe('review');
  await leave(await visit(box));
  expect(await box.question()).toEqual(question);
  expect(box.brief('implementer 1 2')).not.toContain('too quiet');

  await leave(await visit(box, 'louder'));
  await expectReviewedThenCommitted(box, 'louder');
  expect(box.brief('quality-reviewer 1 2')).toContain('too quiet');
});

test('task advance during a visit sends the change to the reviewers', async () => {
  const { box } = await atGate();
  const terminal = await visit(box, 'slipped in');
  await box.expectExit(0, 'task', 'advance', '1');
  await leave(terminal);
  await expectReviewedThenCommitted(box, 'slipped in');
});

test('a change made in a visit is reviewed after a stop', async () => {
  const { box } = await atGate();
  await visit(box, 'before the stop');
  await box.expectExit(0, 'stop');
  await box.expectExit(0, 'run', '--detach');
  await leave(await visit(box));
  expect(box.brief('implementer 1 3')).toContain('the person has come to talk with you');
  await expectReviewedThenCommitted(box, 'before the stop');
});

test('a visit outlasts a crash of the engine, and its change is reviewed', async () => {
  const { box } = await atGate();
  const terminal = await visit(box, 'before the crash');
  await box.killEngine();
  await leave(terminal);
  await expectReviewedThenCommitted(box, 'before the crash');
  expect(box.calls().filter((call) => call === 'implementer 1')).toHaveLength(2);
  expect(box.brief('spec-reviewer 1 2')).toMatch(/Amendments[\s\S]*> before the crash/);
});
