import { expect, test } from 'vitest';
import { hintsFor } from '../../src/system/sandbox/hints.ts';

const USUAL = { repo: '/code/shop', worktree: '/code/shop/.k/one', network: 'open', seesCheckout: false };

test.each([
  ["Error: EROFS: read-only file system, mkdir '/home/me/.cache/tool'", {}, ['most folders are read-only']],
  [
    'error: could not lock config file /code/shop/.git/config: Read-only file system',
    {},
    ['the repository is read-only'],
  ],
  ['cp: cannot stat /code/shop/.env', {}, ['your checkout is hidden']],
  ['cp: cannot stat /code/shop/.env', { seesCheckout: true }, []],
  ['at /code/shop/.k/one/a.js:3, and /code/shop-2/b.js', {}, []],
  ['getaddrinfo EAI_AGAIN registry.test', { network: 'off' }, ['the network is limited by sandbox']],
  ['connect ECONNREFUSED 127.0.0.1:5432', {}, []],
  ['npm error code E401', {}, ['logins and keys are hidden']],
  ['git@forge.test: Permission denied (publickey).', {}, ['logins and keys are hidden']],
  [
    'connection to server on socket "/var/run/postgresql/.s.PGSQL.5432" failed',
    {},
    ["this machine's sockets are hidden"],
  ],
  ['expected 401 to be 200', {}, []],
])('%s, with %j, points to %j', (output, given, limits) => {
  expect(hintsFor(output, { ...USUAL, ...given }).map((hint) => /where ([^.]*)/.exec(hint)[1])).toEqual(limits);
});
