import { request } from 'node:http';
import { listen } from '../../support/stand-in-forge.ts';

/** Stands before a server on loopback, and has the rate limit that Gitea itself lacks. */
export async function limitingProxy(target: string) {
  let toRefuse = 0;
  const proxy = {
    url: '',
    /** Each is { method, path, answer: [status] }, as in the stand-ins. */
    requests: [],
    rateLimit(count: number) {
      toRefuse = count;
    },
  };
  proxy.url = await listen((incoming, response) => {
    const { method, url, headers } = incoming;
    const seen = { method, path: url.split('?')[0], answer: [429] };
    if (toRefuse-- > 0) {
      proxy.requests.push(seen);
      return response.writeHead(429, { 'retry-after': '1' }).end('Too many requests');
    }
    const onward = request(target + url, { method, headers, agent: false }, (answer) => {
      proxy.requests.push({ ...seen, answer: [answer.statusCode] });
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    incoming.pipe(onward.on('error', () => response.destroy()));
  });
  return proxy;
}
