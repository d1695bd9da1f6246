import { Marked } from '@earendil-works/pi-tui';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inert, inertCode, inertLine } from '../../src/briefs/forge-text.ts';
import { withTemplate } from '../../src/forges/template.ts';
import { oneLine } from '../../src/text/printable.ts';
import { withForge } from '../support/deliveries.ts';
import { listening, make } from '../support/instances.ts';
import { plan, task } from '../support/plans.ts';
import { hostileText } from './hostile-text.ts';

const SEEDED = { seed: 7, numRuns: 3000 };
const ENTITIES = { lt: '<', gt: '>', amp: '&', quot: '"', '#39': "'", grave: '`', bsol: '\\' };
const ACTS_AS_WRITTEN = /(?<!\w)@\w|[#!]\d|\bGH-\d|\/issues\/\d|\[skip ci/;
const ACTS_IN_PROSE = /@\w|:\/\/|www\.|\[\[|:smile:/;

const render = (markdown) => new Marked({ gfm: true }).parse(markdown).trim();
const textOf = (html) => html.replace(/<[^>]*>/g, '').replace(/&([#\w]+);/g, (whole, name) => ENTITIES[name] ?? whole);
const words = (text) => text.replace(/[\u200b` ]/g, '');

test('any text renders as its own words and code spans, with nothing that a forge acts on', () => {
  const property = fc.property(hostileText, hostileText, (text, command) => {
    const markdown = `- ${inert(text)} and ${inertCode(command)} end`;
    const html = render(markdown);
    const prose = html.replace(/<code>.*?<\/code>/g, ' ');
    expect(prose).toMatch(/^<ul>\n<li>[^<]*<\/li>\n<\/ul>$/);
    expect(words(textOf(html).trim())).toBe(words(`${oneLine(text)}and${oneLine(command)}end`));
    expect(textOf(prose)).not.toMatch(ACTS_IN_PROSE);
    for (const written of [textOf(prose), markdown, inertLine(text)]) expect(written).not.toMatch(ACTS_AS_WRITTEN);
  });
  fc.assert(property, SEEDED);
});

test('ordinary words stay as they are', () => {
  const text = `Task 1: max_size (src/a.ts:12) is "1.5", so it's read-only; see \`a[0] < b\`. Größer?`;
  expect([inert(text), inertLine('feat(ui)!: ABC-12 add a@b')]).toEqual([text, 'feat(ui)!: ABC-12 add a@b']);
});

test('a body that is too long is never cut inside a code span', () => {
  const body = withTemplate(inert(`${'word '.repeat(12_000)}\`${'<img src=x> '.repeat(1000)}\``), null);
  expect(render(body)).toMatch(/word *<\/p>\n<p><em>The rest is left out/);
  expect(render(body)).not.toContain('<img');
});

test("a pull request's title, and a command in its body, close no issue when a squash merge copies them", async () => {
  const { box, forge } = await withForge({
    plan: plan('## PR 1: One', task(1), '→ Open PR: "Prepare the fix #1 for @bob"'),
    config: { verify: ['true # closes #2'] },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(forge.pull(1).title).toBe('Prepare the fix #\u200b1 for @\u200bbob');
  expect(forge.pull(1).body).toContain('`true # closes #\u200b2` passed');
});

test("in an instance's pull request, the agent's commit subjects do not act and the person's title does", async () => {
  const box = listening({ config: { pr_command: 'cp "$KLIQUE_PR_BODY_FILE" "$BOX/body"' } });
  box.git('clone', '-q', '--bare', '.', '../remote.git');
  box.git('remote', 'add', 'origin', `${box.root}/remote.git`);
  const { worktree } = await make(box, 'work');
  box.git('-C', worktree, 'commit', '-q', '--allow-empty', '-m', 'Tell @bob');
  box.write(`${worktree}/new.txt`, 'new\n');
  await box.expectExit(0, 'instance', 'pr', 'work', '-m', 'Fixes #3');
  expect(box.read('../body')).toBe('- Tell @\u200bbob\n- Fixes #3\n');
});
