import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ADAPTERS } from '../src/agents/adapters.ts';
import { configFileSchema } from '../src/project/config/schema.ts';
import { BINDINGS, labelOf } from '../src/tui/bindings.ts';
import { CHOICES } from '../src/workflow/questions/choices.ts';

const PAGES = ['README.md', ...readdirSync('docs', { recursive: true }).map((name) => join('docs', name))].filter(
  (path) => path.endsWith('.md'),
);

const read = (path) => readFileSync(path, 'utf8');
const prose = (path) => read(path).replace(/^(`{3,})[\s\S]*?^\1$/gm, '');
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
const anchorsIn = (path) => [...prose(path).matchAll(/^#+ (.*)/gm)].map(([, heading]) => anchorOf(heading));

test('every link in the manual leads to a file and a heading, and every page is linked', () => {
  const links = PAGES.flatMap((page) =>
    [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, file, anchor]) => ({
      page,
      target: file ? join(dirname(page), file) : page,
      anchor,
    })),
  );
  const isGood = ({ target, anchor }) => existsSync(target) && (!anchor || anchorsIn(target).includes(anchor));
  expect(links.filter((link) => !isGood(link))).toEqual([]);
  const isLinked = (path) => links.some(({ page, target }) => target === path && page !== path);
  expect(PAGES.filter((path) => !isLinked(path))).toEqual(['README.md']);
});

test('each source file that the architecture names exists', () => {
  const paths = [...read('docs/architecture.md').matchAll(/`((?:src|test)\/[^`]+)`/g)].map(([, path]) => path);
  expect(paths.length).toBeGreaterThan(0);
  expect(paths.filter((path) => !existsSync(path))).toEqual([]);
});

test('the manual has each setting once, each kind of question, and the version of each CLI', () => {
  const firstCells = (path) =>
    read(path)
      .match(/^\|[^|]*/gm)
      .join()
      .match(/(?<=`)\w+(?=`)/g);
  const settings = Object.keys(configFileSchema.shape).filter((key) => key !== '$schema');
  const listed = firstCells('docs/config.md').filter((word) => settings.includes(word));
  expect(listed.toSorted()).toEqual(settings.toSorted());
  expect(firstCells('docs/running.md')).toEqual(expect.arrayContaining(Object.keys(CHOICES)));
  for (const { name, advice } of ADAPTERS.filter(({ advice }) => advice))
    expect(read('docs/agents.md')).toContain(`| \`${name}\` | ${advice.testedVersion} |`);
});

test('the keys in docs/tui.md are made from the bindings (npx vitest run test/docs.test.ts -u rewrites them)', async () => {
  const sections = [...new Set(BINDINGS.map(({ section }) => section))].map((name) => {
    const rows = BINDINGS.filter(({ section }) => section === name).map(
      (binding) => `| \`${labelOf(binding)}\` | ${binding.does} |`,
    );
    return `### ${name}\n\n| key | does |\n|---|---|\n${rows.join('\n')}\n`;
  });
  const [written] = /^[\s\S]*-->\n\n/.exec(read('docs/tui.md'));
  await expect(written + sections.join('\n')).toMatchFileSnapshot('../docs/tui.md');
});
