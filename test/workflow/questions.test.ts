import { expect, test } from 'vitest';
import { Driver } from './driver.ts';

const ONE = { title: 'Parser', paths: ['parser.ts'], fingerprint: 'parser' };

test("a question follows its task's new number, keeps its id, and leaves an agent's words alone", () => {
  const run = new Driver([ONE]).begin().see({ kind: 'dialog', what: 'asks to run klique diff 1' });
  const { id } = run.question;
  run.edit([{ title: 'Lexer' }, ONE]);
  expect(run.question.id).toBe(id);
  expect(run.question.text).toMatch(
    /^Task 2: Parser — the implementer asks to run klique diff 1\n\nRun "klique attach 2"/,
  );
});

test('an error question keeps the problem and the cure apart, and shows both', () => {
  const failure = { problem: 'git failed:\nno space', cure: 'Make room.' };
  const run = new Driver([ONE]).answer('yes').result({ kind: 'failed', ...failure });
  expect(run.question.cause).toEqual({ kind: 'step', ...failure });
  expect(run.question.text).toBe('Task 1: Parser — klique cannot go on\n\ngit failed:\nno space\nMake room.');
});

test('the question about a task that drops its reviews names one that the same save adds to the config', () => {
  const run = new Driver([{ title: 'A' }], { reviews: ['quality'] }).begin();
  run.edit([{ title: 'A', reviews: [] }], { reviews: ['spec', 'quality'] });
  expect(run.run.withheld.map(({ text }) => text)).toEqual(['Task 1 would get no spec or quality review.']);
});
