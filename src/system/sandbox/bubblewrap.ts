import { realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { orElse } from '../../errors.ts';
import { readIfPresent } from '../files.ts';
import { statsOf } from '../folders.ts';
import { accessAround, withoutRepeats } from './nesting.ts';
import type { Request, Rule } from './sandbox.ts';
import { entryRules } from './state.ts';

// If bubblewrap died of a Ctrl-C or a SIGTERM, the program inside would be killed before it could act on it.
const IGNORING_SIGNALS = 'trap "" INT QUIT TERM; exec "$@"';
const HEEDING_SIGNALS = ['/usr/bin/env', '--default-signal=INT,QUIT,TERM'];
const ISOLATION = ['--unshare-user', '--unshare-pid', '--unshare-ipc', '--die-with-parent', '--cap-drop', 'ALL'];
/** root needs no capability to change the kernel's settings, and needs this one to start a sandbox of its own. */
const FOR_ROOT = ['--ro-bind', '/proc/sys', '/proc/sys', '--cap-add', 'CAP_SETFCAP'];
const LISTENING_SOCKET = /^\S+ \S+ \S+ 00010000 \S+ \S+ +\d+ (\/.*)$/gm;

/** It shares the terminal, so that keys and resizing reach an agent. Nothing else reads from a pane's terminal. */
export function inBubblewrap(program: string, { rules, network, argv, folder }: Request): string[] {
  return [
    ...['/bin/sh', '-c', IGNORING_SIGNALS, 'klique', program, ...ISOLATION],
    ...(network === 'open' ? [] : ['--unshare-net']),
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    ...(process.getuid?.() === 0 ? FOR_ROOT : []),
    ...mountsFor(withoutRepeats(withoutSockets(rules)), folder),
    ...['--setenv', 'TMPDIR', '/tmp', '--chdir', '/', '--', ...HEEDING_SIGNALS, ...argv],
  ];
}

/**
 * bubblewrap's words, if they are all the output, and say that it could not make a mount. Nothing has run then. It happens
 * when a socket or a file that is to be hidden goes away just before, so another try is likely to work.
 */
export function failedMountIn(output: string): string | null {
  return /^bwrap: (Can't .+)$/.exec(output.trim())?.[1] ?? null;
}

/** Runs a command again, at most twice, while its output says that a mount failed. `run` has to wrap it anew each time. */
export async function despiteFailedMounts<T>(run: () => Promise<T>, outputOf: (result: T) => string): Promise<T> {
  let result = await run();
  for (let left = 2; left > 0 && failedMountIn(outputOf(result)); left--) result = await run();
  return result;
}

/** A read-only mount does not keep a program from a socket, and behind one may be Docker, tmux or an editor. */
function withoutSockets(rules: readonly Rule[]): Rule[] {
  const names = [...(readIfPresent('/proc/net/unix') ?? '').matchAll(LISTENING_SOCKET)].map(([, name = '']) => name);
  // The rules are about real paths, and a server may have named its socket through a link, such as /var/run.
  const paths = names.flatMap((name) => orElse(() => realpathSync.native(name), []));
  const shown = [...new Set(paths)].filter(
    (path) =>
      ['read', 'state'].includes(accessAround(rules, path)) &&
      !rules.some((rule) => rule.path === path) &&
      statsOf(path)?.isSocket() &&
      !isShutOut(dirname(path)),
  );
  return [...rules, ...shown.map((path): Rule => ({ path, access: 'hide' }))];
}

/** In the sandbox root cannot enter another user's private folder, and bubblewrap fails on a mount there. */
function isShutOut(folder: string): boolean {
  const stats = statsOf(folder);
  if (process.getuid?.() !== 0 || !stats || folder === '/') return false;
  const groups = [process.getgid?.(), ...(process.getgroups?.() ?? [])];
  const mayEnter = stats.uid === 0 || stats.mode & (groups.includes(stats.gid) ? 0o011 : 0o001);
  return !mayEnter || isShutOut(dirname(folder));
}

function mountsFor(rules: readonly Rule[], folder: string): string[] {
  const rewritten = rules.filter(({ path, isRewritten }) => isRewritten && accessAround(rules, path) === 'read');
  const parents = [...new Set(rewritten.map(({ path }) => dirname(path)))];
  // These are made anew from their entries, so what happens to an entry outside does not show.
  const rebuilt = [...rules.flatMap(({ path, access }) => (access === 'state' ? path : [])), ...parents];
  const all = new Map<string, Rule>([
    ...rebuilt.flatMap(entryRules).map((rule) => [rule.path, rule] as const),
    ...rules.map((rule) => [rule.path, rule] as const),
    ...parents.map((path) => [path, { path, access: 'hide' }] as const),
  ]);
  const sealed: string[] = [];
  const mounts = [...all.values()]
    .sort((a, b) => a.path.length - b.path.length)
    .flatMap(({ path, access, link, content }, index) => {
      if (link) return ['--symlink', link, path];
      if (access === 'read' || access === 'write') return [access === 'read' ? '--ro-bind-try' : '--bind', path, path];
      if (access === 'fresh') return [];
      if (statsOf(path)?.isDirectory()) {
        if (access === 'hide') sealed.push('--remount-ro', path);
        return ['--tmpfs', path];
      }
      if (content === undefined && rebuilt.includes(dirname(path))) return [];
      writeFileSync(join(folder, `file-${index}`), content ?? '');
      return ['--ro-bind', join(folder, `file-${index}`), path];
    });
  return [...mounts, ...sealed];
}
