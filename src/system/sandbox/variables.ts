import type { Environment } from '../environment/environment.ts';

/** Forge tokens, and the ways to an agent, a keyring or a desktop that would hand out a credential. */
const HIDDEN_NAME =
  /^(?:(?:GH|GITHUB|GITEA|FORGEJO|GITLAB|GLAB|BITBUCKET|CI_JOB|ACTIONS)_\w*(?:TOKEN|PASSWORD|PAT)|SSH_(?:AUTH_SOCK|AGENT_PID|ASKPASS)|GIT_ASKPASS|VSCODE_\w*(?:ASKPASS|IPC)\w*|GPG_AGENT_INFO|DBUS_SESSION_BUS_ADDRESS|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY)$/;
const FORGE_TOKEN = /\b(?:gh[pousr]_|github_pat_|glpat-)[\w-]{20}/;
const GIT_SETTING = /^GIT_CONFIG_(?:COUNT|PARAMETERS|KEY_\d+|VALUE_\d+)$/;
const GIT_SECRET = /extraheader|password|:\/\/[^/\s]*@/i;

/** `kept` are those that the person's config lets through. */
export function withoutLogins(env: Environment, kept: readonly string[]): Environment {
  const entries = Object.entries(env);
  // git refuses a list of settings that has a gap, so it goes as a whole.
  const hasGitSecret = entries.some(
    ([name, value]) => GIT_SETTING.test(name) && (GIT_SECRET.test(value) || FORGE_TOKEN.test(value)),
  );
  const isHidden = (name: string, value: string) =>
    HIDDEN_NAME.test(name) || FORGE_TOKEN.test(value) || (hasGitSecret && GIT_SETTING.test(name));
  return Object.fromEntries(entries.filter(([name, value]) => kept.includes(name) || !isHidden(name, value)));
}
