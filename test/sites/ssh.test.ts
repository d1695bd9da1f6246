import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { LOGIN_SHELL } from '../../scripts/sshd.mjs';
import { sshTransport } from '../../src/sites/ssh.ts';

function transport(given = {}) {
  const settings = { kind: 'ssh', ...given };
  return sshTransport(settings, { host: 'spare', id: 'site', first: settings, env: {} });
}

test('each word of a command arrives as it is, through both shells', async () => {
  const home = mkdtempSync(join(tmpdir(), 'kq-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  writeFileSync(join(home, 'shell'), LOGIN_SHELL, { mode: 0o755 });
  writeFileSync(join(home, '.profile'), '');
  const word = fc.string({ unit: fc.constantFrom(...'\'"\\$`!%\n *~;&|()#-é😀a07') });
  const arrives = fc.asyncProperty(fc.array(word, { minLength: 1, maxLength: 4 }), async (words) => {
    const line = (await transport().argv(['/bin/sh', '-c', 'printf "%s\\0" "$@"', 'sh', ...words], false)).at(-1);
    const env = { HOME: home, SHELL: join(home, 'shell') };
    expect(execFileSync('/bin/sh', ['-c', line], { env, encoding: 'utf8' }).split('\0').slice(0, -1)).toEqual(words);
  });
  await fc.assert(arrives, { seed: 1, numRuns: 40 });
});

test('only a connection with a terminal may prompt', async () => {
  expect(await transport().argv(['true'], false)).toContain('BatchMode=yes');
  expect(await transport().argv(['true'], true)).not.toContain('BatchMode=yes');
});

test.each([
  [undefined, '.klique-sites/site'],
  ['~', 'site'],
  ['~/work', 'work/site'],
  ['/data/', '/data/site'],
])('the folder %s puts a site in %s', (folder, expected) => {
  expect(transport({ folder }).folder).toBe(expected);
});
