import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { removeTempFilesOfHome } from '../../src/engine/clean/temp-files.ts';
import { Home } from '../../src/store/home.ts';
import { makeTempFolder } from '../../src/system/temp-files.ts';
import { folderWith } from '../support/folder-with.ts';

test('a new temporary folder takes the place of those that a dead process left, and of no others', () => {
  const { pid: dead } = spawnSync(process.execPath, ['--version']);
  const kept = [`klique-probe-${process.pid}-aaaaaa`, `other-probe-${dead}-aaaaaa`];
  const names = [...kept, `klique-probe-${dead}-aaaaaa`];
  const folder = folderWith(Object.fromEntries(names.map((name) => [`${name}/file`, ''])));
  vi.stubEnv('TMPDIR', folder);
  onTestFinished(() => vi.unstubAllEnvs());
  const made = basename(makeTempFolder('probe'));
  expect(readdirSync(folder).sort()).toEqual([...kept, made].sort());
});

test("an engine clears the half-written files of a repository's record and of the far runs", () => {
  const { pid: dead } = spawnSync(process.execPath, ['--version']);
  const names = ['repositories/a/look.json', `repositories/a/workers.json.${dead}.tmp`, `far-runs.json.${dead}.tmp`];
  const folder = folderWith(Object.fromEntries(names.map((name) => [name, ''])));
  removeTempFilesOfHome(new Home(folder), [], []);
  expect(readdirSync(folder, { recursive: true }).filter((path) => path.includes('.json'))).toEqual([names[0]]);
});
