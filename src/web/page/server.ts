import type { Action } from '../server/actions.ts';
import type { NewLink, Reading, ReadingName } from '../server/routes.ts';
import { KEY_HEADER } from '../shared.ts';

// Every request to the server.

const KEY_ITEM = 'klique key';

/** The server's refusal. With status 0, it could not be reached. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly problem: string,
    readonly cure = '',
    /** The action would work with the environment of the shell that started the server. */
    readonly canLend = false,
  ) {
    super(problem);
  }
}

export function asRefusal(error: unknown): Refusal {
  return error instanceof Refusal ? error : new Refusal(0, String(error));
}

/** A pairing link ends on the page with the key in the fragment, where it must not stay. */
export function takeKey(): void {
  const key = /^#key=([\w-]+)$/.exec(location.hash)?.[1];
  if (!key) return;
  localStorage.setItem(KEY_ITEM, key);
  history.replaceState(null, '', '/');
}

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { [KEY_HEADER]: localStorage.getItem(KEY_ITEM) ?? '', 'content-type': 'application/json' };
  // Under the page's own policy of no referrer, a browser may send "null" as the origin.
  const response = await fetch(`/api/${path}`, { ...init, headers, referrerPolicy: 'same-origin' }).catch(() => {
    throw new Refusal(0, 'klique web cannot be reached.', 'Check your connection, and that it is still running.');
  });
  if (response.ok) return response;
  const said: { problem?: string; cure?: string; can_lend?: boolean } = await response.json().catch(() => ({}));
  throw new Refusal(
    response.status,
    said.problem ?? `The server answered ${response.status}.`,
    said.cure,
    said.can_lend,
  );
}

export async function read<Name extends ReadingName>(
  name: Name,
  query: Record<string, string>,
): Promise<Reading<Name>> {
  return (await request(`${name}?${new URLSearchParams(query)}`)).json();
}

async function post<Reply>(path: string, body: object): Promise<Reply> {
  return (await request(path, { method: 'POST', body: JSON.stringify(body) })).json();
}

export const send = (action: Action) => post<{ news: string[] }>('act', action);
export const newLink = () => post<NewLink>('link', {});
export const revoke = (id: string) => post('revoke', { id });
