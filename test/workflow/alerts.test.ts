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
  const other = sign('secret', 'a.ts', { id: 'other' });
  expect(finding(run.answer('comment', 'More.'), other).doing).toEqual(['agent']);
  expect(finding(run, other).question.kind).toBe('alert');
});

const edit = (id) => sign('tests_weakened', 'a.ts', { id });
const saying = (run, summary, ...signs) =>
  run
    .see({ kind: 'reported', report: { status: 'complete', summary, issues: [], notes: [], unverified: [] } })
    .result({ ...run.checking(), signs });
const reasons = (run) => run.task('1').alerts.map(({ id, reason }) => `${id}: ${reason}`);

test('a reason holds for the sign as its round left it, and a later one goes back while rounds are left', () => {
  const run = finding(start({ task_gate_mode: 'gated' }), edit('a'));
  saying(run, 'First', edit('a2'));
  expect([run.question.kind, reasons(run)]).toEqual(['task_gate', ['a2: First']]);
  for (const id of ['b', 'c']) {
    saying(run.answer('comment', 'More.'), 'Did more', edit(id));
    expect([run.doing, reasons(run)]).toEqual([['agent'], [`${id}: null`]]);
    expect(reasons(saying(run, `For ${id}`, edit(id)))).toEqual([`${id}: For ${id}`]);
  }
  saying(run.answer('comment', 'More.'), 'Did more', edit('d'));
  expect([run.question.kind, reasons(run)]).toEqual(['task_gate', ['d: null']]);
});

test('a sign that appears beside the one that was answered does not get its reason', () => {
  const run = saying(finding(start(), edit('a')), 'Needed', edit('a'), edit('b'));
  expect([run.doing, reasons(run)]).toEqual([['agent'], ['a: Needed', 'b: null']]);
});

test('an open alert question is looked at again once the person has lowered its level', () => {
  const run = finding(finding(start(), sign('secret')), sign('secret')).edit(null, { alerts: { secret: 'show' } });
  expect(run.question.kind).toBe('changed');
  expect(run.answer('yes').doing).toEqual(['check']);
  expect(run.result({ ...run.checking(), signs: [sign('secret')] }).doing).toEqual(['commit']);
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

test('the start question names the kinds that the config lowers', () => {
  const textWith = (alerts) => new Driver([{ title: 'A' }], { alerts }).question.text;
  expect(textWith({ secret: 'back', flaky: 'off', outside_task: 'stop' })).toMatch(
    /^Alerts +the config lowers secret to "back", flaky to "off"$/m,
  );
  expect(textWith({ outside_task: 'stop' })).not.toContain('Alerts');
});

test.each(['proves_nothing', 'secret'])(
  'a stray edit that looks like %s does not displace the final review',
  (kind) => {
    const run = new Driver([{ title: 'A' }, { title: 'B' }], { ...UNATTENDED, final_review: true });
    run.build().commit('a').build().commit('b').begin();
    run.result({ ...run.checking(), signs: [sign(kind)] });
    expect([run.task('final').work.step.role, run.task('final').alerts]).toEqual(['final-reviewer', []]);
  },
);
