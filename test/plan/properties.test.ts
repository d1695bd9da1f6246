import fc from 'fast-check';
import { expect, it } from 'vitest';
import { withTicks } from '../../src/plan/checklist/ticks.ts';
import { checkPlan } from '../../src/plan/lint/lint.ts';
import { readPlan } from '../../src/plan/read.ts';
import { KIRO, OPENSPEC, RALPHEX, SPEC_KIT } from './checklists.ts';
import { fence, ORCHARD } from './fixtures.ts';

// A failure prints its seed. KLIQUE_SEED replays it, and KLIQUE_SEEDS sets the number of runs.
const RUNS = { numRuns: Number(process.env.KLIQUE_SEEDS ?? 200), seed: Number(process.env.KLIQUE_SEED ?? 1) };

const words = fc
  .array(fc.constantFrom('Weigh', 'crates', 'pêches', '苹果', '`a|b`', '$HOME', 'x:y', "it's", '(ripe)', '#7'), {
    maxLength: 4,
  })
  .map((list) => ['Pick', ...list].join(' '));
const name = fc.stringMatching(/^[a-z]{1,8}$/);
const some = (one, maxLength) => fc.array(one, { minLength: 1, maxLength });
const lineEnd = fc.constantFrom('\n', '\r\n', '\r');
const MARKDOWN_EXAMPLE = fence('markdown', '### Task 99: No', fence('sh', 'git commit -m "no"'), '- [ ] T099 No');

it('reads any text, gives each task its own address, and finds a box for each that it names', () => {
  const lines = [ORCHARD, KIRO, OPENSPEC, RALPHEX, SPEC_KIT].flatMap((text) => text.split('\n'));
  const noise = fc.constantFrom(
    '```',
    '~~~',
    '<!--',
    '-->',
    '---',
    '\t',
    '  ',
    '- [ ] ',
    '**',
    '`',
    '\r',
    '\0',
    '\ud800',
  );
  const line = fc.oneof(
    { weight: 5, arbitrary: fc.constantFrom(...lines) },
    some(fc.oneof(noise, fc.constantFrom(...lines), fc.string({ unit: 'binary' })), 3).map((parts) => parts.join('')),
  );
  // Task headings win over a checklist, so half of the texts have none.
  const text = fc
    .tuple(fc.array(line, { maxLength: 60, size: 'max' }), fc.boolean())
    .map(([all, isList]) => all.filter((it) => !isList || !it.includes('# Task ')).join('\n'));
  const options = fc.record({ unit: fc.constantFrom('item', 'group'), optional: fc.boolean() }, { requiredKeys: [] });
  fc.assert(
    fc.property(text, options, (text, options) => {
      const { tasks, format } = readPlan(text, options);
      expect(new Set(tasks.map(({ address }) => address)).size).toBe(tasks.length);
      expect(checkPlan(text).filter(({ line, cure }) => !(line >= 1 && cure))).toEqual([]);
      if (format === null) return;
      const ticked = withTicks(
        text,
        tasks.flatMap(({ boxes }) => boxes),
      );
      expect(readPlan(ticked, options).tasks.filter(({ done, boxes }) => !done && boxes.length > 0)).toEqual([]);
    }),
    RUNS,
  );
});

