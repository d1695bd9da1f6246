import { BlockList, isIP } from 'node:net';
import { unescape as decoded } from 'node:querystring';
import type { PeerCertificate } from 'node:tls';
import { KliqueError } from '../errors.ts';
import type { Environment } from '../system/environment/environment.ts';

/**
 * The proxy that git would use for an https address. Plain http never gets one, since it could read the token.
 * Messages name its `variable`, since the value may hold a password.
 */
export function tunnelFor(url: URL, env: Environment): { proxy: URL; variable: string } | null {
  const variable = ['https_proxy', 'HTTPS_PROXY'].find((name) => env[name]?.trim());
  if (!variable || url.protocol !== 'https:' || isExempt(url, env.no_proxy || env.NO_PROXY || '')) return null;
  const value = env[variable]?.trim() ?? '';
  const text = value.includes('://') ? value : `http://${value}`;
  if (/^https?:/i.test(text) && URL.canParse(text)) return { proxy: new URL(text), variable };
  const cure = `Correct it, or add ${url.hostname} to NO_PROXY. Then run klique again from that shell.`;
  throw new KliqueError(`${variable} is not the address of an http or https proxy.`, cure, 1);
}

/** The options that send a request through the proxy, which then sees only the server's host and port. */
export async function throughProxy(proxy: URL, url: URL, options: { signal: AbortSignal; ca?: string[] }) {
  const [{ HttpsProxyAgent }, tls] = await Promise.all([import('https-proxy-agent'), import('node:tls')]);
  // The login goes in a header, since the library can log the proxy's address and fails on a bare % in it.
  const login = Buffer.from(`${decoded(proxy.username)}:${decoded(proxy.password)}`).toString('base64');
  const headers = proxy.username ? { 'Proxy-Authorization': `Basic ${login}` } : {};
  return {
    agent: new HttpsProxyAgent(proxy.origin, { ...options, headers }),
    // For a server at an IP address, the library would check the certificate against the proxy's name.
    checkServerIdentity: (_: string, certificate: PeerCertificate) => tls.checkServerIdentity(hostOf(url), certificate),
  };
}

/** An entry of NO_PROXY is `*`, a domain with its subdomains, an address or a range of them. It may name a port. */
function isExempt(url: URL, list: string): boolean {
  const host = hostOf(url);
  return list
    .toLowerCase()
    .split(/[\s,]+/)
    .some((entry) => {
      const name = entry.replace(new RegExp(`(?<!:):${url.port || 443}$`), '').replace(/^\*?\.|[[\]]/g, '');
      if (name === '*' || name === host || entry === host) return true;
      return isIP(host) ? isInRange(host, name) : name !== '' && host.endsWith(`.${name}`);
    });
}

function isInRange(address: string, range: string): boolean {
  const [, network = '', bits] = /^(.+)\/(\d{1,3})$/.exec(range) ?? [];
  const [family, width] = isIP(address) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  if (isIP(network) !== isIP(address) || Number(bits) > width) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family);
  return list.check(address, family);
}

function hostOf({ hostname }: URL): string {
  return hostname.replace(/[[\]]/g, '');
}
