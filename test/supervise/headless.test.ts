import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Headless } from '../../src/supervise/hosts/headless.ts';

test('a launcher that has opened its exit file, and not yet written the status, is still alive', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'kq-headless-'));
  const host = new Headless(folder);
  await host.spawn(['sleep', '600'], 'first');
  const { pid } = await host.pane();
  onTestFinished(() => {
    process.kill(pid, 'SIGKILL');
    rmSync(folder, { recursive: true });
  });
  writeFileSync(join(folder, 'first', 'exit'), '');
  expect((await host.pane()).isDead).toBe(false);
  writeFileSync(join(folder, 'first', 'exit'), '0\n');
  expect((await host.pane()).isDead).toBe(true);
});

test.each([
  [
    [
      { type: 'system', subtype: 'init', tools: ['Bash'] },
      { type: 'assistant', message: { content: [{ type: 'tool_use', input: { command: 'npm test' } }] } },
      { type: 'assistant', message: { content: [{ type: 'text', text: 'No credit\nis left.' }] } },
      { type: 'result', is_error: true, result: 'No credit\nis left.' },
    ],
    'npm test\nNo credit is left.',
  ],
  [[{ type: 'turn.started' }, { type: 'turn.failed', error: { message: 'Gone.' } }], 'Gone.'],
  [[{ type: 'error', error: { name: 'APIError', data: { message: 'Refused.' } } }], 'Refused.'],
  [['I am ', 'stuck.'].map((content) => ({ type: 'message', content, delta: true })), 'I am stuck.'],
  [[{ type: 'user', message: { content: 'x'.repeat(30_000) } }], '[… about 10 KB left out …]'],
  [[{ count: 1 }, { count: 1 }], '{"count":1}\n{"count":1}'],
])('a question quotes the words of JSON events, and other output as it is: %#', async (events, words) => {
  const folder = mkdtempSync(join(tmpdir(), 'kq-headless-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, 'first'));
  writeFileSync(join(folder, 'first', 'stdout.log'), events.map((event) => `${JSON.stringify(event)}\n`).join(''));
  writeFileSync(join(folder, 'first', 'stderr.log'), 'It died.\n');
  expect(await new Headless(folder).scrollback({ attempt: 'first' })).toBe(`${words}\nIt died.`);
});
