import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { failureOf, forgeIn, namesIn, pushBranch, REQUEST, saidIn } from './context.ts';

/** What holds for the stand-in for Gitea and for the real one alike. */
export function testAnyGitea(serve) {
  test('a narrow token, or a login that is no administrator, still gets CI and the reviews', async () => {
    const box = testBox();
    const server = await serve(box);
    pushBranch(box, REQUEST.head);
    await (await forgeIn(box)).open(REQUEST);
    await server.status(1, { name: 'CI / test (pull_request)' });
    await server.comment(1, { author: 'stranger', body: 'On the whole.' });
    await server.review(1, { author: 'writer', body: 'In a review.' });
    const apiWith = async (...args) =>
      (await forgeIn(box, { env: { GITEA_TOKEN: await server.tokenFor(...args) } })).api;

    const narrow = await apiWith(server.login, ['write:repository']);
    const { ci, conversations } = await narrow.look(1);
    expect([namesIn(ci).failed, saidIn(conversations)]).toEqual([['CI / test (failure)'], [['writer: In a review.']]]);
    const reply = { conversation: conversations[0].id, key: 'a', body: 'Done.' };
    expect(await failureOf(narrow.reply(1, reply))).toMatch(/HTTP 403.*\n.*write:issue and read:user/);

    await server.review(1, { author: server.login, body: 'From the owner.' });
    expect(saidIn((await (await apiWith('writer')).look(1)).conversations)).toEqual([
      ['other: On the whole.'],
      ['self: In a review.'],
      ['other: From the owner.'],
    ]);
  });
}
