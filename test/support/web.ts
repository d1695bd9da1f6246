import { request } from 'node:http';
import { KEY_HEADER } from '../../src/web/shared.ts';

/** Starts `klique web` on a free port of loopback. `link` pairs one browser. It ends with the box. */
export async function startWeb(box, ...flags) {
  const server = box.klique('web', '--json', '--port', '0', ...flags);
  const line = await box.until('the pairing link', () => server.output().match(/^.*\n/)?.[0]);
  const link = JSON.parse(line).url;
  return { server, link, origin: new URL(link).origin };
}

/** One request, with exactly these headers. `fetch` would not send another Host. */
export function plainRequest(url, { method = 'GET', headers = {}, body = undefined } = {}) {
  return new Promise((resolve, reject) => {
    const sent = request(url, { method, headers }, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      resolve({ status: response.statusCode, headers: response.headers, text });
    });
    sent.on('error', reject).end(body);
  });
}

/** Pairs as a browser would, and gives its requests without one. */
export async function pairWithoutBrowser({ link, origin }) {
  const paired = await plainRequest(link);
  const cookie = paired.headers['set-cookie'][0].split(';')[0];
  const headers = { cookie, origin, [KEY_HEADER]: paired.headers.location.replace('/#key=', '') };
  const ask = async (path, options = {}) => {
    const { status, text } = await plainRequest(`${origin}/api/${path}`, { headers, ...options });
    return { status, body: JSON.parse(text) };
  };
  return {
    headers,
    read: async (name, query = {}) => (await ask(`${name}?${new URLSearchParams(query)}`)).body,
    post: (path, body = {}) => ask(path, { method: 'POST', body: JSON.stringify(body) }),
  };
}
