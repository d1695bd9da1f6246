import { expect, test } from 'vitest';
import { summaryPage } from '../../src/cli/summary/page.ts';
import { summaryText } from '../../src/cli/summary/text.ts';
import { link } from '../../src/drawing/safe-html.ts';
import { Scale } from '../../src/drawing/scale.ts';
import { Night } from '../support/night.ts';

function summaryWith(text) {
  const night = new Night([{ title: text, checks: [text] }], { reviews: ['spec'], fix_gate_mode: 'auto' });
  night
    .begin()
    .agent(1, 'complete', { summary: text, unverified: [text], spent: { program: text, tokens: null, usd: 1 } });
  night
    .check(text)
    .agent(1, 'complete')
    .check()
    .agent(1, 'approved', { summary: text, notes: [text] });
  const summary = night.summary();
  Object.assign(summary.deliveries[0], { title: text, branch: text, pr_url: `https://forge.test/${text}` });
  const some = { names: [text], count: 1 };
  const [task] = summary.tasks;
  task.checks[0].tests = { passed: 1, failed: 0, skipped: 0, has_names: true, base: null, gained: some, lost: some };
  task.alerts.push({ kind: 'protected', path: text, text, level: 'stop', reason: text, accepted: true });
  Object.assign(task, { files: [text], issues: [{ by: 'reviewer', text }] });
  return { ...summary, plan: text };
}

test('outside text adds no tag and ends no attribute on the page', () => {
  const outline = (text) => summaryPage(summaryWith(text)).replace(/[^<>"']/g, '');
  const markup = `"'></title></pre><script>alert(1)</script>&amp;`;
  expect(outline(markup)).toBe(outline('plain'));
  expect(summaryPage(summaryWith(markup))).toContain('&#60;script&#62;alert(1)&#60;/script&#62;&#38;amp;');
});

test('control characters are spelt out in the text and on the page', () => {
  const summary = summaryWith('a\x1b[2J\u202eb');
  for (const shown of [summaryText(summary), summaryText(summary, true), summaryPage(summary)]) {
    expect(shown).toContain('a\\x1b[2J\\u202eb');
    expect([...shown].filter((character) => '\x1b\u202e'.includes(character))).toEqual([]);
  }
});

test('only a web address becomes a link', () => {
  expect(link('https://forge.test/1').source).toContain('href="https://forge.test/1"');
  for (const url of ['javascript:alert(1)', 'data:text/html,x', ' javascript://https://x'])
    expect(link(url).source).toBe(`<code>${url}</code>`);
});

test.each([1, 5, 200])('%i long waits leave the work two thirds of the width, in its own proportions', (waits) => {
  const spans = Array.from({ length: waits + 1 }, (_, index) => ({
    kind: 'implement',
    start_ms: index * 1e6,
    end_ms: index * 1e6 + 100 * (index + 1),
  }));
  const scale = new Scale(spans, 0, spans.at(-1).end_ms);
  const widths = spans.map(({ start_ms, end_ms }) => scale.percent(end_ms) - scale.percent(start_ms));
  expect(widths.reduce((a, b) => a + b)).toBeGreaterThan(66.6);
  expect(widths.at(-1) / widths[0]).toBeCloseTo(waits + 1);
  for (const at of [50, 5e5, 1e6 + 50]) expect(scale.timeAt(scale.percent(at))).toBeCloseTo(at);
});

test("a task's wait is not cut short while another task works", () => {
  const waiting = { kind: 'person', start_ms: 0, end_ms: 900 };
  const scale = new Scale([waiting, { kind: 'review', start_ms: 0, end_ms: 1000 }], 0, 1000);
  expect([scale.cuts, scale.percent(900)]).toEqual([[], 90]);
});
