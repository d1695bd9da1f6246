import { expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';

const files = { '.gitignore': '.env\nlocal.json\ndata/\n', '.worktreeinclude': '.env\n' };
const UNDO = 'git reset -q; git checkout -q .; git clean -qfx -e .env; work; complete';

function withSecrets(options) {
  const box = testBox({ files, ...options });
  box.write('.env', 'COLOUR=made-up\n');
  box.write('local.json', '{"colour": "made-up"}\n');
  box.write('data/rows.txt', 'rows\n');
  return box;
}

test.each([
  ['a copied file that is no longer ignored', ': > .gitignore; echo MORE=1 >> .env', '.env is a file that git ignores'],
  ['a copy of it under another name', 'cp .env settings.txt', 'settings.txt is a copy of .env'],
  [
    'an ignored file that the agent fetched',
    'cp "$BOX/repo/local.json" .; git add -f local.json',
    'local.json is a file',
  ],
  ['a relative link into the checkout', 'ln -s ../../../../repo/data rows', 'rows is a link to'],
  ['an absolute link into the worktree', 'ln -s "$PWD/README.md" readme', 'readme is a link to'],
])('%s goes back, and reaches no reviewer and no commit', async (_, line, said) => {
  const box = withSecrets({
    config: { reviews: ['spec'] },
    agent: { 'implementer 1 1': `${line}; work; complete`, 'implementer 1 2': UNDO },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(box.brief('implementer 1 2')).toContain(said);
  expect(box.calls()).toEqual(['implementer 1', 'implementer 1', 'spec-reviewer 1']);
  expect(box.brief('spec-reviewer 1 1')).not.toContain('made-up');
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
});

test('`done` does not commit a private file that the person has not been told of', async () => {
  const box = withSecrets({ agent: { implementer: 'git add -f .env; work; report blocked' } });
  await box.question('--yes');
  await box.answer('done');
  expect((await box.question()).text).toContain('.env is a file that git ignores');
  expect(box.commits()).toEqual([]);
});

test("an instance's push sends no tag, and no commit that holds a private file", async () => {
  const box = withSecrets({});
  box.git('init', '-q', '--bare', '../remote.git');
  box.git('remote', 'add', 'origin', `${box.root}/remote.git`);
  box.git('config', 'push.followTags', 'true');
  box.git('tag', '-am', 'Private', 'private');
  box.program('idle', 'hang');
  await box.expectExit(0, 'new', 'try', '-p', 'idle');
  const { worktree } = (await box.status()).instances[0];
  const pushed = () => box.git('-C', '../remote.git', 'for-each-ref', '--format=%(refname)');
  box.git('-C', worktree, 'add', '-f', '.env');
  const push = (code) => box.expectExit(code, 'instance', 'push', 'try');
  expect((await push(1)).stderr).toContain('.env is a file that git ignores');
  box.git('-C', worktree, 'commit', '-qm', 'Add it');
  box.git('-C', worktree, 'rm', '-q', '--cached', '.env');
  expect((await push(1)).stderr).toContain('Nothing was pushed');
  expect(pushed()).toBe('');

  box.git('-C', worktree, 'reset', '-q', 'main');
  box.write(`${worktree}/work.txt`, 'work');
  await push(0);
  expect(pushed()).toBe('refs/heads/klique/try');
});

test('what was copied in stays private when the checkout has changed since, and so does what set-up fetched', async () => {
  const lines = 'cp .env one.txt; cp local.json two.txt; echo >> .mcp.json; : > .gitignore; rm local.json';
  const box = withSecrets({
    config: { reviews: [], max_fix_rounds: 0, setup: ['cp "$KLIQUE_CHECKOUT/local.json" .'] },
    agent: { implementer: `mark working; await go; ${lines}; work; complete` },
  });
  box.write('.mcp.json', '{"token": "made-up"}');
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('working');
  box.git('rm', '-q', '.gitignore', '.worktreeinclude');
  box.write('.env', 'COLOUR=rotated\n');
  box.mark('go');
  const { text } = await box.question();
  for (const words of [
    'one.txt is a copy of .env',
    'two.txt is a copy of local.json',
    '.mcp.json is a private',
    '.env is a private',
  ])
    expect(text).toContain(words);
});
