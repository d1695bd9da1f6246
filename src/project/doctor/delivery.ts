import { isOtherOrigin } from '../../forges/address.ts';
import { forgeFor } from '../../forges/forges.ts';
import type { Git } from '../../system/git/git.ts';
import { remoteUrl } from '../../system/git/remote.ts';
import { clip, duration, indent } from '../../text/words.ts';
import type { Settings } from '../../workflow/state.ts';
import { type Finding, ok, orRefusal, problem, warning } from './finding.ts';
import { probe } from './probe.ts';

export type ForgeSettings = Pick<Settings, 'forge' | 'forge_url' | 'pr_command'>;
type Remotes = { push: string; pr: string };

// An empty GIT_ASKPASS also overrules core.askPass.
const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
};
const DRY_PUSH = ['push', '--dry-run', '--no-verify', '--no-signed', '--no-follow-tags', '--recurse-submodules=no'];

/** Whether the finished work could be pushed and get its pull request. The remote and the forge are asked at once. */
export async function checkDelivery(git: Git, remotes: Remotes, settings: ForgeSettings, limitMs: number) {
  const findings = await Promise.all([
    checkPush(git, remotes.push, limitMs),
    orRefusal('forge', () => checkForge(git, remotes, settings, limitMs)),
  ]);
  return findings.flat();
}

/** A dry run logs in as a push does, and then sends nothing. */
async function checkPush(git: Git, remote: string, limitMs: number): Promise<Finding> {
  const argv = ['git', ...DRY_PUSH, '--', remote, 'HEAD:refs/heads/klique/doctor-dry-run'];
  const { isOk, timedOut, output } = await probe(argv, git.folder, { ...git.env, ...NO_PROMPTS }, limitMs);
  if (isOk) return ok('push', `${remote} accepts a dry run`);
  if (timedOut) return warning('push', `${remote} did not answer within ${duration(limitMs)}.`, 'Check the network.');
  const said = output.split('\n').filter(Boolean).slice(0, 4);
  return problem(
    'push',
    `A dry run of a push to ${remote} failed:\n${indent(said.map((line) => clip(line, 200)).join('\n'))}`,
    'Let git log in without a prompt, through ssh-agent or a credential helper. To push to a fork, set "push_remote".',
  );
}

async function checkForge(git: Git, remotes: Remotes, settings: ForgeSettings, limitMs: number) {
  const { forge: kind, forge_url: address, pr_command: command } = settings;
  const baseUrl = await remoteUrl(git, remotes.pr, 'fetch');
  const pushUrl = await remoteUrl(git, remotes.push, 'push');
  // Each request has the limit too, but there may be several in a row.
  const abort = AbortSignal.timeout(limitMs);
  const target = { baseUrl, pushUrl, kind, command, url: address?.url ?? null, isUrlFromRepo: address?.from_repo };
  const { env, folder } = git;
  try {
    const { api, name } = await forgeFor({
      ...target,
      env,
      cwd: folder,
      folder,
      lock: null,
      timeoutMs: 2 * limitMs,
      abort,
    });
    if (!api) return ok('forge', 'pr_command opens the pull requests; it was not run');
    // Nobody has yet agreed to send a token to another port, or in the clear.
    if (address?.from_repo && isOtherOrigin(address.url, baseUrl))
      return ok('forge', `only the repository's config names ${address.url}, so no login was tried there`);
    await api.checkLogin();
    return ok('forge', `${command ? 'the forge' : name} takes your login`);
  } catch (error) {
    if (!abort.aborted) throw error;
    return warning('forge', `The forge did not answer within ${duration(limitMs)}.`, 'Check the network.');
  }
}
