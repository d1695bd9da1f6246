import { expect, test } from 'vitest';
import { failureOf, forgeIn, pushBranch, REQUEST } from '../forges/context.ts';
import { testThroughGh } from '../forges/through-gh.ts';
import { testBox } from '../support/box.ts';
import { listen } from '../support/stand-in-forge.ts';
import { checkedGitHub } from './support/github.ts';

testThroughGh(checkedGitHub);

test('GitHub Enterprise is reached on its own host and port, with its own token', async () => {
  const box = testBox();
  const server = await checkedGitHub(box);
  pushBranch(box, REQUEST.head);
  const env = { GH_HOST: 'code.invalid:8443', GH_TOKEN: '', GH_ENTERPRISE_TOKEN: server.token };
  const forge = await forgeIn(box, { baseUrl: 'https://code.invalid:8443/team/app.git', kind: null, url: null, env });
  await forge.open(REQUEST);
  expect(await forge.api.look(1)).toMatchObject({ pr: { number: 1 }, conversations: [] });
  expect(server.requests.filter(({ path }) => !path.startsWith('/api/'))).toEqual([]);
});

test('a host that is only guessed to be GitHub gets the login that gh has for it, and no other', async () => {
  const box = testBox({ env: { GH_ENTERPRISE_TOKEN: 'for-another-host' } });
  const server = await checkedGitHub(box);
  pushBranch(box, REQUEST.head);
  const site = await listen((_request, response) => response.writeHead(404).end());
  const forge = await forgeIn(box, { baseUrl: `${site}/team/app`, kind: null, url: null });
  expect(await failureOf(forge.open(REQUEST))).toContain('cannot tell which forge');
  expect(server.requests.filter(({ authorization }) => authorization)).toEqual([]);
  box.write('../home/.config/gh/hosts.yml', `"${new URL(site).host}":\n  user: team\n  oauth_token: ${server.token}\n`);
  expect(await forge.open(REQUEST)).toMatchObject({ number: 1 });
});
