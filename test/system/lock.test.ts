import { closeSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findProgram } from '../../src/system/environment/environment.ts';
import { tryLock } from '../../src/system/lock.ts';

const PERL = findProgram('perl', process.env, '/');

test.skipIf(!PERL)('with no flock, as on macOS, a lock has one holder until it is closed', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'kq-'));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  symlinkSync(PERL, join(folder, 'perl'));
  vi.stubEnv('PATH', folder);
  const path = join(folder, 'lock');

  const first = await tryLock(path);
  expect([first, await tryLock(path)]).toEqual([expect.any(Number), null]);
  closeSync(first);
  const second = await tryLock(path);
  expect(second).toEqual(expect.any(Number));
  closeSync(second);
});
