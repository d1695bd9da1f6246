import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { generatedPages } from '../scripts/docs/pages.ts';
import { settingReference } from '../scripts/docs/settings.ts';
import { ADAPTERS } from '../src/agents/adapters.ts';
import { program } from '../src/cli/program.ts';
import { configFileSchema, jsonSchema } from '../src/project/config/schema.ts';
import { CHOICES } from '../src/workflow/questions/choices.ts';

const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync('docs', { recursive: true }).map((name) => join('docs', name)),
].filter((path) => path.endsWith('.md'));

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
  expect(PAGES.filter((path) => path !== 'README.md' && !isLinked(path))).toEqual([]);
});

test('each source file that the architecture names exists', () => {
  const paths = [...read('docs/architecture.md').matchAll(/`((?:src|test)\/[^`]+)`/g)].map(([, path]) => path);
  expect(paths.length).toBeGreaterThan(0);
  expect(paths.filter((path) => !existsSync(path))).toEqual([]);
});

test('the manual has each kind of question, and the version of each CLI', () => {
  const firstCells = read('docs/questions.md')
    .match(/^\|[^|]*/gm)
    .join()
    .match(/(?<=`)\w+(?=`)/g);
  expect(firstCells).toEqual(expect.arrayContaining(Object.keys(CHOICES)));
  for (const { name, advice } of ADAPTERS.filter(({ advice }) => advice))
    expect(read('docs/agents.md')).toContain(`| \`${name}\` | ${advice.testedVersion} |`);
});

test('each command line in the manual has a real command, and only flags of that command', () => {
  const lines = PAGES.flatMap((page) => [
    ...[...read(page).matchAll(/^```sh\n([^`]*)```/gm)].flatMap(
      ([, script]) => script.match(/^klique [a-z][^#|\n]*/gm) ?? [],
    ),
    ...(prose(page).match(/(?<=`)klique [a-z][^`]*(?=`)/g) ?? []),
  ]);
  const isReal = (line) => {
    const [, name, ...words] = line.replace(/'[^']*'|"[^"]*"/g, 'TEXT').split(/\s+/);
    const top = program.commands.find((command) => command.name() === name);
    const command = top?.commands.find((inner) => inner.name() === words[0]) ?? top;
    const flags = ['--help', ...(command?.options.flatMap(({ long, short }) => [long, short]) ?? [])];
    // Agents' hooks call `klique hook`, which skips the parser.
    return name === 'hook' || (command && words.every((word) => !/^--?[a-z]/.test(word) || flags.includes(word)));
  };
  expect(lines.length).toBeGreaterThan(100);
  expect(lines.filter((line) => !isReal(line))).toEqual([]);
});

test('each config that the manual shows is valid', () => {
  const configs = PAGES.flatMap((page) => [...read(page).matchAll(/^```jsonc?\n(\{[^`]*)```/gm)])
    .map(([, text]) => parse(text))
    .filter((value) => Object.keys(value).some((key) => key in configFileSchema.shape));
  expect(configs.length).toBeGreaterThan(10);
  for (const config of configs)
    expect(configFileSchema.strict().safeParse(config).error?.issues, JSON.stringify(config)).toBeUndefined();
});

test.each(generatedPages('.'))('$path is as the code would have it (npm run docs rewrites it)', ({ path, text }) => {
  expect(read(path)).toBe(text);
});

test('the list of settings has each one once', () => {
  const [general] = read('docs/settings.md').split('\n### ');
  const settings = Object.keys(configFileSchema.shape).filter((key) => key !== '$schema');
  expect(general.match(/(?<=^\| `)\w+(?=`)/gm).toSorted()).toEqual(settings.toSorted());
});

test('a setting with no description is refused, also inside another', () => {
  const schema = jsonSchema();
  delete schema.properties.budget.properties.usd.description;
  expect(() => settingReference(schema)).toThrow('The setting budget.usd has no description.');
});
