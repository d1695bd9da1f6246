import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { copyLogin, syncLogin } from '../../src/system/sandbox/logins.ts';

const oauth = (refresh, more) => ({ type: 'oauth', refresh, expires: 1, ...more });
const read = (path) => JSON.parse(readFileSync(path, 'utf8'));
const write = (path, value) => writeFileSync(path, JSON.stringify(value));

function loggedIn(login) {
  const folder = mkdtempSync(join(tmpdir(), 'kq-login-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const own = join(folder, 'auth.json');
  write(own, login);
  return { folder, own, copy: copyLogin(own) };
}

test('renewed tokens reach the person, and nothing else that the sandbox wrote', () => {
  const { own, copy } = loggedIn({ a: oauth('1'), b: { type: 'api_key', key: 'mine' }, c: oauth('1') });
  write(copy, {
    a: oauth('2', { expires: 2, type: 'api_key', key: '!run' }),
    b: { type: 'api_key', key: '!run', refresh: 'x' },
    c: oauth({ key: '!run' }),
    d: { type: 'wellknown' },
  });
  syncLogin(own);
  const expected = { a: oauth('2', { expires: 2 }), b: { type: 'api_key', key: 'mine' }, c: oauth('1') };
  expect([read(own), read(copy)]).toEqual([expected, expected]);
});

test("when both sides have changed, each keeps its news, and the person's counts for the same token", () => {
  const { own, copy } = loggedIn({ a: oauth('1'), b: oauth('1'), c: oauth('1') });
  write(copy, { a: oauth('inside'), b: oauth('1'), c: oauth('inside') });
  write(own, { a: oauth('1'), b: oauth('outside'), c: oauth('outside') });
  syncLogin(own);
  const expected = { a: oauth('inside'), b: oauth('outside'), c: oauth('outside') };
  expect([read(own), read(copy)]).toEqual([expected, expected]);
});

test('a token that was renewed while no engine ran is kept at the next launch', () => {
  const { own, copy } = loggedIn({ a: oauth('1') });
  write(copy, { a: oauth('2') });
  copyLogin(own);
  expect(read(own)).toEqual({ a: oauth('2') });
});

const SPOILED = {
  'half a file': (copy) => writeFileSync(copy, '{"a":'),
  'a FIFO': (copy) => execFileSync('mkfifo', [copy]),
  'a link': (copy, other) => symlinkSync(other, copy),
};

test.each(Object.keys(SPOILED))('%s in place of the copy changes nothing, and the next launch replaces it', (kind) => {
  const { folder, own, copy } = loggedIn({ a: oauth('1') });
  const other = join(folder, 'other.json');
  write(other, { a: oauth('other') });
  rmSync(copy);
  SPOILED[kind](copy, other);
  syncLogin(own);
  copyLogin(own);
  expect([own, copy, other].map((path) => read(path).a.refresh)).toEqual(['1', '1', 'other']);
});

test('after a logout nothing logs the person in again, and the next launch removes the copy', () => {
  const { own, copy } = loggedIn({ a: oauth('1') });
  rmSync(own);
  syncLogin(own);
  expect([copyLogin(own), existsSync(own), existsSync(copy)]).toEqual([null, false, false]);
});
