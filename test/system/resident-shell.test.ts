import { closeSync, existsSync } from 'node:fs';
import { expect, inject, onTestFinished, test } from 'vitest';
import { tryLock } from '../../src/system/lock.ts';
import { MAX_INPUT_LENGTH, ResidentShell } from '../../src/system/resident-shell.ts';
import { folder } from '../project/trackers/folder.ts';

function shellOf(lock) {
  const shell = new ResidentShell({ PATH: inject('tools'), OWN: 'own' }, lock);
  onTestFinished(() => shell.close());
  return shell;
}

test('arguments and variables arrive as they are, and never run', async () => {
  const box = folder({});
  const hostile = `'"; touch ${box.path('ran')}; $(touch ${box.path('ran')}) \`x\` }\n{ # é \\`;
  const script = 'printf "%s|%s|%s|%s" "$1" "$2" "$OWN" "$MORE"';
  const shell = shellOf();
  const { stdout } = await shell.run('sh', ['-c', script, 'sh', hostile, ''], { variables: { MORE: hostile } });
  expect(stdout).toBe(`${hostile}||own|${hostile}`);
  expect(existsSync(box.path('ran'))).toBe(false);
  expect((await shell.run('sh', ['-c', 'printf %s "$MORE"'])).stdout).toBe('');
  await expect(shell.run('ls', ['a\0b'])).rejects.toThrow('NUL');
});

test('each of several programs gets its own status and output, of any size and in any encoding', async () => {
  const shell = shellOf();
  const [large, failed, raw, reader] = await Promise.all([
    shell.run('seq', ['300000']),
    shell.run('sh', ['-c', 'echo why >&2; exit 200']),
    shell.run('sh', ['-c', 'printf "\\377\\0"'], { encoding: 'latin1' }),
    shell.run('cat', []),
  ]);
  expect(large.stdout).toBe(Array.from({ length: 300_000 }, (_, index) => `${index + 1}\n`).join(''));
  expect(failed).toEqual({ code: 200, stdout: '', stderr: 'why\n' });
  expect(raw.stdout).toBe('\xff\0');
  expect(reader).toEqual({ code: 0, stdout: '', stderr: '' });
});

test('a missing program is named, and a killed shell fails one command and no more', async () => {
  const shell = shellOf();
  await expect(shell.run('no-such-program', [])).rejects.toThrow('klique needs no-such-program');
  await expect(shell.run('sh', ['-c', 'kill -KILL $PPID'])).rejects.toThrow('was killed');
  expect((await shell.run('sh', ['-c', 'echo again'])).stdout).toBe('again\n');
});

test('it holds a lock until it is closed, and its programs do not inherit it', async () => {
  const path = folder({}).path('lock');
  const lock = await tryLock(path);
  const shell = shellOf(lock);
  expect((await shell.run('sh', ['-c', ': >&3'])).code).not.toBe(0);
  closeSync(lock);
  expect(await tryLock(path)).toBeNull();
  await shell.close();
  closeSync(await tryLock(path));
  await expect(shell.run('ls', [])).rejects.toThrow('closed');
});

test('a program that fails does not end a shell that has inherited errexit', async () => {
  const shell = shellOf();
  await shell.run('set', ['-e']);
  expect((await shell.run('sh', ['-c', 'exit 3'])).code).toBe(3);
});

test('input arrives byte for byte, and never runs', async () => {
  const shell = shellOf();
  const bytes = String.fromCharCode(...Array.from({ length: 256 }, (_, byte) => byte));
  expect((await shell.run('cat', [], { input: bytes, encoding: 'latin1' })).stdout).toBe(bytes);
  for (const input of ['-v', '%s%n\\c', "'; echo ran; '", '\x001\n\n', 'é 字', ''])
    expect((await shell.run('cat', [], { input })).stdout).toBe(input);
  const unread = await shell.run('sh', ['-c', 'exit 3'], { input: 'x'.repeat(MAX_INPUT_LENGTH) });
  expect(unread).toEqual({ code: 3, stdout: '', stderr: '' });
});

test('a program need not wait for another, and the lock is held until both have ended', async () => {
  const box = folder({});
  const lock = await tryLock(box.path('lock'));
  const shell = shellOf(lock);
  await shell.run('mkfifo', [box.path('fifo')]);
  const reading = shell.run('cat', [box.path('fifo')]);
  const writing = shell.run('sh', ['-c', 'echo met > "$1"', 'sh', box.path('fifo')]);
  await shell.close();
  closeSync(lock);
  expect([(await reading).stdout, (await writing).code]).toEqual(['met\n', 0]);
  const free = await tryLock(box.path('lock'));
  expect(free).not.toBeNull();
  closeSync(free);
});
