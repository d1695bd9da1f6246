import { spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { expect, inject, onTestFinished, test, vi } from 'vitest';
import { Git } from '../../src/system/git/git.ts';
import { endProcesses } from '../../src/system/processes/end.ts';
import { clearStaleLocks } from '../../src/worktree/stale-locks.ts';
import { testBox } from '../support/box.ts';
import { isAlive } from '../support/until.ts';

// klique takes the paths that it has for macOS. The processes are real, and stand-ins for ps and lsof tell of them.
vi.mock('node:fs', async (original) => {
  const fs = await original();
  return {
    ...fs,
    existsSync: (path) => !(process.env.NO_PROC && String(path).startsWith('/proc/')) && fs.existsSync(path),
  };
});

const linuxTest = test.runIf(process.platform === 'linux');

function likeMacOs() {
  const box = testBox();
  const script = (name, lines) => box.write(`../bin/${name}`, `#!/bin/sh\n${lines}\n`);
  script(
    'lsof',
    `for last; do :; done
    for pid in $(echo $last | tr , ' '); do printf 'p%s\\nfcwd\\nn%s\\n' $pid "$(readlink /proc/$pid/cwd)"; done`,
  );
  script('ps', `[ "$1" = -xEww ] && exec sh '${box.root}/rows.sh'; exec '${inject('tools')}/ps' "$@"`);
  // Only the test's own processes, each as an orphan. Apple's programs show no environment.
  box.write(
    '../rows.sh',
    `for mark in '${box.root}'/marks/*; do
      pid=$(cat $mark); row=$('${inject('tools')}/ps' -o stat=,command= -p $pid) || continue
      case $mark in *open*) row="$row $(tr '\\0' ' ' < /proc/$pid/environ)";; esac
      echo "$pid 1 $row"
    done`,
  );
  vi.stubEnv('PATH', box.env.PATH);
  vi.stubEnv('NO_PROC', '1');
  onTestFinished(() => vi.unstubAllEnvs());
  return box;
}

function start(box, argv, options) {
  const child = spawn(argv[0], argv.slice(1), { env: box.env, ...options });
  onTestFinished(() => child.kill('SIGKILL'));
  return child;
}

linuxTest('an orphan whose mark is hidden is ended if it works in the worktree, and no other is', async () => {
  const box = likeMacOs();
  mkdirSync(`${box.repo}-other`);
  const marked = { ...box.env, KLIQUE_MARK: 'run/t1' };
  const processes = {
    hidden: { cwd: `${box.repo}/docs`, env: marked },
    'open-marked': { cwd: '/', env: marked },
    elsewhere: { cwd: `${box.repo}-other` },
    'open-persons': { cwd: box.repo },
    multiplexer: { cwd: box.repo, argv0: 'tmux' },
  };
  const pids = Object.entries(processes).map(([name, options]) => {
    const { pid } = start(box, ['sleep', '600'], options);
    box.write(`../marks/${name}`, String(pid));
    return [name, pid];
  });
  await endProcesses('run/t1', null, box.repo);
  vi.unstubAllEnvs();
  expect(pids.filter(([, pid]) => isAlive(pid)).map(([name]) => name)).toEqual([
    'elsewhere',
    'open-persons',
    'multiplexer',
  ]);
});

linuxTest('a stale lock goes though gits live elsewhere or only read, and stays while one works there', async () => {
  const box = likeMacOs();
  const worktree = `${box.root}/worktree`;
  box.git('worktree', 'add', '-qb', 'work', worktree);
  spawnSync('git', ['init', '-q', `${box.root}/unrelated`], { env: box.env });
  start(box, ['git', 'hash-object', '--stdin'], { cwd: `${box.root}/unrelated` });
  start(box, ['git', '-c', 'core.quotePath=false', 'cat-file', '--batch'], { cwd: worktree });
  const lock = `${box.repo}/.git/worktrees/worktree/index.lock`;
  const site = { repo: box.repo, path: worktree, branch: 'work', checkout: new Git(box.repo, box.env), note: () => {} };
  const staysLocked = async () => {
    box.write(lock, '');
    await clearStaleLocks(site);
    return existsSync(lock);
  };
  expect(await staysLocked()).toBe(false);
  start(box, ['git', 'hash-object', '--stdin'], { cwd: worktree });
  expect(await staysLocked()).toBe(true);
});
