import type { Context, MiddlewareHandler } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { secureHeaders } from 'hono/secure-headers';
import { KEY_HEADER } from '../shared.ts';
import { type Addresses, isOwnHost, isOwnOrigin } from './addresses.ts';
import type { PairingCodes } from './pairing-codes.ts';
import type { Pairings } from './pairings.ts';

// Who may ask anything of the server.

/** Browsers keep no cookie for longer. */
const COOKIE_SECONDS = 400 * 24 * 3600;
const BROWSERS = {
  Edg: 'Edge',
  Firefox: 'Firefox',
  FxiOS: 'Firefox',
  Chrome: 'Chrome',
  CriOS: 'Chrome',
  Safari: 'Safari',
};
const SYSTEMS = {
  iPhone: 'iPhone',
  iPad: 'iPad',
  Android: 'Android',
  Macintosh: 'Mac',
  Windows: 'Windows',
  Linux: 'Linux',
};

export interface Access {
  addresses: Addresses;
  pairings: Pairings;
  codes: PairingCodes;
}

export type Paired = { Variables: { pairing: string } };

export const strictHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'"],
    connectSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
  },
  xFrameOptions: 'DENY',
  // It would bind the person's whole host name, with whatever else they serve there.
  strictTransportSecurity: false,
});

export function ownHostOnly({ addresses }: Access): MiddlewareHandler {
  return async (c, next) => {
    const [host, origin] = [c.req.header('host') ?? '', c.req.header('origin')];
    if (!isOwnHost(host, addresses))
      return c.text('klique web does not answer to this name. If it is yours, set "web_url" in your config.', 403);
    const isOwn = origin === undefined ? c.req.method !== 'POST' : isOwnOrigin(origin, host, addresses);
    return isOwn ? next() : c.text('klique web takes no request from another site.', 403);
  };
}

export function pairedOnly({ addresses, pairings }: Access): MiddlewareHandler<Paired> {
  return async (c, next) => {
    const id = pairings.recognise({
      cookie: getCookie(c, cookieName(addresses)) ?? '',
      key: c.req.header(KEY_HEADER) ?? '',
    });
    c.header('cache-control', 'no-store');
    if (!id)
      return c.json({ problem: 'This browser is not paired.', cure: 'Open a link that klique web prints.' }, 401);
    c.set('pairing', id);
    return next();
  };
}

/** A pairing link. The key goes in the fragment, which the page takes out of its address. */
export function pair(c: Context, code: string, { addresses, pairings, codes }: Access): Response {
  c.header('cache-control', 'no-store');
  // A look ahead at the link must not use it up, and an image or a frame on another site must not count as an attempt.
  const isOpened =
    c.req.method === 'GET' &&
    !c.req.header('sec-purpose') &&
    ['document', 'empty', undefined].includes(c.req.header('sec-fetch-dest'));
  if (!isOpened) return c.body(null, 403);
  const outcome = codes.redeem(code);
  if (outcome === 'too_many') return c.text('Too many attempts to pair. Wait a minute, and try again.', 429);
  if (outcome === 'refused') return c.redirect('/#/used-link', 303);
  const { cookie, key } = pairings.add(browserName(c.req.header('user-agent') ?? ''));
  const outer = addresses.webUrl === null ? null : new URL(addresses.webUrl);
  const secure = outer?.protocol === 'https:' && outer.host === c.req.header('host');
  setCookie(c, cookieName(addresses), cookie, { httpOnly: true, sameSite: 'Strict', maxAge: COOKIE_SECONDS, secure });
  return c.redirect(`/#key=${key}`, 303);
}

/** Two servers on one host must not overwrite each other's cookie. */
function cookieName({ port }: Addresses): string {
  return `klique-${port}`;
}

function browserName(userAgent: string): string {
  const named = (names: Record<string, string>) =>
    Object.entries(names).find(([mark]) => userAgent.includes(mark))?.[1];
  return [named(BROWSERS) ?? 'A browser', named(SYSTEMS)].filter(Boolean).join(' on ');
}
