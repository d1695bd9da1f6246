import { symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { KIRO } from '../plan/checklists.ts';
import { PLAN, testBox } from '../support/box.ts';

const FLAT = '### Task 1: Pick\nRun: `make`\n';
const json = async (box, code, ...args) => JSON.parse((await box.expectExit(code, ...args, '--json')).stdout);

test('plans are found in the usual places and plan_dirs, and designs, archives and broken files are not', async () => {
  const plans = {
    'docs/plans/a/plan.md': FLAT,
    'docs/plans/responsive-design.md': `# Responsive Design Implementation Plan\n${FLAT}`,
    'docs/superpowers/plans/b.MD': FLAT,
    'docs/workflow/planning/c.md': FLAT,
    '.ralphex/plans/d.md': FLAT,
    'specs/001-e/tasks.md': KIRO,
    '.kiro/specs/f/tasks.md': KIRO,
    'openspec/changes/g/tasks.md': KIRO,
    'notes/h.md': FLAT,
  };
  const others = ['docs/plans/a/design.md', 'docs/plans/2026-01-01-a-design.md', 'docs/plans/completed/i.md']
    .concat(['docs/superpowers/specs/j.md', 'docs/workflow/planning/c/c-1-1.md', 'specs/001-e/plan.md'])
    .concat(['openspec/changes/archive/2026-01-01-k/tasks.md']);
  const files = { ...plans, ...Object.fromEntries(others.map((path) => [path, FLAT])) };
  const box = testBox({ plan: null, files, config: { plan_dirs: ['notes', 'missing', 'README.md'] } });
  box.write('docs/plans/huge.md', 'x'.repeat(5 * 2 ** 20 + 1));
  symlinkSync('loop.md', join(box.repo, 'docs/plans/loop.md'));

  const { stdout, stderr } = await box.expectExit(0, 'plan', 'list', '--json');
  expect(
    JSON.parse(stdout)
      .map(({ path }) => path)
      .sort(),
  ).toEqual(Object.keys(plans).sort());
  expect(stderr).toMatch(/^Not listed: docs\/plans\/huge.md is over the limit of 5 MB.*\n$/);

  // An older plan is not taken in place of a newer one that cannot be read.
  expect((await box.expectExit(2, 'run', '--yes')).stderr).toContain('huge.md is over the limit');
  utimesSync(join(box.repo, 'docs/plans/huge.md'), 1, 1);
  utimesSync(join(box.repo, 'notes/h.md'), 4e9, 4e9);
  expect((await json(box, 0, 'plan', 'check')).plan).toBe('notes/h.md');
});

test('a plan is named by its folder or a part of its name, and an ambiguous name lists the plans', async () => {
  const names = [
    'docs/plans/2026-01-01-pears.md',
    'docs/plans/pears-and-plums.md',
    'docs/plans/completed/figs.md',
    'specs/001-limes/plan.md',
    'specs/001-limes/spec.md',
    'specs/001-limes/tasks.md',
  ];
  const box = testBox({ files: { ...Object.fromEntries(names.map((name) => [name, FLAT])), 'plums/main.c': '' } });
  const meant = await Promise.all(
    ['pears', 'plums', 'specs/001-limes/', 'LIM'].map((name) => json(box, 0, 'plan', 'check', name)),
  );
  expect(meant.map(({ plan }) => plan)).toEqual([names[0], names[1], names[5], names[5]]);
  expect((await box.expectExit(2, 'run', 'pear')).stderr).toMatch(/"pear" fits 2 plans:\n.*pears.*\n.*pears.*\n/);
  expect((await box.expectExit(2, 'run', 'docs/plans/figs.md')).stderr).toContain(`put away as ${names[2]}`);

  await box.expectExit(0, 'run', 'samp', '--yes');
  // Of the plans with this part, only one has been run.
  expect((await json(box, 0, 'status', 'l')).plans).toMatchObject([{ path: PLAN }]);
});

test('plan show lists a checklist by item, or by group as a run takes it', async () => {
  const box = testBox({ plan: KIRO });
  const shown = await json(box, 0, 'plan', 'show');
  expect(shown.format).toBe('checklist');
  expect(shown.tasks[3]).toMatchObject({ id: '2.3', line: 12, group: 0, optional: true });
  expect((await box.expectExit(0, 'plan', 'show', '--groups')).stdout).toMatch(
    /Task 2: Weigh crates\n.*3 tasks\nLeft out: 3 optional items/s,
  );
});

test('plan check gives file, line and cure, and fails on errors but not on warnings', async () => {
  const section = (id) =>
    `## PR ${id}: A\n### Task ${id}: B\n**Step 1: Verify**\n**Step 2: Commit**\n\`git commit -m "a b"\`\n→ Open PR: "A"\n`;
  const box = testBox({ plan: null, files: { 'docs/plans/a/plan.md': section(1) + section(2), 'idea.md': '# Idea' } });
  expect((await box.expectExit(0, 'plan', 'check')).stdout).toMatch(
    /^docs\/plans\/a\/plan.md:2: warning: Task 1 has no check.\n {2}Add .*0 errors, 2 warnings\n$/s,
  );
  box.configure({ verify: ['true'] });
  expect((await box.expectExit(0, 'plan', 'check')).stdout).toBe('docs/plans/a/plan.md is in order.\n');

  const prs = [1, 2].map((id) => ({ id, status: 'pending', blockedBy: [3 - id] }));
  const finding = { file: 'docs/plans/a/tasks.json', severity: 'error', cure: expect.stringContaining('Correct') };
  box.write(finding.file, JSON.stringify({ prs }));
  expect((await json(box, 2, 'plan', 'check')).findings).toEqual([
    { ...finding, line: 1, message: expect.stringMatching(/^"blockedBy" makes a cycle/) },
  ]);
  box.write(finding.file, '{\n"prs": [\n}');
  expect((await json(box, 2, 'plan', 'check')).findings).toMatchObject([{ ...finding, line: 3 }]);
  expect(await json(box, 2, 'plan', 'check', 'idea.md')).toMatchObject({ errors: 1 });
});

test('a plan in UTF-16 is read, and one in another encoding is refused with its line', async () => {
  const text = '# Fruit\n### Task 1: Pêches\n';
  const files = {
    'a.md': Buffer.from(`\uFEFF${text}`, 'utf16le'),
    'b.md': Buffer.from(text, 'latin1'),
    'c.md': Buffer.from(text, 'utf16le'),
  };
  const box = testBox({ files });
  expect((await json(box, 0, 'plan', 'show', 'a.md')).tasks).toMatchObject([{ title: 'Pêches' }]);
  expect((await box.expectExit(2, 'plan', 'show', 'b.md')).stderr).toMatch(
    /b.md:2: .*not valid UTF-8.*\nSave it as UTF-8/,
  );
  expect((await box.expectExit(2, 'plan', 'show', 'c.md')).stderr).toContain('UTF-16 with no byte-order mark');
});
