import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { failureOf, forgeIn, REQUEST } from './context.ts';

async function open(box, lines, changes = {}, request = REQUEST) {
  const command = `. "$BOX/library.sh"; echo ran >> "$BOX/calls"; ${lines}`;
  return (await forgeIn(box, { baseUrl: '/remote', command, ...changes })).open(request);
}

test('the command gets the request as text, a failure is run again, and a success is not', async () => {
  const box = testBox();
  const refused = await failureOf(open(box, 'echo "no: https://user:secret@forge.example/"; exit 3'));
  expect(refused).toContain('pr_command failed (exit status 3):\n    no: https://forge.example/\n');

  const request = { ...REQUEST, title: '"$(touch ran)"', draft: true };
  const lines = `printf '%s\\n' "$KLIQUE_PR_TITLE" "$KLIQUE_PR_HEAD" "$KLIQUE_PR_BASE" "$KLIQUE_PR_DRAFT" |
    cat - "$KLIQUE_PR_BODY_FILE" > got; echo "See https://forge.example/a/-/merge_requests/12."`;
  const opened = await open(box, lines, {}, request);
  expect(opened).toMatchObject({ number: 12, url: 'https://forge.example/a/-/merge_requests/12', state: 'open' });
  expect(box.read('got')).toBe(`${request.title}\nklique/one\nmain\n1\nWhy.\n`);
  expect(await open(box, lines, {}, request)).toEqual(opened);
  expect([box.calls().length, existsSync(join(box.repo, 'ran'))]).toEqual([2, false]);
});

test('a command that fails because the pull request exists gives that one', async () => {
  const opened = await open(testBox(), 'printf "it already exists:\\nhttps://forge.example/pull/2\\n" >&2; exit 1');
  expect(opened).toMatchObject({ number: 2, wasOpen: true });
});

test('after a command that was cut short, the person is told once to look before it runs again', async () => {
  const box = testBox();
  const controller = new AbortController();
  const opening = open(box, 'mark started; hang', { abort: controller.signal });
  await box.marked('started');
  controller.abort(new Error('Stopped.'));
  await expect(opening).rejects.toThrow('Stopped.');
  expect(await failureOf(open(box, 'true'))).toContain('Look on the forge whether the pull request exists');
  expect(box.calls()).toHaveLength(1);

  expect(await failureOf(open(box, 'hang', { timeoutMs: 100 }))).toMatch(/timed out.*Look on the forge/s);
  expect(await open(box, 'true')).toMatchObject({ number: null, url: null });
});
