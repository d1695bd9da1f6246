import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer as plainServer } from 'node:http';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { expect, test } from 'vitest';
import { requestJson } from '../../src/forges/http.ts';
import { tunnelFor } from '../../src/forges/proxy.ts';
import { findProgram } from '../../src/system/environment/environment.ts';
import { testBox } from '../support/box.ts';
import { giteaApi } from '../support/gitea-api.ts';
import { listen } from '../support/stand-in-forge.ts';
import { failureOf, forgeIn, pushBranch, REQUEST } from './context.ts';

const OPENSSL = findProgram('openssl', process.env, '/');
const LOGIN = `Basic ${Buffer.from('me:p@ss').toString('base64')}`;

function certificateFor(box, names) {
  const key = '-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -pkeyopt ec_param_enc:named_curve';
  const args = `req -x509 ${key} -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=${names}`;
  execFileSync(OPENSSL, args.split(' '), { cwd: box.root, env: box.env, stdio: 'pipe' });
  return { key: box.read('../key'), cert: box.read('../cert') };
}

const withTls = test.skipIf(!OPENSSL);

withTls.each(['http', 'https'])(
  'an https forge is reached through an %s proxy, which sees no token',
  async (scheme) => {
    const box = testBox();
    const server = await giteaApi(box);
    pushBranch(box, REQUEST.head);
    const tls = certificateFor(box, 'DNS:forge.test,DNS:localhost,IP:127.0.0.1');
    const { port } = new URL(await listen(server.handler, null, createServer(tls)));
    const seen = [];
    const proxy = (scheme === 'http' ? plainServer() : createServer(tls)).on('connect', ({ url, headers }, client) => {
      if (headers['proxy-authorization'] !== LOGIN) return client.end('HTTP/1.1 407 Login wanted\r\n\r\n');
      seen.push(url, JSON.stringify(headers));
      client.on('data', (bytes) => seen.push(bytes.toString('latin1'))).write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(client, connect(port, '127.0.0.1'), client, () => {});
    });
    const { host } = new URL(await listen(() => {}, null, proxy));
    const open = async (url, password) => {
      const env = { HTTPS_PROXY: `${scheme}://me:${password}@${host}`, NODE_EXTRA_CA_CERTS: join(box.root, 'cert') };
      return (await forgeIn(box, { url, env })).open(REQUEST);
    };

    expect(await open('https://forge.test', 'p%40ss')).toMatchObject({ number: 1 });
    expect(seen[0]).toBe('forge.test:443');
    expect(seen.join('')).not.toContain(server.token);
    expect(await failureOf(open('https://other.test', 'p%40ss'))).toContain('certificate');
    // The certificate is good for the proxy's address, and for no other.
    expect(await failureOf(open('https://192.0.2.7', 'p%40ss'))).toContain('certificate');
    expect(await open('https://127.0.0.1', 'p%40ss')).toMatchObject({ number: 1 });
    expect(await failureOf(open('https://forge.test', '100%'))).toContain('HTTP 407');
    const refusal = await failureOf(open('https://forge.test', 'secret'));
    expect(refusal).toMatch(/through HTTPS_PROXY: the proxy answered HTTP 407[\s\S]*NO_PROXY/);
    expect(refusal).not.toContain('secret');
  },
);

test('a proxy that never answers can be given up on, and its connection is closed', async () => {
  const proxy = plainServer();
  const closed = once(proxy, 'connect').then(([, socket]) => once(socket.resume(), 'end').then(() => socket.destroy()));
  const env = { HTTPS_PROXY: await listen(() => {}, null, proxy) };
  const context = { env, timeoutMs: 60_000 };
  const stop = new AbortController();
  proxy.once('connect', () => stop.abort(new Error('stopped')));
  const asking = requestJson({ ...context, abort: stop.signal }, { method: 'GET', url: new URL('https://forge.test') });
  await expect(asking).rejects.toThrow('stopped');
  await closed;
});

test.each([
  ['git.example.org', '', true],
  ['git.example.org', '*', false],
  ['git.example.org', 'a.test, .Example.org', false],
  ['git.example.org', 'example.org', false],
  ['git.example.org', 'ample.org,', true],
  ['git.example.org:3000', 'example.org:3000', false],
  ['git.example.org', 'example.org:3000', true],
  ['192.0.2.7', '192.0.2.0/24', false],
  ['192.0.2.7', '192.0.2.128/25,192.0.2.0/99,2.7', true],
  ['[::1]', '::1', false],
])('for %s, with NO_PROXY=%j, the proxy is used: %s', (host, exempt, isUsed) => {
  const tunnel = tunnelFor(new URL(`https://${host}`), { https_proxy: 'proxy.test:8080', NO_PROXY: exempt });
  expect(tunnel?.proxy.origin).toBe(isUsed ? 'http://proxy.test:8080' : undefined);
});

test('a proxy of a kind that klique cannot use is refused by name', () => {
  const env = { HTTPS_PROXY: 'socks5://proxy.test' };
  expect(() => tunnelFor(new URL('https://forge.test'), env)).toThrow(
    /HTTPS_PROXY is not[\s\S]*forge.test to NO_PROXY/,
  );
});
