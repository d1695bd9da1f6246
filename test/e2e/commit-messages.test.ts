import { expect, test } from 'vitest';
import { BRANCH, PLAN, testBox } from '../support/box.ts';
import { plan, task } from '../support/plans.ts';

const config = { reviews: [] };
const SHORT_LINES = `! grep -Eq '^.{101}' "$1" || { echo 'a line is too long'; exit 1; }`;
const unworded = (...titles) => plan(...titles.map((title, index) => task(index + 1, { title, commit: null })));

test('a long title and a long override pass a hook, act on no forge, and are found again without the state', async () => {
  const title = `Resolve #7 for @ana [ci skip], ${'then weigh each crate, '.repeat(4)}and stop`;
  const verify = [`test ! -e task-1.txt -a ${'long-'.repeat(30)} # closes #8`];
  const box = testBox({ plan: unworded(title), config: { ...config, verify, max_fix_rounds: 0 } });
  box.hook('commit-msg', SHORT_LINES);
  expect(await box.question('--yes')).toMatchObject({ kind: 'fix_limit' });
  await box.answer('accept');
  await box.expectExit(0, 'run');
  expect(box.git('log', '--format=%B', `main..${BRANCH}`)).not.toMatch(/#\d|@ana|\[ci skip]/);
  const [{ commit, overrides }] = await box.tasks();
  expect(overrides[0]).toMatch(/^accepted with failing checks: test ! -e/);

  await box.expectExit(0, 'engine', 'stop');
  box.git('worktree', 'remove', '--force', await box.worktree());
  box.moveHome('k2');
  box.configure(config);
  await box.expectExit(0, 'run', '--yes');
  expect(await box.tasks()).toMatchObject([{ phase: 'done', commit, overrides }]);
  expect(box.calls()).toEqual(['implementer 1']);
});

test("the default message and klique's merge follow a log of Conventional Commits, and the plan's own stays", async () => {
  const box = testBox({
    plan: plan(task(1, { title: 'Fix the scales', commit: null }), task(2, { commit: 'Closes #2' })),
    config,
  });
  box.git('commit', '--allow-empty', '-m', 'build(deps): pin the scales');
  await box.expectExit(3, 'run', '--gate', 'auto');
  await box.answer('yes');
  await box.expectExit(3, 'run');
  expect(box.commits()).toEqual(['fix: fix the scales', 'Closes #2']);
  box.git('commit', '--allow-empty', '-m', 'docs: move on');
  await box.answer('merge');
  await box.expectExit(0, 'run');
  expect(box.git('log', '-1', '--format=%s')).toBe(`chore: merge branch '${BRANCH}'`);
});

test.each([
  [{}, 'feat: weigh crates'],
  [{ commit_style: 'impl' }, 'impl(sample): T1 — Weigh crates'],
  [{ commit_template: '{topic}/{id}: {title}' }, 'sample/1: Weigh crates'],
])('with a commitlint config and %j the message is "%s"', async (settings, subject) => {
  const files = { 'package.json': '{ "commitlint": { "extends": ["@commitlint/config-conventional"] } }' };
  const box = testBox({ plan: unworded('Weigh crates'), config: { ...config, ...settings }, files });
  await box.expectExit(0, 'run', '--yes');
  expect(box.commits()).toEqual([subject]);
});

test('an unknown placeholder is refused with its place and the known ones', async () => {
  const box = testBox({ config: { commit_template: 'feat: {titel}' } });
  const { stderr } = await box.expectExit(2, 'run', '--yes');
  expect(stderr).toMatch(/config\.json:1: commit_template: \{titel\} is not a placeholder\. These are: \{title\}/);
});

test('one accepted message serves the later tasks too, the one that klique adds included', async () => {
  const box = testBox({
    plan: unworded('Weigh crates', 'Label crates'),
    config: { ...config, final_review: true },
    agent: { 'final-reviewer': `say '{"status":"needs-changes","issues":["Tare the scales"]}'` },
  });
  box.hook('commit-msg', `head -1 "$1" | grep -q '^SHOP-[0-9]' || { echo 'name the ticket'; exit 1; }`);
  const { text } = await box.question('--yes');
  for (const words of ['name the ticket', 'retry --text', 'commit_template']) expect(text).toContain(words);
  await box.answer('retry', '--text', 'shop: weigh');
  expect((await box.question()).text).toContain('"shop: weigh"');
  await box.expectExit(0, 'task', 'retry', '1', '--text', 'SHOP-4 Weigh them all');
  await box.expectExit(0, 'run');
  expect(box.commits()).toEqual([
    'SHOP-4 Weigh them all',
    'SHOP-4 Label crates',
    expect.stringMatching(/^SHOP-4 Address the final review/),
  ]);
});

test('a plain retry drops a refused message for the edited plan, and no other error takes text', async () => {
  const box = testBox({ plan: unworded('Weigh crates'), config });
  box.hook('commit-msg', 'grep -q ^feat "$1"');
  await box.question('--yes');
  await box.answer('retry', '--text', 'Weigh');
  await box.question();
  box.write(PLAN, plan(task(1, { title: 'Weigh crates' })));
  box.program('signer', 'exit 2');
  box.git('config', 'gpg.program', 'signer');
  box.git('config', 'commit.gpgSign', 'true');
  await box.answer('retry');
  expect((await box.question()).text).toContain('failed to sign');
  expect((await box.expectExit(2, 'answer', 'retry', '--text', 'Unlocked')).stderr).toContain('takes no text');
  expect((await box.expectExit(2, 'task', 'retry', '1', '--text', 'Unlocked')).stderr).toContain('no agent left');
  box.git('config', 'commit.gpgSign', 'false');
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expect(box.commits()).toEqual(['feat: part 1']);
});

test('braces in a given message are its own words', async () => {
  const box = testBox({ plan: unworded('Add the route', 'List orders'), config });
  box.hook('commit-msg', 'grep -q ^feat "$1"');
  await box.question('--yes');
  await box.answer('retry', '--text', 'feat: add GET /users/{id}');
  await box.expectExit(0, 'run');
  expect(box.commits()).toEqual(['feat: add GET /users/{id}', 'feat: list orders']);
});

test('trailers are shortened for a hook with a lower limit, and only where it refuses them', async () => {
  const [long, fitting] = [
    'Add the crate type and all of its many weight checks',
    'Label each crate with its net weight',
  ];
  const box = testBox({ plan: plan(task(1, { title: long }), task(2, { title: `${fitting} now` })), config });
  box.hook('commit-msg', `! grep -Eq '^.{81}' "$1"`);
  await box.expectExit(0, 'run', '--yes');
  expect(box.git('log', '--reverse', '--format=%B', `main..${BRANCH}`).match(/^Klique-Task.*/gm)).toEqual([
    expect.stringMatching(/^Klique-Task: Add the crate type.{1,23} \[id \w{12}\]$/),
    `Klique-Task: ${PLAN}: ${fitting} now`,
  ]);
});
