import { expect, test } from 'vitest';
import { CONVENTIONAL_TEMPLATE, fillTemplate, implMessage, templateLike } from '../../src/text/commit-template.ts';
import { defuse } from '../../src/text/forge-triggers.ts';

const fill = (template, title) => fillTemplate(template, { title, id: '7', topic: 'orchard' });

test.each([
  ['Closes #3, acme/shop#4 and !5', 'Closes №3, acme/shop№4 and №5'],
  ['Resolve gh-9', 'Resolve gh 9'],
  ['Fix https://forge.test/a/b/-/issues/8', 'Fix https://forge.test/a/b/-/issues 8'],
  ['Fixes: SHOP-12', 'Fixes: SHOP 12'],
  ['Ask `@ana` and @@acme/team', 'Ask `ana` and acme/team'],
  ['Honour [CI SKIP], [no ci] and [skip actions]', 'Honour (CI SKIP), (no ci) and (skip actions)'],
  ['***NO_CI*** skip-checks: true', '***NO CI*** skip checks: true'],
])('%s is defused', (text, harmless) => {
  expect(defuse(text)).toBe(harmless);
});

test('what no forge acts on is left alone', () => {
  const text = '[P] Mail ana@example.com in C#, colour #1e90ff, as UTF-8, from docs/issues/12.md';
  expect(defuse(text)).toBe(text);
});

test.each([
  ['Add the crate type.', 'feat: add the crate type'],
  ['[P] [US1] API client for crates', 'feat: api client for crates'],
  ['Write contract tests for /crates', 'test: write contract tests for /crates'],
  ['Update the README', 'docs: update the README'],
  ['Fix #12 for good', 'fix: fix №12 for good'],
  ['fix: SHOP-12 again', 'fix: shop 12 again'],
  ['perf(db): Cache weights', 'perf: cache weights'],
  ['...', 'feat: task 7'],
])('the Conventional Commit for "%s" is "%s"', (title, subject) => {
  expect(fill(CONVENTIONAL_TEMPLATE, title)).toBe(subject);
});

test("a template's own words stay, and only what is filled in is cut and defused", () => {
  expect(fill('{title} [skip ci]\n\nCloses #{id}', 'Ping @ana {id}')).toBe('Ping ana {id} [skip ci]\n\nCloses #7');
  expect(fill('{title} ({topic})', 'x'.repeat(200))).toBe(`${'x'.repeat(87)}… (orchard)`);
});

test('a long impl subject keeps all of its words, on short lines', () => {
  const [first, second] = ['a'.repeat(70), 'b'.repeat(70)];
  expect(implMessage({ topic: 'orchard', id: '7', title: `${first} ${second} fix #1` })).toBe(
    `impl(orchard): T7 — ${first}\n${second} fix №1`,
  );
});

test.each([
  ['chore(web): set up', '{type}(web): {subject}'],
  ['[SHOP-12] Set up', '[SHOP-12] {title}'],
  ['SHOP-12 ledger: set up', 'SHOP-12 ledger: {subject}'],
  ['{title} (SHOP-12)', '{title} (SHOP-12)'],
  ['Set up', null],
])('after the message "%s", later tasks follow %s', (message, template) => {
  expect(templateLike(message)).toBe(template);
});
