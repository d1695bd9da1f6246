import type { IncomingMessage } from 'node:http';
import { KliqueError, messageOf } from '../errors.ts';
import type { Environment } from '../system/environment/environment.ts';
import { readIfPresent } from '../system/files.ts';
import { oneLine } from '../text/printable.ts';
import type { ForgeContext } from './forge.ts';
import { throughProxy, tunnelFor } from './proxy.ts';
import { type ApiResponse, withTimeLimit } from './response.ts';

interface HttpRequest {
  method: string;
  url: URL;
  authorization?: string;
  body?: unknown;
}

const MAX_REDIRECTS = 5;
const MAX_ANSWER_BYTES = 32 * 2 ** 20;

/** Asks a JSON API. A redirect is followed only on the same server. */
export function requestJson(context: ForgeContext, request: HttpRequest): Promise<ApiResponse> {
  const { origin } = request.url;
  const tunnel = tunnelFor(request.url, context.env);
  return withTimeLimit(context, tunnel ? `${origin}, through ${tunnel.variable},` : origin, async (abort) => {
    let { url } = request;
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      context.onRequest?.();
      const response = await send({ ...request, url }, context.env, abort).catch((error: unknown) => {
        throw unreachable(url, error, context.env);
      });
      const { location } = response.headers;
      if (response.status < 300 || response.status > 399 || !location || !URL.canParse(location, url.href))
        return response;
      const next = new URL(location, url);
      if (next.origin !== url.origin && next.origin !== `https://${url.hostname}`) {
        const cure = 'If the forge has moved there, change the remote\'s URL or set "forge_url".';
        throw new KliqueError(`${origin} redirects to ${next.origin}, where klique sends no token.`, cure, 1);
      }
      url = next;
    }
    throw new KliqueError(`${origin} redirects without end.`, 'Check "forge_url" in the config.', 1);
  });
}

/** `fetch` will not do: it takes its certificates and proxies from the engine's environment, which is not the run's. */
async function send({ method, url, authorization, body }: HttpRequest, env: Environment, signal: AbortSignal) {
  const isSecure = url.protocol === 'https:';
  const { request } = isSecure ? await import('node:https') : await import('node:http');
  const ca = isSecure ? await readAuthorities(env) : undefined;
  const headers = {
    accept: 'application/json',
    'user-agent': 'klique',
    ...(authorization && { authorization }),
    ...(body !== undefined && { 'content-type': 'application/json' }),
  };
  const tunnel = tunnelFor(url, env);
  const connection = { ca, agent: false, ...(tunnel && (await throughProxy(tunnel.proxy, url, { signal, ca }))) };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url, { method, headers, signal, ...connection }, resolve)
      .on('error', reject)
      // Otherwise the proxy's refusal would pass for the forge's answer.
      .on('proxyConnect', ({ statusCode }: Pick<IncomingMessage, 'statusCode'>) => {
        if (statusCode !== 200) reject(new Error(`the proxy answered HTTP ${statusCode}`));
      })
      .end(JSON.stringify(body));
  });
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > MAX_ANSWER_BYTES) throw new Error(`its answer is over ${MAX_ANSWER_BYTES / 2 ** 20} MB`);
    chunks.push(chunk);
  }
  const { statusCode: status = 0 } = response;
  const received = Object.entries(response.headers).map(([name, value]) => [name, String(value)] as const);
  return { status, headers: Object.fromEntries(received), text: Buffer.concat(chunks).toString() };
}

/** Node's certificate authorities, and any private ones that the person has named for Node, git or OpenSSL. */
async function readAuthorities(env: Environment): Promise<string[] | undefined> {
  const files = [env.NODE_EXTRA_CA_CERTS, env.GIT_SSL_CAINFO, env.SSL_CERT_FILE].flatMap((file) => file || []);
  if (files.length === 0) return undefined;
  const { rootCertificates } = await import('node:tls');
  return [...rootCertificates, ...files.flatMap((file) => readIfPresent(file) ?? [])];
}

function unreachable(url: URL, error: unknown, env: Environment): KliqueError {
  // With several addresses for a name, Node gives one error for each and no message of its own.
  const reason = oneLine(messageOf(error instanceof AggregateError ? error.errors[0] : error));
  const tunnel = tunnelFor(url, env);
  const cause = `Could not reach ${url.origin}${tunnel ? ` through ${tunnel.variable}` : ''}: ${reason}`;
  if (/certificate/i.test(reason))
    return new KliqueError(cause, "Name its authority's certificate file in NODE_EXTRA_CA_CERTS, then retry.", 1);
  if (tunnel) return new KliqueError(cause, `Check the proxy, or add ${url.hostname} to NO_PROXY. Then retry.`, 1);
  const cure = 'Check the network, then retry. If the forge is at another address, set "forge_url".';
  const isUnused = url.protocol === 'http:' && Object.keys(env).some((name) => /^https?_proxy$/i.test(name));
  return new KliqueError(cause, isUnused ? `${cure}\nklique uses a proxy only for an https address.` : cure, 1);
}
