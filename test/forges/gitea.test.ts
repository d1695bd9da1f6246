import { expect, onTestFinished, test, vi } from 'vitest';
import { testBox } from '../support/box.ts';
import { giteaApi } from '../support/gitea-api.ts';
import { listen } from '../support/stand-in-forge.ts';
import { testAnyForge } from './any-forge.ts';
import { testAnyGitea } from './any-gitea.ts';
import { failureOf, forgeIn, pushBranch, REQUEST, saidIn } from './context.ts';
import { testRateLimits } from './rate-limits.ts';

testAnyForge(giteaApi);
testAnyGitea(giteaApi);
testRateLimits(giteaApi);

async function start(changes) {
  const box = testBox();
  const server = await giteaApi(box);
  pushBranch(box, REQUEST.head);
  return { box, server, forge: await forgeIn(box, changes) };
}

test('a pull request is found past short pages and entries that the server cannot load', async () => {
  const { server, forge } = await start();
  server.maxPageSize = 2;
  server.intercept = ({ query }, proceed) => (query.page === '1' ? [200, [null, null]] : proceed());
  for (const head of [REQUEST.head, 'a', 'b', 'c', 'd']) server.add({ head });
  expect(await forge.open(REQUEST)).toMatchObject({ number: 1, wasOpen: true });
});

test("neither a draft nor the server's check after a push is taken for a conflict", async () => {
  const { box, server, forge } = await start();
  server.add({ head: REQUEST.head });
  server.add({ head: REQUEST.head, draft: true });
  box.git('push', '-q', 'origin', `${pushBranch(box, 'other')}:main`);
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const conflicts = async () => [(await forge.api.look(1)).hasConflict, (await forge.api.look(2)).hasConflict];
  server.isCheckingMerges = true;
  expect([...(await conflicts()), ...(await conflicts())]).toEqual([false, false, false, false]);
  server.isCheckingMerges = false;
  vi.setSystemTime(Date.now() + 60_000);
  expect(await conflicts()).toEqual([false, false]);
});

test('the user of Actions is a bot, and an account that is gone has no name', async () => {
  const { server, forge } = await start();
  server.add({ head: REQUEST.head });
  server.comment(1, { author: 'gitea-actions[bot]', body: 'Built.' });
  server.comment(1, { author: null, body: 'Bye.' });
  const { conversations } = await forge.api.look(1);
  expect(saidIn(conversations)).toEqual([['bot: Built.'], ['other: Bye.']]);
  expect(conversations.map(({ messages }) => messages[0].author)).toEqual(['gitea-actions', null]);
});

test.each([
  ['someone else was quicker', (server, proceed) => server.add({ head: REQUEST.head }) && proceed()],
  ['the answer was lost', (_server, proceed) => proceed() && [502, 'Bad Gateway']],
])('there is one pull request when %s', async (_name, post) => {
  const { server, forge } = await start();
  server.intercept = ({ method }, proceed) => (method === 'POST' ? post(server, proceed) : proceed());
  expect(await forge.open(REQUEST)).toMatchObject({ number: 1 });
  expect(server.pulls).toHaveLength(1);
});

test('a redirect is followed on the same server only, and no proxy gets the token', async () => {
  const strays = [];
  const other = await listen((request, response) => strays.push(request.url) && response.end('[]'));
  const proxies = { HTTP_PROXY: other, http_proxy: other, NODE_USE_ENV_PROXY: '1' };
  const { server, forge } = await start({ baseUrl: '/former/app.git', env: proxies });
  const movedTo =
    (site) =>
    ({ path, query }, proceed) => {
      const location = `${site}${path.replace('former', 'team')}?${new URLSearchParams(query)}`;
      return path.includes('former') ? [301, '', { location }] : proceed();
    };
  server.intercept = movedTo('');
  expect(await forge.open(REQUEST)).toMatchObject({ number: 1, body: REQUEST.body });
  server.intercept = movedTo(other);
  expect(await failureOf(forge.api.read(1))).toContain(`redirects to ${other}`);
  expect(strays).toEqual([]);
});

test('a missing or broken token, a strange answer, silence and an abort each end the call', async () => {
  const { box, server, forge } = await start();
  const openWith = async (changes) => (await forgeIn(box, changes)).open(REQUEST);
  expect(await failureOf(openWith({ env: { GITEA_TOKEN: '' } }))).toContain('export it as GITEA_TOKEN');
  expect(await failureOf(openWith({ env: { GITEA_TOKEN: 'a\nb' } }))).toContain('characters that no token has');

  server.intercept = () => [200, [{ number: 'one' }]];
  expect(await failureOf(forge.open(REQUEST))).toMatch(/does not understand .*\(0\.number: /);
  server.intercept = () => new Promise(() => {});
  expect(await failureOf(openWith({ timeoutMs: 20 }))).toContain('did not answer within');
  const controller = new AbortController();
  server.intercept = () => new Promise(() => controller.abort(new Error('Stopped.')));
  await expect(openWith({ abort: controller.signal })).rejects.toThrow('Stopped.');
});

test('a plain http forge that is out of reach is said to be reached with no proxy, where one is set', async () => {
  const url = await listen((request) => request.socket.destroy());
  const { forge } = await start({ url, env: { HTTPS_PROXY: url } });
  expect(await failureOf(forge.api.read(1))).toMatch(/Could not reach[\s\S]*a proxy only for an https address/);
});
