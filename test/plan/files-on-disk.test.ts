import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { readPlan } from '../../src/plan/read.ts';
import { loadConfig } from '../../src/project/config/load.ts';
import { trackerFor } from '../../src/project/trackers/trackers.ts';

function folderWith(files) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'kq-plan-')));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

describe("a checklist's tracker", () => {
  const list = (box) => `\uFEFF# Tasks\r\n- [${box}] 1.1 Pêches [ ] \r\n- [ ] 1.2 Figs\n`;
  const plan = readPlan(list(' '));
  const markDone = (worktree, name) => trackerFor(plan.format).markDone({ worktree, name, plan, task: plan.tasks[0] });

  it.each([
    ['UTF-8', (text) => Buffer.from(text)],
    ['UTF-16LE', (text) => Buffer.from(text, 'utf16le')],
    ['UTF-16BE', (text) => Buffer.from(text, 'utf16le').swap16()],
  ])('changes one character of a file in %s, however often it is asked', async (_, encode) => {
    const root = folderWith({ 'tasks.md': encode(list(' ')) });
    expect([await markDone(root, 'tasks.md'), await markDone(root, 'tasks.md')]).toEqual([['tasks.md'], ['tasks.md']]);
    expect(readFileSync(join(root, 'tasks.md'))).toEqual(encode(list('x')));
  });

  it.each([
    ['docs/plans/a.md', 'docs/plans/completed/a.md'],
    ['docs/plans/active/a.md', 'docs/plans/completed/a.md'],
    ['docs/plans/a/plan.md', 'docs/plans/Archive/a/plan.md'],
    ['openspec/changes/a/tasks.md', 'openspec/changes/archive/2026-03-01-a/tasks.md'],
  ])('follows %s to %s', async (name, moved) => {
    const decoys = {
      'openspec/changes/archive/2025-01-01-a/tasks.md': '',
      'openspec/changes/archive/2027-01-01-b-a/tasks.md': '',
    };
    const root = folderWith({ ...decoys, [moved]: list(' ') });
    expect(await markDone(root, name)).toEqual([moved]);
    expect(readFileSync(join(root, moved), 'utf8')).toBe(list('x'));
  });

  it('writes nothing where the worktree lacks the plan, or only links to it', async () => {
    const root = folderWith({ 'tasks.md': list(' '), 'tree/completed/plan.md': list(' ') });
    const worktree = join(root, 'tree');
    expect([await markDone(worktree, 'a/plan.md'), await markDone(worktree, join(root, 'tasks.md'))]).toEqual([[], []]);
    symlinkSync('../tasks.md', join(worktree, 'tasks.md'));
    await expect(markDone(worktree, 'tasks.md')).rejects.toThrow('leads out');
    expect(readFileSync(join(root, 'tasks.md'), 'utf8')).toBe(list(' '));
  });
});

describe('a config', () => {
  const load = (content) => {
    const root = folderWith({ 'config.json': content });
    return loadConfig(root, root).config;
  };

  it.each([Buffer.from('\uFEFF{\r\n\t"verify": ["npm test"],\r\n}', 'utf16le'), '{\u00a0"verify": ["npm\u00a0test"]}'])(
    'is read as people save it (%#)',
    (content) => {
      expect(load(content).verify).toEqual(['npm test']);
    },
  );

  it.each([
    ['{"verify": ["a"],\n"verify": []}', /:2: "verify" is given twice/],
    ['{"profiles": {"a": {}, "a": {}}}', /"a" is given twice/],
    ['{“verify”: []}', /straight double quotes/],
    ['{"verify"：[]}', /ASCII punctuation/],
    ['{"ｖｅｒｉｆｙ": []}', /Did you mean "verify"/],
    ['```json\n{}\n```', /Remove the ``` lines/],
    ['['.repeat(100_000), /nested too deeply/],
    [Buffer.from('{"verify":\n["café"]}', 'latin1'), /:2: .*not valid UTF-8/],
  ])('is refused with the cause (%#)', (content, cause) => {
    expect(() => load(content)).toThrow(cause);
  });
});
