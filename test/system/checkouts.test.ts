import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkoutsBeside } from '../../src/system/environment/checkouts.ts';
import { folderWith } from '../support/folder-with.ts';

test('from any working tree, the others of its repository are found, but not a deleted one or a bare repository', () => {
  const root = folderWith({ '.gitconfig': '[user]\nname = A\nemail = a@example.com\n' });
  const at = (...names) => names.map((name) => join(root, name));
  const env = { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (line) => execFileSync('git', line.split(' '), { cwd: root, env, stdio: 'pipe' });
  git('init main');
  git('-C main commit --allow-empty -m Start');
  for (const name of ['linked', 'deleted']) git(`-C main worktree add ../${name}`);
  rmSync(join(root, 'deleted'), { recursive: true });
  git('clone --bare main bare.git');
  git('-C bare.git worktree add ../of-bare');

  expect(at('main', 'linked', 'of-bare', 'missing').map(checkoutsBeside)).toEqual([
    at('main', 'linked'),
    at('linked', 'main'),
    at('of-bare'),
    at('missing'),
  ]);
});
