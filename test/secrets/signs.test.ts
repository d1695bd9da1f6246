import { expect, test } from 'vitest';
import { secretSigns } from '../../src/engine/secrets/secret-signs.ts';
import { githubToken } from '../support/fake-keys.ts';

const textOf = (paths) =>
  secretSigns(
    paths.map((path, at) => ({ kind: 'a token', value: githubToken(`${at}`), places: [{ path, line: at + 1 }] })),
  )
    .map(({ sign }) => sign.text)
    .join('\n');
const files = (amount) => Array.from({ length: amount }, (_, at) => `f${at}.js`);

test('the signs name every file that has a secret, up to 100 in the last', () => {
  expect(textOf(files(105)).match(/f\d+\.js/g)).toEqual(files(105));
  expect(textOf(files(107))).toMatch(/f104\.js:105 and 2 more\.$/);
});

test('a file that is full of secrets hides no other', () => {
  expect(textOf([...Array(200).fill('keys.txt'), 'last.js'])).toContain('last.js:201');
});
