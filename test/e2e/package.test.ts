import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/system/environment/environment.ts';
import { testBox } from '../support/box.ts';

test('the packed package installs with no dependencies and no warning, and its demo runs and leaves nothing behind', async () => {
  const box = testBox();
  const [source, prefix, temporary] = ['source', 'prefix', 'tmp'].map((name) => join(box.root, name));
  for (const path of ['package.json', 'package-lock.json', 'scripts', 'src'])
    cpSync(path, join(source, path), { recursive: true });
  symlinkSync(resolve('node_modules'), join(source, 'node_modules'));
  mkdirSync(temporary);
  const npm = (...args) =>
    spawnSync(findProgram('npm', { PATH: process.env.PATH }, '/'), [...args, '--offline', '--no-update-notifier'], {
      cwd: source,
      env: box.env,
      encoding: 'utf8',
    });
  const tarball = join(source, npm('pack', '--silent').stdout.trim());
  expect(box.read(join(source, 'package.json'))).toBe(box.read(resolve('package.json')));
  expect(npm('install', '--global', '--prefix', prefix, tarball)).toMatchObject({
    status: 0,
    stderr: '',
  });

  const dist = join(prefix, 'lib/node_modules/klique/dist');
  expect(JSON.parse(box.read(join(dist, 'config.schema.json'))).properties.verify.type).toBe('array');
  expect(box.read(join(dist, 'THIRD-PARTY-NOTICES.txt'))).toMatch(/^commander \d/m);
  expect(existsSync(join(prefix, 'bin/klique'))).toBe(true);

  const { code, stdout, stderr } = await box.kliqueWith(
    { bin: join(prefix, 'bin/kq'), cwd: temporary, env: { TMPDIR: temporary } },
    'demo',
  );
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toMatch(
    /scripted[\s\S]*Task 2: check failed[\s\S]*Task 3: the spec reviewer asks for changes[\s\S]*3 tasks implemented/,
  );
  expect(stdout.match(/^ {2}[0-9a-f]{7} feat: /gm)).toHaveLength(3);
  expect(readdirSync(temporary)).toEqual([]);

  const terminal = box.terminal(`TMPDIR=${temporary} klique demo --ask`);
  await terminal.sees('yes / no >');
  terminal.tmux('kill-session', '-t', terminal.target);
  await box.until('the demo to clear up after its closed terminal', () => readdirSync(temporary).length === 0);
});
