import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { createAdaptorServer } from '@hono/node-server';
import { renderUnicodeCompact } from 'uqr';
import { hasCode, KliqueError, messageOf } from '../errors.ts';
import { reportingFailure } from '../startup/exit.ts';
import { client } from '../startup/local-client.ts';
import { homeFolder } from '../system/home-folder.ts';
import { oneLine } from '../text/printable.ts';
import type { Access } from './server/access.ts';
import { type Addresses, isLoopback, ownOrigin, pairingLink } from './server/addresses.ts';
import { CODE_MINUTES, PairingCodes } from './server/pairing-codes.ts';
import { Pairings } from './server/pairings.ts';
import { routes } from './server/routes.ts';

// `klique web` is a bundle of its own, with its own error class, so it reports its own failures.

/** A browser's pairing holds for one address, so the port should stay the same. */
const DEFAULT_PORT = 7437;

interface Options {
  port?: number;
  host?: string;
  json?: boolean;
}

export function serveWeb(options: Options): Promise<void> {
  return reportingFailure(() => serve(options));
}

export function listPairings({ json }: Options): Promise<void> {
  return reportingFailure(async () => {
    const pairings = new Pairings(homeFolder()).list();
    const day = (at: string) => new Date(at).toLocaleString('en', { dateStyle: 'medium', timeStyle: 'short' });
    const lines = pairings.map((one) =>
      oneLine(`${one.id} ${one.name}, paired ${day(one.paired_at)}, last seen ${day(one.seen_at)}`),
    );
    console.log(json ? JSON.stringify({ pairings }, null, 2) : lines.join('\n') || 'No browser is paired.');
  });
}

export function revokePairing(id: string | undefined, { all = false }: { all?: boolean }): Promise<void> {
  return reportingFailure(async () => {
    const pairings = new Pairings(homeFolder());
    if (all === (id !== undefined))
      throw new KliqueError("Give a pairing's id, or --all.", 'klique web list shows them.');
    const ids = id === undefined ? pairings.list().map((one) => one.id) : [id];
    for (const one of ids) {
      if (!pairings.revoke(one)) throw new KliqueError(`There is no pairing ${one}.`, 'klique web list shows them.');
    }
    console.log(ids.map((one) => `${one} is revoked.`).join('\n') || 'No browser is paired.');
  });
}

async function serve({ port = DEFAULT_PORT, host = '127.0.0.1', json = false }: Options): Promise<void> {
  // An agent that starts a server of its own would be given a link.
  await client.requireRightToSteer();
  const addresses = { host, port, webUrl: await client.webUrl() };
  const access = { addresses, pairings: new Pairings(homeFolder()), codes: new PairingCodes() };
  const server = createAdaptorServer({ fetch: routes(client, access).fetch });
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw listenError(error, addresses);
  });
  addresses.port = (server.address() as AddressInfo).port;
  if (!isLoopback(host))
    console.error(
      `Warning: on ${host} this is plain HTTP. Whoever can read that network can read your code, and steer your runs. Tailscale or ssh -L is safer.`,
    );
  if (json) return console.log(JSON.stringify({ url: pairingLink(ownOrigin(addresses), access.codes.issue()) }));
  console.log(`klique web is at ${ownOrigin(addresses)}. Ctrl-C ends it, and leaves the runs going.`);
  printLinks(access);
  if (process.stdin.isTTY) createInterface({ input: process.stdin }).on('line', () => printLinks(access));
}

function printLinks({ addresses, codes }: Access): void {
  const own = pairingLink(ownOrigin(addresses), codes.issue());
  const outer = addresses.webUrl && pairingLink(addresses.webUrl, codes.issue());
  const lines = [
    `\nTo pair a browser, open this. A link works once, for ${CODE_MINUTES} minutes.\n  ${own}`,
    outer && `On another device:\n  ${outer}`,
    process.stdout.isTTY && renderUnicodeCompact(outer || own, { border: 2 }),
    process.stdin.isTTY && 'Enter prints a new link.',
  ];
  console.log(lines.filter(Boolean).join('\n'));
}

function listenError(error: unknown, { host, port }: Addresses): KliqueError {
  return hasCode(error, 'EADDRINUSE')
    ? new KliqueError(
        `Port ${port} is in use, perhaps by another klique web.`,
        'Use that one, or give another --port.',
        1,
      )
    : new KliqueError(`klique cannot listen on ${host}:${port}: ${messageOf(error)}`, 'Check --host and --port.');
}
