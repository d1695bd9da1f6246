import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { inject } from 'vitest';
import { BACKLOG, pathOf } from './install.ts';

/** Links the tests' own `backlog` into a new folder, to be put on a PATH, and returns that folder. */
export function linkBacklog(folder) {
  mkdirSync(folder, { recursive: true });
  symlinkSync(pathOf(BACKLOG), join(folder, 'backlog'));
  return folder;
}

/** git and backlog in the folder `root`, with a home folder beside it and an environment built from nothing. */
export function backlogTools(root) {
  const home = join(root, '..', 'home');
  const env = { HOME: home, PATH: `${linkBacklog(join(home, 'bin'))}:${inject('tools')}` };
  const run = (program, args) =>
    execFileSync(program, args, { cwd: root, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  const git = (...args) => run('git', args);
  const backlog = (...args) => run('backlog', args);
  git('config', '--global', 'user.name', 'Test User');
  git('config', '--global', 'user.email', 'test@example.com');
  return { env, git, backlog, json: (...args) => JSON.parse(backlog(...args, '--json')) };
}
