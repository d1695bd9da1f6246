import { appendFileSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { JsonLines, jsonAtEnds } from '../../src/agents/json-lines.ts';
import { pi } from '../../src/agents/pi/pi.ts';
import { readReport } from '../../src/agents/read-report.ts';
import { HookEvents } from '../../src/supervise/hook-events.ts';

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'kq-floods-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

function fileWith(text) {
  const path = join(scratch(), 'file');
  writeFileSync(path, text);
  return path;
}

test('a flood of events costs no prompt and no token, with this engine or the next, and leaves the inbox short', () => {
  const inbox = scratch();
  const used = { type: 'usage', usage: { input: 1, output: 2, cacheRead: 0, cacheWrite: 0, cost: { total: 0 } } };
  const prompt = (text) => ({ type: 'prompt', text, hasLogin: true });
  const all = [prompt('brief'), prompt('use tabs'), ...Array(3000).fill(used), { type: 'end', aborted: false }];
  for (const [at, event] of all.entries())
    writeFileSync(join(inbox, `event-${10_000 + at}-1.json`), JSON.stringify(event));

  for (const events of [new HookEvents(inbox), new HookEvents(inbox)]) {
    events.read();
    const kept = events.read();
    expect([events.count, kept.length < 1100]).toEqual([3003, true]);
    expect(pi.observe({ events: kept, output: null, prompted: true })).toMatchObject({
      state: { kind: 'ended' },
      typed: ['use tabs'],
    });
    expect(pi.usage({ events })).toMatchObject({ inputTokens: 3000, outputTokens: 6000 });
  }
  expect(readdirSync(inbox).length).toBeLessThan(502);
});

test.each([0, 1, 100, 101, 200, 500_000])('of %i lines of output, the first and last hundred are read', (count) => {
  const lines = Array.from({ length: count }, (_, at) => ({ at }));
  const path = fileWith(`${lines.map((line) => `${JSON.stringify(line)}\n`).join('')}{"half":"written"}`);
  expect(jsonAtEnds(path)).toEqual(lines.filter(({ at }) => at < 100 || at >= count - 100));
});

test('a huge line hides none of the lines around it, and a growing file gives each line once', () => {
  const path = fileWith(`{"at":1}\n{"text":"${'x'.repeat(5_000_000)}"}\nwords\n{"at":2}\n{"at"`);
  const lines = new JsonLines(path);
  expect([jsonAtEnds(path), [...lines]]).toEqual(Array(2).fill([{ at: 1 }, { at: 2 }]));
  appendFileSync(path, ':3}\n');
  expect([...lines]).toEqual([{ at: 3 }]);
});

test.each(['issues', 'notes', 'unverified'])('a report with 300,000 bad %s has one short problem', (field) => {
  const path = fileWith(JSON.stringify({ status: 'complete', [field]: Array(300_000).fill(1) }));
  expect(readReport(path, 'implementer')).toEqual({ problem: `has a bad "${field}" (expected a list of strings)` });
});

test.each([
  [1, ['1']],
  ['1, 2', ['1', '2']],
  [
    [1, '2b'],
    ['1', '2b'],
  ],
  [null, undefined],
])('a report may give its needs as %j', (needs, read) => {
  const { report } = readReport(fileWith(JSON.stringify({ status: 'blocked', needs })), 'implementer');
  expect([report.status, report.needs]).toEqual(['blocked', read]);
});

test('of a long report the state gets the start, and where the rest is', () => {
  const items = Array(60).fill('x'.repeat(5000));
  const path = fileWith(JSON.stringify({ status: 'complete', issues: items, notes: items, unverified: items }));
  const { report } = readReport(path, 'implementer');
  expect(JSON.stringify(report).length).toBeLessThan(65_000);
  expect(report.notes.slice(3)).toEqual([expect.stringMatching(/^x+… \(the rest is in /), `56 more are in ${path}`]);
});
