import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { wordsOf } from '../../src/client/commands/dialog.ts';
import { isOwnHost } from '../../src/web/server/addresses.ts';
import { PairingCodes } from '../../src/web/server/pairing-codes.ts';
import { KEY_HEADER } from '../../src/web/shared.ts';
import { testBox } from '../support/box.ts';
import { pairWithoutBrowser, plainRequest, startWeb } from '../support/web.ts';

const READINGS = ['home', 'run', 'figures', 'task', 'delivery', 'change', 'pane', 'pairings', 'events'];

describe('klique web', () => {
  test('reads and changes nothing for a request that is unpaired, from another site or to another name', async () => {
    const box = testBox();
    await box.question();
    const web = await startWeb(box);
    const browser = await pairWithoutBrowser(web);
    const { cookie, origin, [KEY_HEADER]: key } = browser.headers;
    const body = JSON.stringify({ kind: 'answer', id: 'q1', choice: 'yes' });
    const statusesWith = async (headers) => {
      const reads = READINGS.map((name) => plainRequest(`${origin}/api/${name}`, { headers }));
      const posts = ['act', 'link', 'revoke'].map((name) =>
        plainRequest(`${origin}/api/${name}`, { method: 'POST', headers, body }),
      );
      return [...new Set((await Promise.all([...reads, ...posts])).map(({ status }) => status))];
    };
    for (const headers of [{ origin }, { origin, cookie }, { origin, [KEY_HEADER]: key }])
      expect(await statusesWith(headers)).toEqual([401]);
    for (const other of [
      { origin: 'http://127.0.0.1:1' },
      { origin: 'null' },
      { host: 'evil.example', origin: 'http://evil.example' },
    ])
      expect(await statusesWith({ ...browser.headers, ...other })).toEqual([403]);
    const withoutOrigin = { method: 'POST', headers: { cookie, [KEY_HEADER]: key }, body };
    expect((await plainRequest(`${origin}/api/act`, withoutOrigin)).status).toBe(403);

    expect((await browser.post('act', { kind: 'run', plan: '/etc/passwd' })).status).toBe(400);
    expect(
      (await browser.post('act', { kind: 'answer', id: 'q1', choice: 'no', text: 'x'.repeat(300_000) })).status,
    ).toBe(413);
    expect((await browser.read('home')).questions).toMatchObject([{ id: 'q1', kind: 'start' }]);
    expect((await plainRequest(`${origin}/`)).headers['content-security-policy']).toMatch(
      /^default-src 'none'; script-src 'self'; style-src 'self';/,
    );
  });

  test('pairs once a link, keeps no secret on disk, takes no planted pairing, and revokes at once', async () => {
    const box = testBox();
    const web = await startWeb(box);
    expect((await plainRequest(web.link, { method: 'HEAD' })).status).toBe(403);
    const browser = await pairWithoutBrowser(web);
    expect((await plainRequest(web.link)).headers).not.toHaveProperty('set-cookie');
    const secrets = [web.link.split('/').at(-1), browser.headers.cookie.split('=')[1], browser.headers[KEY_HEADER]];
    for (const secret of secrets)
      expect(() => execFileSync('grep', ['-rqF', '--', secret, box.root])).toThrow(
        expect.objectContaining({ status: 1 }),
      );

    const hash = createHash('sha256').update('["a","b"]').digest('hex');
    box.write(box.home.path('pairings', 'planted.json'), JSON.stringify({ hash, name: 'x', paired_at: '2030' }));
    const planted = { cookie: browser.headers.cookie.replace(/=.*/, '=a'), [KEY_HEADER]: 'b' };
    expect((await plainRequest(`${web.origin}/api/home`, { headers: planted })).status).toBe(401);

    const { url } = (await browser.post('link')).body;
    const { pairings } = JSON.parse((await box.expectExit(0, 'web', 'list', '--json')).stdout);
    await box.expectExit(0, 'web', 'revoke', pairings[0].id);
    expect((await browser.post('link')).status).toBe(401);
    expect((await plainRequest(url)).headers).not.toHaveProperty('set-cookie');
  });

  test('gives no link to an agent that starts it', async () => {
    const agent = { implementer: 'klique web --json --port 0 > "$BOX/said" 2>&1; work; complete' };
    const box = testBox({ agent, config: { reviews: [] } });
    await box.expectExit(0, 'run', '--yes');
    expect(box.read('../said')).toMatch(/^klique: Only the person steers/);
  });

  test("refuses a stale approval in any spelling, and lends a run the server's environment only when told to", async () => {
    const box = testBox({ config: { reviews: [] } });
    await box.question();
    await box.answer('yes');
    const { id } = await box.question();
    const browser = await pairWithoutBrowser(await startWeb(box));
    const [{ id: run, tasks }] = box.runs();
    const { tree } = await browser.read('change', { run, task: tasks[0].key });
    box.write(`${await box.worktree()}/late.txt`, 'late\n');
    for (const answer of [{ choice: 'yes', tree }, { choice: 'auto' }, { choice: 'y' }, { choice: 'YES' }])
      expect((await browser.post('act', { kind: 'answer', id, ...answer })).status).toBe(409);

    await box.expectExit(0, 'stop');
    await box.expectExit(0, 'engine', 'stop');
    expect((await browser.post('act', { kind: 'resume', run })).body.can_lend).toBe(true);
    expect(box.runs()[0].mode).toBe('stopped');
    expect((await browser.post('act', { kind: 'resume', run, lend: true })).body.news).toContain('Resumed.');
    expect(box.commits()).toEqual([]);
  });
});

test('a pairing code lapses, and guessing is limited', () => {
  let now = 0;
  const codes = new PairingCodes(() => now);
  const [first, second] = [codes.issue(), codes.issue()];
  for (let tries = 0; tries < 10; tries++) expect(codes.redeem('guess')).toBe('refused');
  expect(codes.redeem(first)).toBe('too_many');
  now = 60_000;
  expect(codes.redeem(first)).toBe('paired');
  now = 15 * 60_000;
  expect(codes.redeem(second)).toBe('refused');
});

test.each([
  ['localhost:9000', '127.0.0.1', true],
  ['[::1]:7437', '127.0.0.1', true],
  ['box.example.com', '127.0.0.1', true],
  ['192.168.1.5:7437', '0.0.0.0', true],
  ['192.168.1.5:7437', '127.0.0.1', false],
  ['127.0.0.1.evil.example', '0.0.0.0', false],
  ['evil.example@localhost', '127.0.0.1', false],
  ['', '127.0.0.1', false],
])('Host %s, for a server on %s, is its own: %s', (header, host, isOwn) => {
  expect(isOwnHost(header, { host, port: 7437, webUrl: 'https://box.example.com' })).toBe(isOwn);
});

test("a dialog stays the same while its cursor, spinner and clock move, and not when a command's number or path does", () => {
  const dialog = (command, rest = '⠋ 3s\n❯ 1. Yes\n  2. No') => wordsOf(`Run ${command}?\n${rest}`);
  expect(dialog('kill 12', '⠙ 1m 4s\n  1. Yes\n> 2. No')).toBe(dialog('kill 12'));
  expect(new Set(['kill 12', 'kill 1', 'rm -r ./a', 'rm -r /a'].map((command) => dialog(command))).size).toBe(4);
});
