import { cpSync, existsSync, readdirSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Connection } from '../../src/client/connection/connection.ts';
import { BRANCH, PLAN, testBox } from '../support/box.ts';
import { branchOf, sections, subjects, withForge } from '../support/deliveries.ts';

/** Starts the run, and keeps its engine up, so that each later command need not start one. */
async function start(box, ...flags) {
  const run = box.expectExit(0, 'run', '--yes', ...flags);
  const engine = await box.until('an engine', () => Connection.find(box.home));
  onTestFinished(() => engine.close());
  await run;
}

async function finished(options = {}, prepare = () => {}) {
  const box = testBox({ ...options, config: { reviews: [], ...options.config } });
  prepare(box);
  await start(box);
  const worktree = /^worktree (.*\/worktrees\/.*)/m.exec(box.git('worktree', 'list', '--porcelain'))[1];
  return { box, worktree, git: (...args) => box.git('-C', worktree, ...args) };
}

async function clean(box, ...flags) {
  const { items } = JSON.parse((await box.expectExit(0, 'clean', '--json', '--yes', ...flags)).stdout);
  return Object.fromEntries(items.map((item) => [item.kind, item]));
}

const refs = (box, prefix) => box.git('for-each-ref', '--format=%(refname)', prefix).split('\n').filter(Boolean);

test('clean asks, saves what no branch holds, frees the branch, and keeps saved work until it is named', async () => {
  const { box, worktree, git } = await finished({
    files: { '.gitignore': '.env\n' },
    config: { setup: ['echo made > by-setup.txt; echo secret > .env'] },
  });
  git('checkout', '-q', '--detach');
  git('commit', '-q', '--allow-empty', '-m', 'On no branch');
  box.write(join(worktree, 'note.txt'), 'staged\n');
  git('add', 'note.txt');
  box.write(join(worktree, 'note.txt'), 'edited\n');
  box.write(join(worktree, 'new/.env'), 'secret\n');
  box.write(join(worktree, 'new/file'), 'new\n');
  box.git('worktree', 'add', '-q', '--detach', `${worktree}-scratch`);
  box.git('update-ref', 'refs/klique/trees/of-another-home/t1', 'HEAD^{tree}');

  const { stdout } = await box.expectExit(1, 'clean');
  expect(stdout).toMatch(
    /less than 14 days[\s\S]*saved first[\s\S]*go unsaved: \.env, new\/\.env\n[\s\S]*Nothing was removed/,
  );
  expect((await clean(box, '--dry-run')).worktree).toMatchObject({ stays: null, removed: false });
  const terminal = box.terminal('klique clean');
  await terminal.sees('Remove 3 items');
  expect(existsSync(worktree)).toBe(true);
  terminal.type('y');
  await terminal.sees('[exit 0]');

  const [, id] = /klique recover (\w+)/.exec(terminal.screen());
  expect(box.git('ls-tree', '--name-only', id)).not.toContain('by-setup.txt');
  expect([box.git('show', `${id}:note.txt`), box.git('show', `${id}^2:note.txt`)]).toEqual(['edited', 'staged']);
  expect(box.git('log', '-1', '--format=%s', `${id}^`)).toBe('On no branch');
  expect(readdirSync(box.home.worktrees)).toEqual([]);
  expect(refs(box, 'refs/klique/trees/')).toEqual(['refs/klique/trees/of-another-home/t1']);
  expect(box.commits()).toEqual(['feat: part 1']);

  const aside = box.home.run(readdirSync(box.home.path('runs'))[0], 't1', '002-check', 'moved-aside-1');
  box.write(join(aside, 'file'), 'in no ref\n');
  expect((await clean(box, '--older-than', '0')).run.stays).toContain(aside);
  utimesSync(aside, 0, 0);
  const old = await clean(box, '--older-than', '0', '--saved-older-than', '1');
  expect([old.run.removed, old.saved.stays]).toEqual([true, 'it is less than 1 day old']);
  expect(readdirSync(old.run.name, { recursive: true }).filter((path) => path.endsWith('brief.md'))).toEqual([]);
  box.git('merge', '-q', BRANCH);
  await box.expectExit(0, 'run', '--yes');
  expect(box.calls()).toEqual(['implementer 1']);

  rmSync(join(box.repo, PLAN));
  await clean(box, '--older-than', '0', '--saved-older-than', '0');
  expect([readdirSync(box.home.path('runs')), refs(box, 'refs/klique/saved/')]).toEqual([[], []]);
  expect(JSON.parse(box.read(box.home.state)).plans).toEqual({});
  expect((await box.expectExit(2, 'clean', '--older-than', 'soon')).stderr).toContain('a number of days');
});

