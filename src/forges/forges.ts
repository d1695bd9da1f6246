import { KliqueError } from '../errors.ts';
import { findProgram } from '../system/environment/environment.ts';
import { exec } from '../system/exec.ts';
import { firstLine } from '../text/words.ts';
import { type Address, addressOf, shownUrl } from './address.ts';
import type { Forge, ForgeContext, Target } from './forge.ts';
import { probeGitea } from './gitea/client.ts';
import { githubHost } from './github/client.ts';
import { github } from './github/github.ts';
import { FORGE_KINDS, FORGES } from './kinds.ts';
import { commandForge } from './pr-command.ts';
import { withTimeLimit } from './response.ts';

const SAY_WHICH = 'Set "pr_command" in the config, or "forge" and "forge_url".';

export async function forgeFor(context: ForgeContext): Promise<Forge> {
  const { command } = context;
  const kind = FORGE_KINDS.find((known) => known === context.kind);
  if (command && !kind) return commandForge(context, command, null);
  const target = await findTarget(context);
  const forge = kind ? (await FORGES[kind]())(context, target) : await recognise(context, target);
  return command ? commandForge(context, command, forge.api) : forge;
}

async function recognise(context: ForgeContext, target: Target): Promise<Forge> {
  const { site } = target;
  if (site && isGitHub(context, new URL(site))) return github(context, target);
  let problem = `klique cannot tell which forge ${shownUrl(context.baseUrl)} is on.`;
  try {
    const kind = site && (await probeGitea(context, site));
    if (kind) return (await FORGES[kind]())(context, target);
  } catch (error) {
    if (!(error instanceof KliqueError)) throw error;
    problem += `\n${firstLine(error.message)}`;
  }
  if (!findProgram('gh', context.env, context.cwd)) throw new KliqueError(problem, SAY_WHICH, 1);
  // gh would send these tokens to any host, and this host is only a guess. gh's own login for the host still works.
  const { GH_ENTERPRISE_TOKEN, GITHUB_ENTERPRISE_TOKEN, GH_TOKEN, GITHUB_TOKEN, ...env } = context.env;
  const note = `${problem}\nIf not on GitHub: ${SAY_WHICH}`;
  if (site) return github({ ...context, env }, target, note);
  return github(context, { site, repository: null, fork: null }, note);
}

function isGitHub({ env }: ForgeContext, { host, hostname }: URL): boolean {
  const named = env.GH_HOST?.toLowerCase();
  return githubHost(hostname) === 'github.com' || hostname.endsWith('.ghe.com') || named === host || named === hostname;
}

async function findTarget(context: ForgeContext): Promise<Target> {
  const base = await resolveSshAlias(context, addressOf(context.baseUrl));
  const { repository } = base;
  const pushed = addressOf(context.pushUrl).repository;
  const fork = pushed?.toLowerCase() === repository?.toLowerCase() ? null : pushed;
  if (!context.url) return { site: base.site, repository, fork };
  const { origin, pathname, hostname } = new URL(context.url);
  if (context.isUrlFromRepo && hostname !== base.hostname) {
    throw new KliqueError(
      `The repository's config sets "forge_url" to ${origin}, which is not the host of ${shownUrl(context.baseUrl)}.`,
      'Your token would go there. If that is right, move "forge_url" to your own config.',
      1,
    );
  }
  return { site: origin + pathname.replace(/\/+$/, ''), repository, fork };
}

/** The host of an ssh remote may be a name from the person's ssh config. Asking ssh for it makes no connection. */
async function resolveSshAlias(context: ForgeContext, address: Address): Promise<Address> {
  const { env, cwd } = context;
  const ssh = address.transport === 'ssh' && /^\w[\w.-]*$/.test(address.hostname) && findProgram('ssh', env, cwd);
  if (!ssh) return address;
  const { stdout } = await withTimeLimit(context, 'ssh', (abort) =>
    exec(ssh, ['-G', address.hostname], { env, cwd, abort }),
  );
  const hostname = /^hostname ([\w.-]+)$/m.exec(stdout)?.[1]?.toLowerCase();
  // A name with a dot is kept, since a host's ssh server often has another address than its web server.
  if (!hostname || (address.hostname.includes('.') && githubHost(hostname) !== 'github.com')) return address;
  return { ...address, hostname, site: `https://${hostname}` };
}
