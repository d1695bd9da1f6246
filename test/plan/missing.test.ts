import { expect, test } from 'vitest';
import { readPlan } from '../../src/plan/read.ts';
import { missingFrom } from '../../src/project/plans/missing.ts';
import { folderWith } from '../support/folder-with.ts';

const FILES = {
  '.git/HEAD': '',
  'lib/option.js': '',
  'scripts/verify.sh': '',
  'package.json': '{"scripts":{"test":"x","test:unit":"x"}}',
  Makefile: 'CC := cc\n.PHONY: lint\nlint vet: deps\n\tx\ntest-%:\n\tx\n',
  justfile: 'alias t := check\n@check *args:\n  x\n',
  'apps/web/package.json': '{"scripts":{"test:web":"x"}}',
  'apps/web/src/page.ts': '',
  'tools/Makefile': 'include other.mk\n',
};

const files = (...items) => `**Files:**\n${items.map((item) => `- ${item}`).join('\n')}`;
const run = (command) => `**Step 1: Verify**\n\nRun: \`${command}\`\nExpected: PASS`;
const planOf = (...bodies) => `# P\n\n${bodies.map((body, at) => `### Task ${at + 1}: Part\n\n${body}\n`).join('\n')}`;
const findings = (text, folder = '') => missingFrom(folderWith(FILES), { text, plan: readPlan(text), folder });

test('a file and a script that nothing makes are each told once, at their line', () => {
  const body = `${files('Modify: `lib/nonexistent.js:4-9`')}\n\n${run('npm run test:nosuch')}`;
  const rest = 'which does not exist, and neither this task nor an earlier one';
  for (const end of ['\n', '\r\n']) {
    expect(findings(planOf(body, body, files('Create: `lib/nonexistent.js`')).replaceAll('\n', end))).toMatchObject([
      { line: 6, severity: 'warning', message: `Task 1 modifies lib/nonexistent.js, ${rest} creates it.` },
      { line: 10, severity: 'warning', message: `Task 1 runs the npm script "test:nosuch", ${rest} adds it.` },
    ]);
  }
});

test.each([
  ['CI=1 npm run -s nosuch -- --x', 'npm script "nosuch"'],
  ['pnpm run nosuch --grep x', 'pnpm script "nosuch"'],
  ['pnpm lint', 'pnpm script "lint"'],
  ['yarn test:nosuch', 'yarn script "test:nosuch"'],
  ['cd apps/web && npm test', 'npm script "test"'],
  ['npm --prefix apps/web run test:unit', 'npm script "test:unit"'],
  ['make lint nosuch V=1', 'make target "nosuch"'],
  ['make CC', 'make target "CC"'],
  ['just nosuch arg', 'just recipe "nosuch"'],
  ['./scripts/nosuch.sh --quick', 'runs ./scripts/nosuch.sh'],
  ['npm test && bash scripts/nosuch.sh', 'runs scripts/nosuch.sh'],
  ['uv run python tools/nosuch.py', 'runs tools/nosuch.py'],
])('%s is missing', (command, what) => {
  expect(findings(planOf(run(command))).map(({ message }) => message)).toEqual([expect.stringContaining(what)]);
});

test.each([
  'npm run test:unit',
  'cd lib && npm test',
  'cd apps/web && pnpm test:web',
  'npm run test:web -w apps/web',
  'pnpm --filter web test:web',
  'yarn workspace web test:web',
  'npm run nosuch --if-present',
  'yarn vitest run',
  'pnpm install',
  'cd /elsewhere && npm run nosuch',
  'make -j4 vet test-unit',
  'make -C tools anything',
  'just t',
  'cd lib && just check x',
  'sh scripts/verify.sh',
  'node dist/cli.js',
  'node --test test/new.test.js',
  './myapp --version',
])('%s raises no alarm', (command) => {
  expect(findings(planOf(run(command)))).toEqual([]);
});

const MODIFY = files('Modify: `lib/new.js`');

test.each([
  ['an earlier task creates it', planOf(files('Create: `./lib/new.js`'), MODIFY)],
  ['an earlier task creates it in prose', planOf('Put the parser in lib/new.js.', MODIFY)],
  ['an earlier task renames to it', planOf(files('Rename: `lib/option.js` → `lib/new.js`'), MODIFY)],
  ['an earlier task creates its folder', planOf(files('Create: `lib/*.js`'), MODIFY)],
  ['an earlier task runs a generator', planOf('Run `npm create vite@latest .`', MODIFY)],
  ['the task is done', planOf(`${MODIFY}\n\n${run('make nosuch')}`).replace('Part', 'Part ✅')],
  ['it is a glob or a placeholder', planOf(files('Modify: `lib/**/*.ts`', 'Modify: `lib/<name>.js`'))],
  ['it is optional', planOf(files('Modify: `a/b.js` (if needed)', 'Modify: `a/c.js` (create if missing)'))],
  [
    'it is a short name, a new name or one of two',
    planOf(
      files(
        'Modify: `lib/option.js`, `b.js`',
        'Rework: `lib/option.js` → `lib/c.js`',
        'Modify: `lib/d.js` (or its sibling)',
      ),
    ),
  ],
  ['it lies outside', planOf(files('Modify: `~/.zshrc`', 'Modify: `/etc/x.conf`', 'Modify: `../other/a.js`'))],
  ['a symbol follows the path', planOf(files('Modify: `lib/option.js:parse()`'))],
  ['the task works in a package', planOf(`${files('Modify: `src/page.ts`')}\n\n${run('cd apps/web && npx tsc')}`)],
  [
    'the opening names the package',
    planOf(files('Modify: `src/page.ts`')).replace('\n', '\n\nAll is in `apps/web`.\n'),
  ],
  ['the task creates its script', planOf(`${files('Create: `scripts/new.sh`')}\n\n${run('sh ./scripts/new.sh')}`)],
  ['the task changes package.json', planOf(`${files('Modify: `package.json`')}\n\n${run('npm run test:e2e')}`)],
  ['an earlier task adds the target', planOf('Add an `e2e` target to the Makefile.', run('make e2e'))],
])('there is no alarm when %s', (_, text) => {
  expect(findings(text)).toEqual([]);
});

test('a missing file at the root, and the second of two paths, are told', () => {
  const text = planOf(files('Modify: `CHANGES.md:3` (at the top)', 'Modify: `lib/option.js`, `lib/gone.js`'));
  expect(findings(text).map(({ message }) => message.split(/[ ,]/)[3])).toEqual(['CHANGES.md', 'lib/gone.js']);
});

test("a package's plan is held against that package", () => {
  const text = planOf(`${files('Modify: `src/page.ts`')}\n\n${run('npm run test:web')}`);
  expect([findings(text, 'apps/web').length, findings(text).length]).toEqual([0, 2]);
});
