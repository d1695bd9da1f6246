import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { checkoutsBeside } from '../environment/checkouts.ts';
import { type Environment, findProgram } from '../environment/environment.ts';
import { entriesOf } from '../folders.ts';
import { isWithin } from '../paths.ts';
import { gitRules, worktreeRules } from './git-rules.ts';
import { each, listed, made, placesOf, withoutTokens } from './path-rules.ts';
import * as places from './places.ts';
import { installations, programsOf } from './programs.ts';
import type { Command, Needs, Rule, Sandbox, StateFolder } from './sandbox.ts';

const SYSTEM = /^\/(?:usr|bin|sbin|lib\w*|etc|opt|nix|dev|proc)(?:\/|$)/;

/** The rules for one command. Of two for one path, the later counts. `env` is the person's, before anything is taken away. */
export function rulesFor(sandbox: Sandbox, repo: string, env: Environment, command: Command, needs: Needs): Rule[] {
  const home = env.HOME || homedir();
  const inHome = (names: readonly string[]) => names.flatMap((name) => placesOf(name, home, env));
  const configured = (paths: readonly string[]) => paths.map((path) => resolve(path.replace(/^~/, () => home)));
  const hidden = each('hide', configured(sandbox.hidden));
  const credentials = [
    ...each('hide', [...inHome(places.CREDENTIALS), ...listed(env.KUBECONFIG), ...listed(env.SSH_AUTH_SOCK)]),
    ...each('hide', inHome(places.STORED_CREDENTIALS)).map((rule) => ({ ...rule, isRewritten: true })),
  ];
  const temporary = ['/tmp', '/var/tmp', '/run', ...[env.TMPDIR, env.XDG_RUNTIME_DIR, env.TMUX_TMPDIR].flatMap(listed)];
  const shown = (paths: readonly string[]) =>
    each('read', paths).filter(({ path }) => ![...credentials, ...hidden].some((rule) => isWithin(path, rule.path)));
  const rules = [
    ...each('private', temporary),
    ...each('hide', [...checkoutsBeside(repo), ...sandbox.home.hidden]),
    ...shown([home, '/etc/resolv.conf', process.execPath, ...installations(listed(env.PATH), command.cwd)]).map(
      (rule) => ({ ...rule, isOfHost: true }),
    ),
    ...shown(installations(programsOf(command, env, needs), command.cwd)).map((rule) => ({
      ...rule,
      isOfHost: SYSTEM.test(rule.path),
    })),
    ...credentials,
    ...each('read', [sandbox.home.bin, dirname(fileURLToPath(import.meta.url))]),
    ...each('write', [
      ...caches(home, env),
      ...Object.keys(env).flatMap((name) => (places.CACHE_VARIABLES.test(name) ? listed(env[name]) : [])),
    ]),
    ...each(
      'private',
      inHome([places.NPX_FOLDER])
        .filter((path) => existsSync(dirname(path)))
        .map(made),
    ),
    ...withoutTokens(inHome(places.REGISTRY_SETTINGS)),
    ...(needs.state ?? []).flatMap(stateRules),
    ...gitRules(repo, command.cwd, home, env),
    ...each('read', [...(needs.read ?? []), ...configured(sandbox.readable)]),
    ...each('write', [...(needs.write ?? []), ...configured(sandbox.writable)]),
    ...worktreeRules(command.cwd, needs.isReadOnly ?? false),
    ...hidden,
  ];
  return [...new Map(rules.map((rule) => [rule.path, rule])).values()].sort((a, b) => a.path.length - b.path.length);
}

/** A tool cannot make its cache in a read-only home folder, so that is done for each tool that is installed. */
function caches(home: string, env: Environment): string[] {
  return Object.entries(places.CACHES).flatMap(([program, names]) => {
    const paths = names.flatMap((name) => placesOf(name, home, env).slice(0, 1));
    const missing = paths.filter((path) => !existsSync(path));
    if (missing.length > 0 && findProgram(program, env, '/')) missing.forEach(made);
    return paths;
  });
}

function stateRules({ path, kept, fresh }: StateFolder): Rule[] {
  const root = realpathSync.native(made(path));
  for (const name of kept.filter((one) => one.endsWith('/'))) made(join(root, name));
  const named = fresh.flatMap((name) => (typeof name === 'string' ? name : []));
  const matched = entriesOf(root).filter(({ name }) => fresh.some((one) => typeof one !== 'string' && one.test(name)));
  return [
    ...each('state', [path]),
    ...each(
      'write',
      kept.map((name) => resolve(root, name)),
    ),
    ...[...named, ...matched.map(({ name }) => name)].map(
      (name): Rule => ({ path: resolve(root, name), access: 'fresh', ...(name.endsWith('/') && { isFolder: true }) }),
    ),
  ];
}
