import { isIP } from 'node:net';
import { networkInterfaces } from 'node:os';
import { orElse } from '../../errors.ts';

/** Where the server listens, and the address that the person's config gives for their other devices. */
export interface Addresses {
  host: string;
  port: number;
  webUrl: string | null;
}

export function isLoopback(host: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[?::1\]?)$/i.test(host);
}

/**
 * A page elsewhere can point a name of its own at this machine, but it cannot do so with a number. Any port will do,
 * since a tunnel may have another.
 */
export function isOwnHost(header: string, { host, webUrl }: Addresses): boolean {
  const name = /^[\w.:[\]-]+$/.test(header) && orElse(() => new URL(`http://${header}`).hostname, null);
  if (!name) return false;
  if (isLoopback(name) || name === host.toLowerCase() || (webUrl && name === new URL(webUrl).hostname)) return true;
  return !isLoopback(host) && isIP(name.replace(/^\[|\]$/g, '')) !== 0;
}

export function isOwnOrigin(origin: string, hostHeader: string, { webUrl }: Addresses): boolean {
  return origin === `http://${hostHeader}` || (webUrl !== null && origin === new URL(webUrl).origin);
}

/** The server's address on this machine. For one that listens everywhere, it is an address that others can reach. */
export function ownOrigin({ host, port }: Addresses): string {
  const outer = () =>
    Object.values(networkInterfaces())
      .flat()
      .find((one) => one?.family === 'IPv4' && !one.internal)?.address;
  const name = host === '0.0.0.0' || host === '::' ? (outer() ?? '127.0.0.1') : host;
  return `http://${isIP(name) === 6 ? `[${name}]` : name}:${port}`;
}

export function pairingLink(origin: string, code: string): string {
  return new URL(`/pair/${code}`, origin).href;
}