it('reads back a plan of PR sections, however it is typed', () => {
  const task = fc.record({
    title: words,
    done: fc.boolean(),
    files: fc.array(name, { maxLength: 3 }),
    test: name,
    message: name,
    criteria: fc.array(words, { maxLength: 2 }),
    hasExample: fc.boolean(),
  });
  const style = fc.record({
    word: fc.constantFrom('Task', 'TASK', 'Aufgabe', '任务'),
    separator: fc.constantFrom(': ', '：', ' — ', ' - ', '. '),
    hashes: fc.constantFrom('###', '####'),
    box: fc.constantFrom('', '- [ ] '),
    arrow: fc.constantFrom('→', '->'),
    gap: fc.constantFrom('\n', '\n\n'),
    start: fc.constantFrom('', '\uFEFF', '---\ntopic: fruit\n---\n'),
    lineEnd,
  });
  fc.assert(
    fc.property(
      words,
      some(fc.record({ title: words, prTitle: words, tasks: some(task, 3) }), 3),
      style,
      (title, prs, style) => {
        const { word, separator, hashes, box, arrow } = style;
        const all = prs.flatMap(({ tasks }, group) => tasks.map((task) => ({ ...task, group })));
        const render = (task, index) => [
          `${hashes} ${task.done ? '✅ ' : ''}${word} ${index + 1}${separator}${task.title}`,
          '**Files:**',
          ...task.files.map((file) => `- Create: \`src/${file}.go\``),
          `${box}**Step 1: Write it**`,
          ...(task.hasExample ? [MARKDOWN_EXAMPLE] : []),
          `${box}**Step 2: Verify**`,
          `Run: \`go test ./x${task.test}\``,
          `${box}**Step 3: Commit**`,
          fence('bash', `git commit -m "feat: ${task.message}"`),
          '**Acceptance Criteria:**',
          ...task.criteria.map((criterion) => `- [ ] ${criterion}`),
        ];
        const sections = prs.flatMap((pr, group) => [
          `## PR ${group + 1}${separator}${pr.title}`,
          ...all.flatMap((task, index) => (task.group === group ? render(task, index) : [])),
          `${arrow} Open PR: "${pr.prTitle}"`,
        ]);
        const text = (style.start + [`# ${title}`, ...sections].join(style.gap)).replaceAll('\n', style.lineEnd);
        expect(readPlan(text)).toMatchObject({
          title,
          groups: prs.map(({ title, prTitle }) => ({ title, prTitle })),
          tasks: all.map((task, index) => ({
            id: String(index + 1),
            title: task.title,
            group: task.group,
            done: task.done,
            files: task.files.map((file) => ({ path: `src/${file}.go` })),
            checks: [`go test ./x${task.test}`],
            commitMessage: `feat: ${task.message}`,
            acceptance: task.criteria,
          })),
        });
        expect(checkPlan(text)).toEqual([]);
      },
    ),
    RUNS,
  );
});

it("reads back a checklist, and ticking one group closes that group's required items alone", () => {
  const item = fc.record({ title: words, done: fc.boolean(), optional: fc.boolean() });
  const dialects = [
    { group: (id, title) => `## Phase ${id}: ${title}`, id: (group, at) => `T${group}0${at}`, indent: '' },
    { group: (id, title) => `## ${id}. ${title}`, id: (group, at) => `${group}.${at}`, indent: '' },
    ...['', '  ', '\t'].map((indent) => ({
      group: (id, title) => `- [ ] ${id}. ${title}`,
      id: (group, at) => `${group}.${at}`,
      indent,
    })),
  ];
  const groups = some(fc.record({ title: words, items: some(item, 4) }), 4);
  fc.assert(
    fc.property(groups, fc.constantFrom(...dialects), lineEnd, fc.nat(), (groups, dialect, lineEnd, pick) => {
      const items = groups.flatMap(({ items }, group) =>
        items.map((item, at) => ({ ...item, group, id: dialect.id(group + 1, at + 1) })),
      );
      const lines = groups.flatMap(({ title }, group) => [
        dialect.group(group + 1, title),
        ...items
          .filter((item) => item.group === group)
          .map(
            ({ id, title, done, optional }) =>
              `${dialect.indent}- [${done ? 'x' : ' '}]${optional ? '*' : ''} ${id} ${title}`,
          ),
      ]);
      const text = ['# Tasks', ...lines].join(lineEnd);
      const listed = (text) =>
        readPlan(text).tasks.map(({ id, title, group, done, optional = false }) => ({
          id,
          title,
          group,
          done,
          optional,
        }));
      expect(listed(text)).toEqual(items);

      const { tasks } = readPlan(text, { unit: 'group', optional: false });
      const required = items.filter(({ optional }) => !optional);
      expect(tasks.map(({ id }) => Number(id) - 1)).toEqual([...new Set(required.map(({ group }) => group))]);
      const task = tasks[pick % tasks.length];
      const closes = (item) => !item.optional && String(item.group + 1) === task?.id;
      expect(listed(withTicks(text, task?.boxes ?? []))).toEqual(
        items.map((item) => ({ ...item, done: item.done || closes(item) })),
      );
    }),
    RUNS,
  );
});
