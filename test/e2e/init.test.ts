import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';

const CONFIG = '.klique/config.json';

function project() {
  const box = testBox({ files: { 'package.json': '{"scripts":{"test":"jest"}}', 'package-lock.json': '' } });
  box.configure({ default_program: undefined });
  for (const name of ['codex', 'pi', 'npm']) box.program(name, 'mark ran');
  return box;
}

const HAS_SANDBOX = process.platform === 'linux';

async function answerSandbox(terminal, answer) {
  if (!HAS_SANDBOX) return;
  await terminal.sees('Turn it on?');
  terminal.type(answer);
}

test('with no terminal, init adds what is missing, keeps the rest, and runs nothing', async () => {
  const box = project();
  const old = '  // We need no set-up.\n  "setup": [], /* ours */\n  "of_a_later_klique": 1,\n}\n';
  box.write(CONFIG, `{\n${old}`);
  box.write('package.json', '{"scripts":{"test":"jest","lint":"eslint . --fix"}}');
  await box.expectExit(0, 'init');
  const text = box.read(CONFIG);
  expect(text).toContain('// No check lints: "npm run lint" rewrites files.');
  expect(text.endsWith(old)).toBe(true);
  expect(parse(text)).toMatchObject({
    default_program: expect.stringMatching(/^codex --sandbox workspace-write [^=]*$/),
    setup: [],
    verify: ['npm test'],
  });
  expect((await box.expectExit(0, 'init', '--yes')).stdout).toContain('nothing to add');
  expect([box.read(CONFIG), existsSync(join(box.root, 'marks/ran'))]).toEqual([text, false]);

  box.write(CONFIG, '{ "verify": [');
  expect((await box.expectExit(2, 'init', '--yes')).stderr).toContain('config.json:1');
  expect(box.read(CONFIG)).toBe('{ "verify": [');
});

test('on a terminal a bypass can be chosen and a command edited, and Ctrl-C writes nothing', async () => {
  const box = project();
  const first = box.terminal('klique init');
  await answerSandbox(first, 'y');
  await first.sees('Which?');
  first.press('C-c');
  await first.sees('[exit 130]');
  expect(existsSync(join(box.repo, CONFIG))).toBe(false);

  const terminal = box.terminal('klique init');
  await answerSandbox(terminal, 'n');
  await terminal.sees(/1 +codex\n +2 +pi\n +Which\?/);
  terminal.type('9');
  await terminal.sees(/from 1 to 2.*\n +Which\?/);
  terminal.press('Enter');
  await terminal.sees(/anywhere, as you[\s\S]*Which\?/);
  terminal.type(/(\d) .*anywhere, as you/.exec(terminal.screen())[1]);
  await terminal.sees('$ npm ci');
  terminal.type('y');
  await terminal.sees('$ npm test');
  terminal.type(' -- --ci');
  await terminal.sees('[exit 0]');
  expect(parse(box.read(CONFIG))).toEqual({
    default_program: expect.stringContaining('bypass'),
    setup: ['npm ci'],
    verify: ['npm test -- --ci'],
  });
});

test('with no agent installed, init takes the command of any other', async () => {
  const box = testBox();
  box.configure({ default_program: undefined, setup: ['true'], verify: ['true'] });
  const terminal = box.terminal('klique init');
  await answerSandbox(terminal, 'n');
  await terminal.sees(/No agent was found[\s\S]*Command/);
  terminal.type('./my-agent --fast');
  await terminal.sees('[exit 0]');
  expect(parse(box.read(CONFIG))).toEqual({ default_program: './my-agent --fast' });
});

test('init writes checkers and rewriters, suggests slow tests in a comment, and doctor lists them all', async () => {
  const scripts = { test: 'jest', lint: 'eslint .', format: 'prettier --write .', e2e: 'playwright test' };
  const box = testBox({ files: { 'package.json': JSON.stringify({ scripts }) } });
  expect((await box.expectExit(0, 'init', '--yes')).stdout).toMatch(/Slow checks.*npm run e2e/);
  const written = { format: ['npm run format'], verify: ['npm run lint', 'npm test'] };
  expect(parse(box.read(CONFIG))).toEqual(written);

  box.write(CONFIG, box.read(CONFIG).replace('// "verify_delivery"', '"verify_delivery"'));
  const { stdout } = await box.expectExit(0, 'doctor');
  expect(stdout).toMatch(/checks +npm run lint; npm test\n.*slow checks +npm run e2e\n.*format +npm run format/);
});
