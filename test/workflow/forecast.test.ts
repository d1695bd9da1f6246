import { expect, test } from 'vitest';
import { question } from '../../src/workflow/state/question.ts';
import { Driver } from './driver.ts';
import type { Draft } from './facts.ts';

const tasks = (length: number, more: (id: number) => Partial<Draft> = () => ({})) =>
  Array.from({ length }, (_, at) => ({ title: `Part ${at + 1}`, ...more(at + 1) }));
const FREE = tasks(4, () => ({ needs: [] }));
const asked = (drafts: Draft[], flags = {}) => new Driver(drafts, {}, flags).question.text;

test('with --fast, the start question gives the pace, the longest chain and the gain', () => {
  const drafts = tasks(4, (id) => ({ needs: id === 4 ? [{ address: '2', kind: 'stated', via: null }] : [] }));
  expect(asked(drafts, { fast: true })).toMatch(
    /Pace +fast: up to 4 implementers.*\nChain +the longest has 2 tasks: 2 → 4\nGain +about 2\.7 times.*\n +an estimate/,
  );
});

test.each([
  ['independent tasks', FREE, {}, 24 / 5],
  ['two implementers', FREE, { parallel: 2 }, 24 / 9],
  ['tasks with nothing to go by', tasks(4), {}, 24 / 17],
  ['two waves', tasks(4, (id) => ({ batch: id < 3 ? 'a' : 'b' })), {}, 24 / 9],
  ['a wave with a file in common', tasks(4, () => ({ batch: 'a', paths: ['a.ts'] })), {}, 24 / 17],
  ['a section that blocks another', tasks(4, (id) => ({ needs: [], section: id < 3 ? '1' : '2' })), {}, 24 / 10],
  ['a task that is done', tasks(4, (id) => ({ marked_done: id === 1 })), {}, 18 / 13],
])('the gain for %s', (_, drafts, flags, gain) => {
  expect(asked(drafts, { fast: true, ...flags })).toContain(`about ${Number(gain.toFixed(1))} times`);
});

test('a long chain is cut short', () => {
  expect(asked(tasks(30), { fast: true })).toMatch(/has 30 tasks: 1 → 2 .* → 12 → …\n/);
});

test('--fast is suggested only when it would help clearly, and no pace was chosen', () => {
  expect(asked(FREE)).toMatch(/Pace +one task at a time; with --fast, an estimated 4\.8 times as fast\n/);
  expect([asked(tasks(20)), asked(FREE, { parallel: 2 }), asked(FREE, { fast: false })].join()).not.toContain('--fast');
});

test('a start question that was stored without a forecast is still read', () => {
  const stored = JSON.parse(JSON.stringify(new Driver(FREE).run.question));
  delete stored.cause.forecast;
  delete stored.cause.pace.is_fast;
  expect(question.parse(stored)).toMatchObject({ cause: { forecast: null, pace: { is_fast: false } } });
});
