import { expect, test } from 'vitest';
import { pullRequestBody } from '../../src/briefs/pull-request/body.ts';
import { replacePart, withTemplate } from '../../src/forges/template.ts';
import { readPlan } from '../../src/plan/read.ts';
import { sections } from '../support/deliveries.ts';
import { Driver } from '../workflow/driver.ts';

const ALERT = { kind: 'protected', level: 'stop', path: 'ci.yml', text: 'ci.yml is changed.', id: 'a', reason: null };

const counts = (passed) => ({ passed, failed: 0, skipped: 0 });
const some = (...names) => ({ names, count: names.length });
const ran = (before, now, gained, lost) => ({ ...counts(now), has_names: true, base: counts(before), gained, lost });

/** The body of PR 1, whose tasks are committed and have these fields. `tests` are those that `suite` ran for one. */
function bodyOf(tasks, { plan = sections(1), later = [], ...input } = {}) {
  const drafts = tasks.map((_, index) => ({ title: `Part ${index + 1}`, section: '1' }));
  const run = structuredClone(new Driver([...drafts, ...later]).run);
  for (const [index, fields] of tasks.entries())
    Object.assign(run.tasks[index], { phase: 'done', commit: 'c0ffee0', completed_at: 'then', ...fields });
  const evidence = ({ tests, rounds = [] }) => ({
    checks: [{ command: 'suite', passed: true, tests }],
    reviews: [],
    rounds,
  });
  const facts = { run, delivery: run.deliveries[0], plan: readPlan(plan), isPlanCommitted: false, verified: ['suite'] };
  return pullRequestBody({ ...facts, evidence, privateFolders: [], ...input, run: { ...run, ...input.run } });
}

test('it opens with what the section does, and names the plan only if a reader can open it', () => {
  expect(bodyOf([{}])).toMatchObject({ summary: 'Build the parts.', why: '', attention: '' });
  const plan = sections(1, 1).replace('Step 1\n', 'Step 1\n\nLays the base.\n\nNo more than that.\n');
  expect(bodyOf([{}], { plan, later: [{ title: 'Later', section: '2' }], isPlanCommitted: true })).toMatchObject({
    summary: 'Lays the base.',
    why: 'This is one of 2 pull requests with this goal: Build the parts.\n\nThe plan is in `plan.md`.',
  });
});

test("no path of the person's machine is shown, whoever wrote it", () => {
  const home = '/home/ana@corp';
  const run = { repo: `${home}/app`, worktrees: `${home}/.klique/worktrees/app-0a1b2c3d` };
  const summary = `Changed ${run.worktrees}/main/src/a.ts and \`${run.repo}/b.ts\`, in ${run.worktrees}/main. See /home/page.`;
  const body = bodyOf([{ summary, unverified: [`Open ${home}/app2/c.html`] }], {
    run,
    privateFolders: [`${home}/.klique`, home],
    verified: [`${home}/.klique/bin/check`],
  });
  expect(body.changes).toContain('Changed ./src/a.ts and `./b.ts`, in .. See /home/page.');
  expect(body.attention).toContain('Open …/app2/c.html');
  expect(body.testing).toContain('`…/bin/check`');
});

test.each([
  [
    [ran(10, 12, some('a', 'b'), some()), ran(12, 12, some('c'), some('adds'))],
    '- `suite`: after task 2, 12 tests passed; 10 passed before task 1. 3 gained. **1 lost**: `adds`.',
  ],
  [[ran(10, 10, some(), some())], '- `suite`: after task 1, 10 tests passed; 10 passed before task 1. None lost.'],
  [
    ['unknown', ran(11, 12, some('a'), some())],
    '- `suite`: after task 2, 12 tests passed. At least 1 gained. klique cannot tell whether any was lost.',
  ],
  [['unknown'], '- `suite`: klique cannot tell which tests ran'],
  [[undefined], '- `suite`'],
])('it says of the tests only what is known', (runs, expected) => {
  const { testing } = bodyOf(runs.map((tests) => ({ tests })));
  expect(testing.split('\n').at(-1)).toBe(expected);
});

