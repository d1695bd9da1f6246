import { oneLine } from '../text/printable.ts';

/** A repository, as a remote's URL names it. It holds no credentials. */
export interface Address {
  /** `path` is for a repository on this machine. */
  transport: 'web' | 'ssh' | 'path';
  /** The host's name in lower case, without a port. Empty for a path. */
  hostname: string;
  /** Where the forge's pages would be, with its port and sub-path. Null for a path. */
  site: string | null;
  /** `owner/name`, or null when the path is too short for that. */
  repository: string | null;
}

const SCP_FORM = /^(?:[^/]*@)?(\[[^\]/]+\]|[^:/]+):(.*)$/;

export function addressOf(remoteUrl: string): Address {
  const scp = remoteUrl.includes('://') ? null : SCP_FORM.exec(remoteUrl);
  const text = scp ? `ssh://${scp[1]}/${scp[2]}` : remoteUrl;
  const url = URL.canParse(text) ? new URL(text) : null;
  const segments = (url?.pathname ?? text).split('/').filter(Boolean);
  const lastTwo = segments.slice(-2).join('/');
  const repository = segments.length < 2 ? null : lastTwo.replace(/\.git$/, '');
  const hostname = url?.hostname.toLowerCase();
  if (!url || !hostname) return { transport: 'path', hostname: '', site: null, repository };
  // An ssh port says nothing of the web server's, and a token must not travel in the clear on a guess.
  if (!/^https?:$/.test(url.protocol)) return { transport: 'ssh', hostname, site: `https://${hostname}`, repository };
  return { transport: 'web', hostname, site: [url.origin, ...segments.slice(0, -2)].join('/'), repository };
}

/** Whether a forge's address differs from the remote's, if only by its port or by being in the clear. */
export function isOtherOrigin(forgeUrl: string, remoteUrl: string): boolean {
  return new URL(forgeUrl).origin !== new URL(addressOf(remoteUrl).site ?? forgeUrl).origin;
}

export function withoutCredentials(text: string): string {
  return text.replace(/(?<=:\/\/)[^\s/]*@/g, '');
}

/** A remote's URL, for a message. */
export function shownUrl(remoteUrl: string): string {
  return oneLine(withoutCredentials(remoteUrl));
}
