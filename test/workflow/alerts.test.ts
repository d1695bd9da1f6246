import { expect, test } from 'vitest';
import { Driver, UNATTENDED } from './driver.ts';

const sign = (kind, path = 'a.ts', more = {}) => ({
  kind,
  path,
  text: `${kind} in ${path}.`,
  id: `${kind} ${path}`,
  ...more,
});
const start = (settings = {}) => new Driver([{ title: 'A' }], { ...UNATTENDED, ...settings }).begin();
const finding = (run, ...signs) => run.report('complete').result({ ...run.checking(), signs });

test('an alert that goes back uses up no fix round, and asks nothing when it stays', () => {
  const run = finding(start({ max_fix_rounds: 0 }), sign('tests_weakened'));
  expect(run.task('1').phase).toBe('implementing');
  expect(finding(run, sign('tests_weakened')).doing).toEqual(['commit']);
  expect(run.commit().task('1').alerts).toMatchObject([{ kind: 'tests_weakened', level: 'back' }]);
});

test('an implementer that answers each alert with another gets three rounds', () => {
  const run = start();
  for (const path of ['a', 'b', 'c']) expect(finding(run, sign('tests_weakened', path)).doing).toEqual(['agent']);
  expect(finding(run, sign('tests_weakened', 'd')).doing).toEqual(['commit']);
});

test('an accept holds for what was shown, and not for another secret in that file', () => {
  const run = finding(finding(start({ task_gate_mode: 'gated' }), sign('secret')), sign('secret')).answer('accept');
  expect(finding(run.answer('comment', 'More.'), sign('secret')).question.kind).toBe('task_gate');
  expect(finding(run.answer('comment', 'More.'), sign('secret', 'a.ts', { id: 'other' })).question.kind).toBe('alert');
});

test('advance does not pass an alert', () => {
  const run = finding(finding(start(), sign('secret')), sign('secret'));
  expect(() => run.move('advance', '1')).toThrow('Task 1 has an alert.');
});

test('the config sets the levels, and a minor sign is shown at most', () => {
  const run = start({ alerts: { outside_task: 'stop', secret: 'off' } });
  finding(run, sign('secret'), sign('protected', 'b', { is_minor: true }), sign('outside_task'));
  expect(run.task('1').alerts.map(({ kind, level }) => `${kind} ${level}`)).toEqual([
    'outside_task stop',
    'protected show',
  ]);
});

test.each([
  [{ alerts: { secret: 'show' } }, 'Alerts would be lowered: secret to "show".'],
  [{ protected_paths: [] }, 'These paths would no longer be protected: db/'],
])('%j in the middle of a run is a question', (edit, text) => {
  expect(start({ protected_paths: ['db/'] }).edit(null, edit).question.text).toContain(text);
});