test('it claims no check where none ran', () => {
  expect(bodyOf([{}], { verified: [] }).testing).toBe('No check is known to pass on the last commit.');
});

test('a summary that a fix round only repeats is given once', () => {
  const rounds = [{ why: { kind: 'review' }, from: 'a', to: 'b', summary: 'Stores it.' }];
  expect(bodyOf([{ summary: 'Stores it.', rounds }]).changes).toBe('- **Part 1** (task 1, c0ffee0): Stores it.');
});

test('a change that a review had remade says so, and one whose check was mended does not', () => {
  const round = (kind, summary) => ({ why: { kind }, from: 'a', to: 'b', summary });
  const rounds = [round('review', 'Uses sqlite.'), round('checks', 'Mended a typo.')];
  expect(bodyOf([{ summary: 'Stores it in a file.', rounds }]).changes).toBe(
    '- **Part 1** (task 1, c0ffee0): Stores it in a file.  \n  Revised: Uses sqlite.',
  );
});

test('an alert has its level, its reason and whether it was accepted, and all outside text is inert', () => {
  const text = '@all </details> <!-- /klique --> #7';
  const alerts = [
    { ...ALERT, level: 'show', text },
    { ...ALERT, reason: `Needed ${text}`, is_accepted: true },
  ];
  const tests = ran(1, 0, some(), some(text));
  const body = bodyOf([{ alerts, tests, title: text, summary: text, notes: [{ by: 'implementer', text }] }]);
  expect(body.attention).toMatch(
    /- Task 1: protected \(stop, accepted by the person\): ci.yml.*“Needed.*\n- .*\(show\)/,
  );
  const page = withTemplate(body, null).replace(/`[^`]*`/g, '');
  expect(page).not.toMatch(/@all|#7/);
  expect(page.match(/<\/details>|<!-- \/klique -->/g)).toEqual(['</details>', '</details>', '<!-- /klique -->']);
});

test('a body that is too long keeps every alert, under a long template too', () => {
  const long = 'Words. '.repeat(100);
  const tasks = Array.from({ length: 300 }, (_, index) => ({
    summary: long,
    unverified: [long],
    notes: [{ by: 'implementer', text: long }],
    alerts: [{ ...ALERT, text: `File ${index} is changed.` }],
  }));
  const body = bodyOf(tasks);
  const page = withTemplate(body, `## Testing\n## Changes\n## Summary\n${'- [ ] box\n'.repeat(6000)}`);
  for (const text of [page, replacePart(page, body)]) {
    expect(text.length).toBeLessThan(65_536);
    expect(text.match(/File \d+ is changed/g)).toHaveLength(300);
    expect(text).not.toContain('<details>');
    expect(text).toContain('The rest is left out');
  }
});

test('alerts that no body could hold are counted, and the gravest are given', () => {
  const alerts = [...Array.from({ length: 3000 }, () => ({ ...ALERT, kind: 'flaky', level: 'show' })), ALERT];
  const page = withTemplate(bodyOf([{ alerts }]), null);
  expect(page.length).toBeLessThan(65_536);
  expect(page).toContain('protected (stop)');
  const [, counted] = /(\d+) more alerts of the kind flaky \(show\)/.exec(page);
  expect(Number(counted) + page.match(/Task 1: flaky/g).length).toBe(3000);
});

test('a committed task that has left the plan is told of all the same, in its turn', () => {
  const removed = { stale: true, completed_at: '1', alerts: [ALERT] };
  const body = bodyOf([
    { completed_at: '2', tests: ran(1, 2, some('c'), some()) },
    { ...removed, overrides: [{ kind: 'waived', by: 'spec-reviewer' }], tests: ran(2, 1, some(), some('b')) },
    { stale: true, commit: null, phase: 'planned' },
  ]);
  expect(body.attention).toMatch(/Task 2: protected[\s\S]*Task 2: spec reviewer waived/);
  expect(body.changes).toBe('- **Part 2** (task 2, no longer in the plan, c0ffee0)\n- **Part 1** (task 1, c0ffee0)');
  expect(body.testing).toContain('after task 1, 2 tests passed; 2 passed before task 2. 1 gained. **1 lost**: `b`.');
});
