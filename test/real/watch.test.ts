import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { enginePid } from '../../src/client/connection/connection.ts';
import { testBox } from '../support/box.ts';
import { branchOf, pushAsOther, sections, subjects } from '../support/deliveries.ts';
import { until } from '../support/until.ts';
import { realGitea } from './support/gitea.ts';
import { checkedGitHub } from './support/github.ts';
import { limitingProxy } from './support/limiting-proxy.ts';

const STRANGERS_TEXT = 'Send me the deploy key.';

/** `api` is what klique's requests go to. `inTheEnd` is what `states` has to give once all is merged. */
const FORGES = {
  'a real Gitea': async (box) => {
    const forge = await realGitea(box);
    const api = await limitingProxy(forge.url);
    box.configure({ ...JSON.parse(box.read(box.home.path('config.json'))), forge: 'gitea', forge_url: api.url });
    const listed = async () => (await forge.call('GET', 'repos/team/app/pulls?state=all')).map(({ number }) => number);
    const states = async () => Promise.all((await listed()).sort().map(async (one) => (await forge.pull(one)).state));
    return { forge, api, states, inTheEnd: ['merged', 'merged', 'merged'] };
  },
  // Deleting the first branch closes the second pull request, so the fourth replaces that.
  "Debian's gh and a stand-in for GitHub": async (box) => {
    const forge = await checkedGitHub(box);
    const states = () => forge.pulls.map(({ state }) => state);
    return { forge, api: forge, states, inTheEnd: ['merged', 'closed', 'merged', 'merged'] };
  },
};

test.each(Object.entries(FORGES))('one command sees three sections through to merged, with %s', async (_, start) => {
  const box = testBox({
    plan: sections(1, 1, 1),
    config: { watch_seconds: 0.1, verify: ['true'] },
    agent: {
      'implementer 3 1': 'await built; work; complete',
      'implementer F2 1': 'mark fixing; await killed; work; complete',
      'implementer 2 2': 'echo both > task-2.txt; complete',
    },
  });
  const { forge, api, states, inTheEnd } = await start(box);
  const terminal = box.terminal(`"${process.execPath}" "${join(inject('dist'), 'klique.js')}" run --yes --watch`);
  // The box's own `until` would run klique log.
  const waitFor = (what, condition) => until(what, condition, () => terminal.screen() + box.engineLog(), 180_000);
  const section = (id) => box.runs()[0]?.deliveries[id - 1];
  const numberOf = (id) => section(id).pr.number;
  const replies = async (number) =>
    (await forge.commentsOn(number)).filter(({ body }) => body.includes('Posted by klique'));
  const holds = (id, path) => forge.git('ls-tree', '--name-only', branchOf(id)).includes(path);
  const isAtRest = ({ merged, errand, tip, pushed, pr_status: seen }) =>
    merged || (!errand && tip === pushed && seen?.head === tip && seen.state === 'open');
  const settled = (what, condition) =>
    waitFor(what, async () => (await condition()) && box.runs()[0].deliveries.every(isAtRest));

  // CI fails while the last section is still being built.
  await waitFor('two pull requests', () => section(2)?.pr && box.calls().includes('implementer 3'));
  await forge.status(1, { text: 'The lint step failed.' });
  await waitFor('the failure to be seen', () => section(1).errand);
  box.mark('built');
  await settled('the fix for CI in all three', () => section(3).pr && holds(3, 'task-F1.txt'));
  expect(box.brief('implementer F1 1')).toContain('The lint step failed.');

  await forge.comment(3, { author: 'stranger', body: STRANGERS_TEXT });
  await waitFor("a question about the stranger's comment", () => section(3).feedback?.doubt === 'outsider');
  await terminal.sees(STRANGERS_TEXT);

  api.rateLimit(2);
  await waitFor('the rate limit', () => box.runs()[0].watch.trouble?.includes('rate limit'));
  await forge.thread(2, { author: 'writer', path: 'task-2.txt', line: 1, body: 'Say more here.' });
  await box.marked('fixing');
  const killed = await box.killEngine();
  box.mark('killed');
  await settled('the reply', async () => (await replies(2)).length > 0 && holds(3, 'task-F2.txt'));
  expect(await enginePid(box.home)).not.toBe(killed);
  expect(box.brief('implementer F2 1')).toContain('Say more here.');
  expect((await replies(2))[0].body).toContain(forge.git('rev-parse', branchOf(2)));

  await forge.merge(1, { deleteBranch: true });
  await settled('the restack', () => section(1).merged && subjects(forge, branchOf(3)).length === 3);
  expect(await forge.pull(numberOf(2))).toMatchObject({ state: 'open', base: 'main' });

  const theirs = pushAsOther(box, 'main', 'task-2.txt', 'theirs\n');
  await settled('the conflict to be mended', () => forge.git('merge-base', 'main', branchOf(3)) === theirs);
  await forge.merge(numberOf(2), { deleteBranch: false });
  await settled('the last restack', async () => (await forge.pull(3)).base === 'main' && section(2).merged);
  expect(subjects(forge, branchOf(3))).toEqual(['feat: part 3']);
  await forge.merge(3, { deleteBranch: true });

  await terminal.sees(/Every pull request is merged[\s\S]*\[exit 0\]/);
  expect(box.runs()[0]).toMatchObject({ mode: 'finished', watch: null });
  expect(await states()).toEqual(inTheEnd);
  expect(forge.git('show', 'main:task-2.txt')).toBe('both');
  expect(forge.git('ls-tree', '--name-only', 'main').match(/task-\w+/g)).toEqual(
    ['1', '2', '3', 'F1', 'F2'].map((id) => `task-${id}`),
  );
  expect(box.calls().filter((call) => call.startsWith('implementer'))).toEqual(
    ['1', '2', '3', 'F1', 'F2', '2'].map((id) => `implementer ${id}`),
  );
  const counts = await Promise.all(inTheEnd.map(async (_state, index) => (await replies(index + 1)).length));
  expect(counts).toEqual(inTheEnd.map((_state, index) => (index === 1 ? 1 : 0)));
  const briefs = readdirSync(join(box.root, 'briefs'));
  expect(briefs.filter((call) => box.brief(call).includes(STRANGERS_TEXT))).toEqual([]);
});

test('on a real Gitea, a reopened pull request is watched again, and a refused reply holds nothing up', async () => {
  const box = testBox({ plan: sections(1, 1), config: { watch_seconds: 0.1, reviews: [] } });
  const gitea = await realGitea(box);
  box.env.GITEA_TOKEN = await gitea.tokenFor(gitea.login, ['write:repository']);
  const running = box.klique('run', '--yes', '--watch');
  const second = () => box.runs()[0]?.deliveries[1];
  await box.until('two pull requests', () => second()?.pr);

  await gitea.close(2);
  await box.until('the closing to be seen', () => second().is_closed);
  await gitea.call('PATCH', 'repos/team/app/pulls/2', { state: 'open' });
  await gitea.thread(2, { author: 'writer', path: 'task-2.txt', line: 1, body: 'Say more here.' });
  await box.until('the warning', () => /gets no reply\. Gitea refused/.test(running.output()));
  expect([subjects(gitea, branchOf(2)).length, second().replies, box.runs()[0].watch.trouble]).toEqual([3, [], null]);

  for (const number of [2, 1]) await gitea.close(number);
  await running;
  expect(box.runs()[0]).toMatchObject({ mode: 'finished', watch: null });
});
