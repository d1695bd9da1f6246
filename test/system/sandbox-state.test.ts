import { mkdirSync, mkdtempSync, readlinkSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { stateRules } from '../../src/system/sandbox/state.ts';
import { variablesForWrapper } from '../../src/system/sandbox/wrapper.ts';

test("a wrapper gets a stand-in for a CLI's folder, with its settings read-only and links to what is kept", () => {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'kq-state-')));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const [path, folder, disk] = ['cli', 'sandbox', 'disk'].map((name) => join(root, name));
  for (const one of [join(path, 'snapshots'), folder, disk]) mkdirSync(one, { recursive: true });
  for (const name of ['settings.json', 'auth.json']) writeFileSync(join(path, name), '{}');
  symlinkSync(disk, join(path, 'projects'));

  const state = { path, kept: ['projects/mine/'], fresh: ['projects/', 'snapshots/'], logins: ['auth.json'] };
  const { KLIQUE_SANDBOX_MOUNTS } = variablesForWrapper({ rules: stateRules(state), network: 'open', folder });
  const [standIn, ...others] = KLIQUE_SANDBOX_MOUNTS.split('\n').map((line) => line.split(':'));
  expect(standIn).toEqual([expect.stringContaining(`${folder}/`), path, 'rw']);
  const same = (name, mode) => [name, name, mode];
  expect(others).toEqual([
    same(join(disk, 'mine'), 'rw'),
    same(join(path, 'klique', 'auth'), 'rw'),
    same(join(path, 'settings.json'), 'ro'),
  ]);
  expect(['auth.json', 'projects/mine'].map((name) => readlinkSync(join(standIn[0], name)))).toEqual([
    join(path, 'klique', 'auth', 'auth.json'),
    join(disk, 'mine'),
  ]);
});
