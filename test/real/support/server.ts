import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** Serves a model on loopback in one wire format until the test ends, and returns its URL. */
export async function serve(model, wire) {
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST' || !wire.accepts(request.url.split('?')[0])) return response.writeHead(404).end();
    // A CLI that is being stopped may hang up half way.
    const body = await json(request).catch(() => null);
    if (!body) return response.destroy();
    const reply = await model.reply(wire.decode(body));
    if (reply.dropsConnection) return response.destroy();
    const answer = reply.answer ?? wire.encode(reply, body, request.url);
    response.writeHead(answer.status, { 'content-type': answer.type, ...answer.headers }).end(answer.body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}`;
}
