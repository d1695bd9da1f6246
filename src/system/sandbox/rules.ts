import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { checkoutsBeside } from '../environment/checkouts.ts';
import { type Environment, findProgram, homeOf } from '../environment/environment.ts';
import { isWithin } from '../paths.ts';
import { gitRules, worktreeRules } from './git-rules.ts';
import { each, fromConfig, listed, made, placesOf, reachedBy, withoutPlanted, withoutTokens } from './path-rules.ts';
import * as places from './places.ts';
import { installations, programsOf } from './programs.ts';
import type { Command, Needs, Rule, Sandbox } from './sandbox.ts';
import { stateRules } from './state.ts';

const SYSTEM = /^\/(?:usr|bin|sbin|lib\w*|etc|opt|nix|dev|proc)(?:\/|$)/;

/** The rules for one command. Of two for one path, the later counts. `env` is the person's, before anything is taken away. */
export function rulesFor(sandbox: Sandbox, repo: string, env: Environment, command: Command, needs: Needs): Rule[] {
  const home = homeOf(env);
  const inHome = (names: readonly string[]) => names.flatMap((name) => placesOf(name, home, env));
  const configured = (paths: readonly string[]) => paths.map((path) => fromConfig(path, home));
  const hidden = each('hide', configured(sandbox.hidden));
  const credentials = [
    ...each('hide', [
      ...inHome(places.CREDENTIALS),
      ...places.CREDENTIAL_VARIABLES.flatMap((name) => listed(env[name])),
    ]),
    ...each(
      'hide',
      listed(env.GEMINI_CLI_HOME).map((folder) => join(folder, '.gemini')),
    ),
    ...each('hide', inHome(places.STORED_CREDENTIALS)).map((rule) => ({ ...rule, isRewritten: true })),
  ];
  const temporary = ['/tmp', '/var/tmp', '/run', ...[env.TMPDIR, env.XDG_RUNTIME_DIR, env.TMUX_TMPDIR].flatMap(listed)];
  const shown = (paths: readonly string[]) =>
    each('read', paths).filter(({ path }) => ![...credentials, ...hidden].some((rule) => isWithin(path, rule.path)));
  const installed = (paths: readonly string[]) =>
    paths.flatMap((path) => reachedBy(path, shown(installations([path], command.cwd))));
  const all = [
    ...each('private', temporary),
    ...each('hide', [...checkoutsBeside(repo), ...sandbox.home.hidden]),
    ...[...shown([home, '/etc/resolv.conf', process.execPath]), ...installed(listed(env.PATH))].map((rule) => ({
      ...rule,
      isOfHost: true,
    })),
    ...installed(programsOf(command, env, needs)).map((rule) => ({
      ...rule,
      isOfHost: SYSTEM.test(rule.path),
    })),
    ...credentials,
    ...each('read', [sandbox.home.bin, dirname(fileURLToPath(import.meta.url))]),
    ...each('write', caches(home, command)),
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
  const rules = withoutPlanted(all, command.cwd);
  return [...new Map(rules.map((rule) => [rule.path, rule])).values()].sort((a, b) => a.path.length - b.path.length);
}

/**
 * A tool cannot make its cache in a read-only home folder, so that is done for each tool that is installed. The command's
 * own variables count, since in them a cache in the checkout has become one in the worktree, which needs no rule.
 */
function caches(home: string, { env, cwd }: Command): string[] {
  const isOutside = (path: string) => !isWithin(path, cwd);
  const named = Object.keys(env).flatMap((name) => (places.CACHE_VARIABLES.test(name) ? listed(env[name]) : []));
  const usual = Object.entries(places.CACHES).flatMap(([program, names]) => {
    const paths = names.flatMap((name) => placesOf(name, home, env).slice(0, 1)).filter(isOutside);
    const missing = paths.filter((path) => !existsSync(path));
    if (missing.length > 0 && findProgram(program, env, '/')) missing.forEach(made);
    return paths;
  });
  return [...usual, ...named.filter(isOutside).map(made)];
}
