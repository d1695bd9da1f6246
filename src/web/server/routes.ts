import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { compress } from 'hono/compress';
import { streamSSE } from 'hono/streaming';
import { encode } from 'uqr';
import * as z from 'zod';
import type { Client } from '../../client/client.ts';
import { KliqueError, NO_ENVIRONMENT, toFailure } from '../../errors.ts';
import { HEARTBEAT_MS } from '../shared.ts';
import { type Access, ownHostOnly, type Paired, pair, pairedOnly, strictHeaders } from './access.ts';
import { actionSchema, carryOut } from './actions.ts';
import { isLoopback, pairingLink } from './addresses.ts';
import { assets } from './assets.ts';
import { figuresPage } from './figures.ts';
import { News } from './news.ts';
import { changePage, deliveryPage, homePage, panePage, runPage, taskPage } from './pages.ts';
import { CODE_MINUTES } from './pairing-codes.ts';
import { Clients, changeSchema, idSchema, paneSchema } from './places.ts';

const MAX_BODY_BYTES = 256 * 1024;

type Request = Context<Paired>;
type Routes = ReturnType<typeof readings>;
/** What `GET /api/NAME` answers. */
export type Reading<Name extends keyof Routes> = Awaited<ReturnType<Routes[Name]>>;
export type ReadingName = keyof Routes;
export type NewLink = ReturnType<typeof newLink>;

/** Each takes its ids from the query. */
function readings(clients: Clients, { pairings }: Access) {
  const id = (c: Request, name: string) => idSchema.parse(c.req.query(name));
  return {
    home: () => homePage(clients),
    run: (c: Request) => runPage(clients, id(c, 'run')),
    figures: (c: Request) => figuresPage(clients, id(c, 'run')),
    task: (c: Request) => taskPage(clients, id(c, 'run'), id(c, 'task')),
    delivery: (c: Request) => deliveryPage(clients, id(c, 'run'), id(c, 'delivery')),
    change: (c: Request) => changePage(clients, changeSchema.parse(c.req.query())),
    pane: (c: Request) => panePage(clients, paneSchema.parse(c.req.query())),
    pairings: (c: Request) => pairings.list().map((one) => ({ ...one, is_own: one.id === c.get('pairing') })),
  };
}

export function routes(client: Client, access: Access) {
  const clients = new Clients(client);
  const news = new News(clients.anywhere);
  const app = new Hono<Paired>();
  app.use(strictHeaders, ownHostOnly(access), compress());
  app.onError((error, c) => {
    if (error instanceof z.ZodError || error instanceof SyntaxError)
      return c.json({ problem: 'The request is not one that klique web takes.', cure: 'Load the page again.' }, 400);
    if (!(error instanceof KliqueError)) console.error(error);
    const failure = toFailure(error);
    return c.json(
      { ...failure, can_lend: failure.problem === NO_ENVIRONMENT },
      error instanceof KliqueError ? 409 : 500,
    );
  });
  app.get('/pair/:code', (c) => {
    const response = pair(c, c.req.param('code'), access);
    news.tell();
    return response;
  });

  const tooLarge = { problem: `That is over the limit of ${MAX_BODY_BYTES / 1024} KB.`, cure: 'Send it in parts.' };
  app.use(
    '/api/*',
    pairedOnly(access),
    bodyLimit({ maxSize: MAX_BODY_BYTES, onError: (c) => c.json(tooLarge, 413, { connection: 'close' }) }),
  );
  for (const [name, read] of Object.entries(readings(clients, access)))
    app.get(`/api/${name}`, async (c) => c.json(await read(c)));
  app.get('/api/events', (c) => streamNews(c, news, access));
  app.post('/api/act', async (c) => {
    const action = actionSchema.parse(await c.req.json());
    // Reaching for an engine of this version would put the newer one out of its place.
    if (news.beat.engine === 'replaced')
      throw new KliqueError('Another version of klique has taken over.', 'Start klique web again.', 1);
    return c.json({ news: await carryOut(clients, action) });
  });
  app.post('/api/link', (c) => c.json(newLink(c, access)));
  app.post('/api/revoke', async (c) => {
    access.pairings.revoke(z.object({ id: idSchema }).parse(await c.req.json()).id);
    news.tell();
    return c.json({});
  });
  app.get('*', assets());
  return app;
}

/** A link for another device, with its QR code as rows of dark cells. */
function newLink(c: Request, { addresses, codes, pairings }: Access) {
  const maker = c.get('pairing');
  const origin = addresses.webUrl ?? `http://${c.req.header('host')}`;
  const url = pairingLink(
    origin,
    codes.issue(() => pairings.has(maker)),
  );
  return {
    url,
    qr: encode(url, { border: 4 }).data,
    minutes: CODE_MINUTES,
    is_local: isLoopback(new URL(url).hostname),
  };
}

function streamNews(c: Request, news: News, { pairings }: Access): Response {
  return streamSSE(c, async (stream) => {
    let wake = () => {};
    const end = news.listen(() => wake());
    const heartbeat = setInterval(() => wake(), HEARTBEAT_MS);
    stream.onAbort(() => wake());
    while (!stream.aborted && pairings.has(c.get('pairing'))) {
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      await stream.writeSSE({ data: JSON.stringify(news.beat) });
      await woken;
    }
    clearInterval(heartbeat);
    end();
  });
}
