import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { expectNothingLeft, watchTmp } from '../support/leftovers.ts';
import { plan, task } from '../support/plans.ts';
import { expectOneCommitEach, filesByCommit } from '../system/git/repository.ts';

const GIT_CONFIG = `
[core]
autocrlf = true
quotePath = true
splitIndex = true
untrackedCache = true
ignoreStat = true
fsmonitor = monitor
abbrev = 4
commentChar = K
pager = false
editor = false
logAllRefUpdates = false
[color]
ui = always
[column]
ui = always
[diff]
noprefix = true
mnemonicPrefix = true
external = false
renames = copies
context = 0
[status]
showUntrackedFiles = no
short = true
branch = true
[commit]
cleanup = strip
template = ~/template
verbose = true
[merge]
ff = false
conflictStyle = diff3
autoStash = true
[branch]
autoSetupMerge = always
sort = -committerdate
[branch "main"]
mergeOptions = --squash
[push]
default = nothing
followTags = true
[log]
showSignature = true
decorate = full
date = relative
[format]
pretty = oneline
[i18n]
commitEncoding = ISO-8859-1
logOutputEncoding = ISO-8859-1
[grep]
lineNumber = true
patternType = fixed
[rerere]
enabled = true
[index]
version = 4
[alias]
commit = !false
status = !false
add = !false
`;

const TMUX_CONFIG = `
set -g base-index 7
set -g pane-base-index 3
set -g default-command false
set -g default-shell /bin/false
set -g destroy-unattached on
set -s exit-unattached on
set -g remain-on-exit off
set -g renumber-windows on
`;

const ODD_FILE = 'ünï #1.txt';

test("a run is the same under a person's odd git and tmux config, in a linked worktree with an odd path", async () => {
  const box = watchTmp(
    testBox({
      homeName: `${'long '.repeat(40)}/${'é'.repeat(100)}/${'#'.repeat(200)}`,
      plan: plan('## Wave 1: Parts', task(1, { title: 'Größe' }), task(2), task(3)),
      files: { 'shared.txt': 'start\n' },
      config: { reviews: ['spec'], verify: ['touch litter'], pr_command: 'echo https://forge.example/pull/1' },
      agent: {
        'implementer 1': `work; echo one > '${ODD_FILE}'; echo first > shared.txt; git add -A; git commit -qm Mine; complete`,
        'implementer 2 1': 'work; echo other > shared.txt; complete',
        'implementer 2 2': 'complete',
        'implementer 2 3': 'echo both > shared.txt; complete',
      },
    }),
  );
  const linked = `${box.root}/my #{repo} ü`;
  box.git('checkout', '-q', '--detach');
  box.git('worktree', 'add', '-q', linked, 'main');
  box.git('clone', '-q', '--bare', '.', '../remote.git');
  box.git('remote', 'add', 'origin', `${box.root}/remote.git`);
  box.git('tag', '-am', 'Private', 'private');
  box.repo = linked;
  // It says that anything may have changed.
  box.program('monitor', "printf 'token\\0/\\0'");
  box.write('../home/template', 'A template\n');
  box.write('../odd/git/config', GIT_CONFIG);
  for (const path of ['../home/.tmux.conf', '../odd/tmux/tmux.conf']) box.write(path, TMUX_CONFIG);
  box.write(box.home.path('tmux.conf'), 'source-file ~/.tmux.conf\n');
  const env = { XDG_CONFIG_HOME: `${box.root}/odd` };
  const klique = async (code, ...args) => {
    const result = await box.kliqueWith({ env }, ...args);
    expect(result, result.stdout).toMatchObject({ code, stderr: '' });
    return result.stdout;
  };

  await Promise.all(Array.from({ length: 10 }, () => klique(0, 'run', '--yes', '--parallel', '2', '--open-pr')));
  expectOneCommitEach(box, 3);
  expect(filesByCommit(box).map((files) => files.length)).toEqual([3, 2, 1]);
  expect(box.git('show', `${BRANCH}:shared.txt`, `${BRANCH}:${ODD_FILE}`)).toBe('both\none');
  expect(box.brief('spec-reviewer 1 1')).toContain(`+++ b/${ODD_FILE}`);
  expect(box.brief('implementer 2 3')).toContain('shared.txt still has conflict markers');
  expect(box.git('--git-dir', '../remote.git', 'for-each-ref', '--format=%(refname:short)')).toBe(`${BRANCH}\nmain`);
  const diff = await klique(0, 'diff', '1');
  expect([diff.includes(`+++ b/${ODD_FILE}`), diff.includes('\x1b')], diff).toEqual([true, false]);

  // With the state gone, the trailers have to be read back.
  await expectNothingLeft(box);
  const calls = box.calls();
  for (const name of ['state.json', 'state.json.bak']) rmSync(box.home.path(name));
  box.write('docs/plans/sample.md', `${box.read('docs/plans/sample.md')}\n${task(4)}\n`);
  box.commitAll('Plan more');
  await klique(3, 'run', '--gate', 'auto');
  await klique(0, 'answer', 'yes');
  await klique(3, 'run');
  await klique(0, 'answer', 'merge');
  await klique(0, 'run');
  expect(box.calls()).toEqual([...calls, 'implementer 4', 'spec-reviewer 4']);
  expect([box.commits(), box.read('task-4.txt').trim()]).toEqual([[], 'task 4, attempt 1']);
  await expectNothingLeft(box);
});

test('a check that prints 1 GB fills neither the disk nor the brief', async () => {
  const box = watchTmp(testBox({ plan: plan(task(1, { check: null })), config: { reviews: [], verify: ['flood'] } }));
  box.program(
    'flood',
    `[ "$(cat task-1.txt)" = "task 1, attempt 1" ] || exit 0
    echo FIRST; yes "$(seq -s ' ' 30)" | head -c 1000000000; echo LAST; exit 1`,
  );
  await box.expectExit(0, 'run', '--yes');
  expect(box.brief('implementer 1 2')).toMatch(/^[\s\S]{1,50000}LAST/);
  const sizes = readdirSync(box.home.folder, { recursive: true }).map(
    (path) => statSync(box.home.path(path), { throwIfNoEntry: false })?.size ?? 0,
  );
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(30_000_000);
  await expectNothingLeft(box);
});

test("an engine clears away its own half-written files in KLIQUE_HOME, and no other program's", async () => {
  const box = testBox({ config: { reviews: [] } });
  const { pid: gone } = spawnSync('sh', ['-c', ':']);
  await box.question();
  await box.expectExit(0, 'engine', 'stop');
  const ofRun = box.home.run(box.runs()[0].id, 'reading', `sample.md.${gone}.tmp`);
  box.write(ofRun, '');
  const names = [`state.json.${gone}.tmp`, `notes.${gone}.tmp`, `bin/tool.${gone}.tmp`];
  for (const name of names) box.write(box.home.path(name), '');
  spawnSync('mkfifo', [box.home.path('pipe')]);
  await box.expectExit(0, 'run', '--yes');
  expect([...names, 'pipe'].map((name) => existsSync(box.home.path(name)))).toEqual([false, true, true, true]);
  expect(existsSync(ofRun)).toBe(false);
});

test('the way to give a run up names its plan, since another may be the one that is picked', async () => {
  const box = testBox({ config: { reviews: [] } });
  await box.question('--yes', '--gate', 'gated');
  const { stderr } = await box.expectExit(2, 'run', '--fresh');
  expect(stderr).toContain('klique stop docs/plans/sample.md && klique task reset 1 --plan docs/plans/sample.md');
});
