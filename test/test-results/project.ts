import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { runCommand } from '../../src/system/runner/process-group.ts';
import { probeTests } from '../../src/test-results/probe.ts';
import { folderWith } from '../support/folder-with.ts';

const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;

/** A worktree with these files, at a path with a space. `runner` has an `env` and perhaps `nodeModules`. */
export function project(files, runner = {}) {
  const root = folderWith(Object.fromEntries(Object.entries(files).map(([path, text]) => [`my work/${path}`, text])));
  const [worktree, home] = [join(root, 'my work'), join(root, 'home')];
  for (const folder of [worktree, home]) mkdirSync(folder, { recursive: true });
  if (runner.nodeModules) symlinkSync(runner.nodeModules, join(worktree, 'node_modules'));
  const base = { PATH, HOME: home, TMPDIR: root, LANG: 'C.UTF-8', npm_config_update_notifier: 'false', ...runner.env };
  const logPath = join(root, 'check.log');
  const start = (command, env) =>
    runCommand(['/bin/sh', '-c', command], {
      cwd: worktree,
      env,
      logPath,
      timeoutMs: 300_000,
      abort: new AbortController().signal,
    });

  /** Runs a check as the engine does. `tests` has a sorted line for each test. */
  async function run(command, { isPassive = false, env: own = {} } = {}) {
    const env = { ...base, ...own };
    const probe = probeTests({ command, worktree, folder: join(root, 'the check.tests'), env, isPassive });
    const { code } = await start(command, { ...env, ...probe.variables });
    const { results, tookEffect } = await probe.read(logPath);
    const tests = results?.tests?.map(({ name, file, status }) => `${status}: ${name}${file ? ` (${file})` : ''}`);
    const counts = results && [results.passed, results.failed, results.skipped];
    const log = readFileSync(logPath, 'utf8');
    return { code, results, tookEffect, counts, tests: tests?.sort() ?? null, log, variables: probe.variables };
  }

  return {
    worktree,
    home,
    run,
    /** Also runs it with no probe, and expects the same exit status. */
    async runBothWays(command, options = {}) {
      const bare = await start(command, { ...base, ...options.env });
      const probed = await run(command, options);
      expect(probed.code, probed.log).toBe(bare.code);
      return probed;
    },
    write: (path, text) => writeFileSync(join(worktree, path), text),
    read: (path) => readFileSync(join(worktree, path), 'utf8'),
  };
}
