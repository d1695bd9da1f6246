import { createHash } from 'node:crypto';

// Keys are put together when a test runs, so that the repository holds none.

/** Letters and digits that look random, and are the same for the same seed. */
export function noise(length, seed = '') {
  const bytes = createHash('shake256', { outputLength: length * 2 })
    .update(seed)
    .digest('base64');
  return bytes.replace(/[^A-Za-z0-9]/g, '').slice(0, length);
}

export const githubToken = (seed = '') => ['ghp', noise(36, seed)].join('_');
export const PASSWORD = noise(20, 'password');
