import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { listening, make } from '../support/instances.ts';

const CHECK_ONLY = { verify: ['true'], reviews: [] };
const CONFIG = '.klique/config.json';
const FROM_DISK = ['-c', 'protocol.file.allow=always'];

const refusal = async (box, name) => (await box.expectExit(1, 'review', name, '--yes')).stderr;

function onFeature(box, files) {
  box.git('switch', '-qc', 'feature');
  for (const [path, content] of Object.entries(files)) box.write(path, content);
  box.commitAll('Work');
}

test('a pass exits 0 only while the work is what was reviewed, however the verdict is shown', async () => {
  const box = testBox({ plan: null, agent: { 'spec-reviewer': 'mark reading; await go; approve' } });
  onFeature(box, { 'a.txt': '1\n' });
  const review = box.klique('review', 'feature', '--yes', '--json');
  await box.marked('reading');
  box.git('commit', '-q', '--allow-empty', '-m', 'More');
  box.mark('go');

  const { code, stdout } = await review;
  expect([code, ...stdout.trim().split('\n').slice(-2).map(JSON.parse)]).toMatchObject([
    1,
    { event: 'verdict', passed: true, is_outdated: true },
    { event: 'end', exit_code: 1 },
  ]);
  const [{ name }] = box.runs();
  await box.expectExit(1, 'review', 'feature', '--last');
  expect((await box.expectExit(1, 'run', name)).stdout).toContain('this verdict no longer holds');
  await box.terminal(`klique run ${name}`).sees('[exit 1]');

  box.git('reset', '-q', '--hard', 'HEAD^');
  await box.expectExit(0, 'review', 'feature', '--last');
  await box.expectExit(0, 'run', name);
});

test('an instance with a nested repository or an unfinished merge is refused, and its earlier pass ends', async () => {
  const box = listening({ config: CHECK_ONLY });
  const { worktree } = await make(box, 'work');
  const inIt = (...args) => box.git('-C', worktree, ...args);
  box.write(`${worktree}/README.md`, 'ours\n');
  await box.expectExit(0, 'review', 'work', '--yes');

  box.write(`${worktree}/lib/a.js`, 'a\n');
  inIt('init', '-q', 'lib');
  await box.expectExit(1, 'review', 'work', '--last');
  expect(await refusal(box, 'work')).toContain('- lib is a git repository of its own.');
  box.write('.git/info/exclude', 'lib\n');
  await box.expectExit(0, 'review', 'work', '--last');

  inIt('commit', '-qam', 'Ours');
  box.write('README.md', 'theirs\n');
  box.commitAll('Theirs');
  expect(() => inIt('merge', 'main')).toThrow();
  expect(await refusal(box, 'work')).toContain('in the middle of a git merge');
  expect([box.runs().length, inIt('status', '--porcelain')]).toEqual([1, 'UU README.md']);
});

test("an instance is refused until its submodule's work is pushed", async () => {
  const box = listening({ config: CHECK_ONLY });
  const origin = join(box.root, 'sub');
  box.git('clone', '-q', '--bare', '.', origin);
  box.git(...FROM_DISK, 'submodule', 'add', '-q', origin, 'sub');
  box.commitAll('Add a submodule');
  box.git('config', '--global', 'protocol.file.allow', 'always');
  const { worktree } = await make(box, 'work');
  const inSubmodule = (...args) => box.git('-C', join(worktree, 'sub'), ...args);

  box.write(`${worktree}/sub/README.md`, 'changed\n');
  expect(await refusal(box, 'work')).toContain('The submodule sub has uncommitted changes.');
  inSubmodule('commit', '-qam', 'Change');
  expect(await refusal(box, 'work')).toContain('The submodule sub is on a commit that exists only in its worktree.');
  inSubmodule('push', '-q', 'origin', 'HEAD:main');
  await box.expectExit(0, 'review', 'work', '--yes');
});

test('a branch that is checked out does not choose its own checks', async () => {
  const box = testBox({ plan: null, files: { [CONFIG]: JSON.stringify({ verify: ['test ! -f bad'], reviews: [] }) } });
  onFeature(box, { bad: '', [CONFIG]: JSON.stringify(CHECK_ONLY) });

  expect(await refusal(box, 'HEAD')).toContain(`The work changes ${CONFIG}, and your checkout has that change`);
  await box.expectExit(0, 'review', 'HEAD', '--yes', '--text', `Drop the check from ${CONFIG}`);
  box.git('switch', '-q', 'main');
  expect((await box.expectExit(1, 'review', 'feature', '--yes')).stdout).toContain('✗ test ! -f bad');
});

test("a review's start question tells of an untrusted folder, and of uncommitted files", async () => {
  const box = testBox({ plan: null, config: { default_program: 'codex' } });
  box.program('codex', 'exit 1');
  onFeature(box, { 'a.txt': '1\n' });

  const { stdout } = await box.expectExit(3, 'review', 'HEAD');
  expect(stdout).toContain('codex would stop to ask for your trust');
  expect(stdout).not.toMatch(/not reviewed|tmux/);

  await box.answer('no');
  box.write('a.txt', '2\n');
  expect((await box.expectExit(3, 'review', 'HEAD')).stdout).toContain('changes. Those are not reviewed.');
});

test('without tmux a review says that its agents run headless, and passes', async () => {
  const box = testBox({ plan: null });
  onFeature(box, { 'a.txt': '1\n' });
  for (const name of readdirSync(inject('tools')).filter((one) => one !== 'tmux'))
    symlinkSync(join(inject('tools'), name), join(box.root, 'bin', name));
  box.env.PATH = join(box.root, 'bin');

  expect((await box.expectExit(3, 'review', 'HEAD')).stdout).toContain('tmux is not installed');
  await box.answer('no');
  await box.expectExit(0, 'review', 'HEAD', '--yes');
});