test('a worktree stays while it holds what no ref can, and says why', async () => {
  const { box, worktree, git } = await finished({ files: { '.gitignore': 'vendor/\n' } }, (box) => {
    const library = join(box.root, 'library');
    box.git('clone', '-q', '.', library);
    box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library, 'lib');
    box.commitAll('Add lib');
  });
  const why = async () => (await clean(box, '--older-than', '0')).worktree.stays;

  box.write(join(worktree, 'lib/draft.txt'), 'draft\n');
  expect(await why()).toContain('lib has uncommitted changes');
  git('-C', 'lib', 'stash', '-q', '--include-untracked');
  git('submodule', 'deinit', '-q', 'lib');
  expect(await why()).toContain('the submodule lib has commits that are nowhere else');
  rmSync(join(git('rev-parse', '--absolute-git-dir'), 'modules/lib/refs/stash'));

  git('init', '-q', 'vendor/own');
  git('-C', 'vendor/own', 'commit', '-q', '--allow-empty', '-m', 'Mine');
  expect(await why()).toContain('vendor/own has commits that are nowhere else');
  rmSync(join(worktree, 'vendor'), { recursive: true });

  // What changes while the question is open still counts.
  const terminal = box.terminal('klique clean');
  await terminal.sees('[y/N]');
  git('worktree', 'lock', worktree);
  terminal.type('y');
  await terminal.sees(/stays after all: it is locked[\s\S]*\[exit 1\]/);
  git('worktree', 'unlock', worktree);
  expect((await box.kliqueWith({ cwd: worktree }, 'clean', '--yes')).stdout).toContain('you are in it');

  // Deleted by hand, it still holds its branch.
  rmSync(dirname(worktree), { recursive: true });
  expect(await why()).toBeNull();
  box.git('switch', '-q', BRANCH);
});

test('nothing goes of an unfinished run or an instance, nor after a lost state or a moved repository', async () => {
  const box = testBox({ config: { setup: ['touch made'] }, agent: { implementer: 'work; mark working; hang' } });
  box.program('idle', 'hang');
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.expectExit(0, 'new', 'aside', '-p', 'idle');
  await box.marked('working');
  const [{ id }] = Object.values(JSON.parse(box.read(box.home.state)).plans);
  box.git('update-ref', `refs/klique/saved/${id}/earlier`, 'HEAD');
  const before = refs(box, 'refs/');
  const reasons = async () =>
    Object.values(await clean(box, '--all', '--older-than', '0', '--saved-older-than', '0')).map(({ stays }) => stays);
  const saying = (...texts) => texts.map((text) => expect.stringContaining(text));
  expect(await reasons()).toEqual(saying('under way', 'not been killed', 'under way', 'under way'));
  expect(refs(box, 'refs/')).toEqual(before);

  await box.expectExit(0, 'engine', 'stop');
  for (const name of ['state.json', 'state.json.bak']) rmSync(box.home.path(name));
  expect((await clean(box)).worktree.stays).toContain('still alive');
  box.tmux('kill-server');
  renameSync(box.repo, `${box.repo}-moved`);
  box.repo = box.root;
  expect(await reasons()).toEqual(saying('cannot be saved', 'look in', 'a worktree of it stays'));
});

test('fix, sync and run go on after the worktrees of open pull requests have gone', async () => {
  const { box, forge } = await withForge({ plan: sections(1, 1) });
  const sweep = async () => {
    const { run } = await clean(box, '--older-than', '0');
    expect([readdirSync(box.home.worktrees), run.stays]).toEqual([[], expect.stringContaining('open pull request')]);
  };
  await start(box, '--after-pr', 'stop');
  await sweep();
  await box.expectExit(0, 'fix', '1', '--text', 'Add a line.');
  expect(subjects(forge, branchOf(1))).toHaveLength(2);
  await sweep();
  await box.expectExit(0, 'run', '--yes', '--after-pr', 'stop');
  await sweep();
  forge.merge(1);
  await box.expectExit(0, 'sync');
  expect([subjects(forge, branchOf(2)), forge.pull(2).base]).toEqual([['feat: part 2'], 'main']);
});

test('a worktree that a copy of the repository has taken over stays, from clean and from kill', async () => {
  const { box, worktree } = await finished();
  await box.expectExit(0, 'new', 'talk', '-p', 'cat');
  const both = [worktree, (await box.status()).instances[0].worktree];
  cpSync(box.repo, join(box.root, 'copy'), { recursive: true });
  box.git('-C', join(box.root, 'copy'), 'worktree', 'repair', ...both);
  for (const folder of both) box.write(join(folder, 'mine.txt'), 'mine\n');

  expect((await clean(box)).worktree.stays).toContain('belongs to another repository');
  expect((await box.expectExit(0, 'kill', 'talk')).stdout).toMatch(/belongs\s+to\s+another\s+repository/);
  expect(both.map((folder) => box.read(join(folder, 'mine.txt')))).toEqual(['mine\n', 'mine\n']);
});
