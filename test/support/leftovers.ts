import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect } from 'vitest';
import { until } from './until.ts';

const TEMPORARY = [
  /\.(tmp|klique-draft)$/,
  /\.git\/.*\.lock$/,
  /\.git\/worktrees\/[^/]+\/klique\/.*([0-9a-f]{8}-[0-9a-f-]{27}|frozen\.json)/,
  /-scratch$/,
  /^tmp\/./,
];

/** Gives the box a TMPDIR of its own, which `expectNothingLeft` looks into. */
export function watchTmp(box) {
  box.env.TMPDIR = join(box.root, 'tmp');
  mkdirSync(box.env.TMPDIR);
  return box;
}

/** Every live process that names the box's folder in its arguments or its environment. */
export function processesOf({ root }) {
  const all = existsSync('/proc/self/environ') ? fromProc() : fromPs();
  return all.filter(({ command, environment }) => `${command} ${environment}`.includes(`${root}/`));
}

/** Once a run is over: no process, so no tmux session either, and no temporary file, lock, ref or branch. */
export async function expectNothingLeft(box, root = box.root) {
  const running = () => processesOf(box).map(({ pid, command }) => `${pid} ${command}`);
  await until(
    'every process to end',
    () => running().length === 0,
    () => running().join('\n'),
  );
  expect(temporaryFiles(root, root), 'temporary files').toEqual([]);
  const refs = box.git('for-each-ref', '--format=%(refname)', 'refs/klique/trees', 'refs/heads/klique/task-*');
  // What set-up made is pinned for as long as its worktree stays.
  expect(refs.split('\n').filter((ref) => ref && !ref.includes('/setup-'))).toEqual([]);
}

function temporaryFiles(root, folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = relative(root, join(folder, entry.name));
    // These two hold what the scripts of a test keep.
    if (path === 'marks' || path === 'scratch') return [];
    if (entry.isFIFO() || TEMPORARY.some((pattern) => pattern.test(path))) return [path];
    return entry.isDirectory() ? temporaryFiles(root, join(root, path)) : [];
  });
}

function fromProc() {
  return readdirSync('/proc').flatMap((name) => {
    if (!/^\d+$/.test(name)) return [];
    try {
      const read = (file) => readFileSync(`/proc/${name}/${file}`, 'utf8').replaceAll('\0', ' ');
      return [{ pid: Number(name), command: read('cmdline').trim(), environment: read('environ') }];
    } catch {
      // It has gone, or is another user's.
      return [];
    }
  });
}

function fromPs() {
  const lines = execFileSync('ps', ['-xEww', '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: Infinity });
  return [...lines.matchAll(/^ *(\d+) (.*?)((?: [A-Z_]+=.*)?)$/gm)].map(([, pid, command, environment]) => ({
    pid: Number(pid),
    command,
    environment,
  }));
}
