import { expect, it } from 'vitest';
import { fence, taskWith } from './fixtures.ts';

it.each([
  ["git add . && git commit -am 'fix: a'", 'fix: a'],
  ['git commit --message="say \\"hi\\""', 'say "hi"'],
  ["git commit -m 'it'\\''s ripe'", "it's ripe"],
  ['git commit -m "one" \\\n  -m "two"', 'one\n\ntwo'],
  ['git commit -m "one\n\n# two"', 'one\n\n# two'],
  ['git commit -m "$(cat <<\'EOF\'\none "a" (b\n\nit\'s two\nEOF\n)"', 'one "a" (b\n\nit\'s two'],
  ["git commit -F - <<'MSG'\none\n\ntwo\nMSG", 'one\n\ntwo'],
  ['git commit -m "keep $(touch x); `id` && $HOME"', 'keep $(touch x); `id` && $HOME'],
  ['git commit -m "never closed', null],
  ['# git commit -m "a comment"', null],
  ['cat > a.sh <<EOF\ngit commit -m "in a file"\nEOF', null],
])('reads the message of %j', (shell, message) => {
  expect(taskWith([fence('bash', shell)]).commitMessage).toBe(message);
});

it('reads a message from prose', () => {
  expect(taskWith(['Then `git commit -m "fix: a"`.']).commitMessage).toBe('fix: a');
  expect(taskWith(['**Commit:** `fix: b`']).commitMessage).toBe('fix: b');
});

it('passes over a commit in a nested example or in source code', () => {
  const commit = (message: string) => `git commit -m "${message}"`;
  const lines = [fence('markdown', fence('bash', commit('a'))), fence('go', commit('b')), fence('sh', commit('mine'))];
  expect(taskWith(lines).commitMessage).toBe('mine');
});
