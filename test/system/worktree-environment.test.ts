import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { linksInto } from '../../src/system/environment/editable-installs.ts';
import { withOwnProgram, worktreeEnvironment } from '../../src/system/environment/worktree-environment.ts';
import { folderWith } from '../support/folder-with.ts';

function places(files = {}) {
  const root = folderWith({ 'my repo/src/a': '', 'my repo2/a': '', 'tree/src/a': '', ...files });
  const [repo, tree] = [`${root}/my repo`, `${root}/tree`];
  return { root, repo, tree, moved: (env) => worktreeEnvironment(env, repo, tree) };
}

test('a path into the checkout is moved wherever it stands in a value, also through a link', () => {
  const { root, repo, tree, moved } = places();
  symlinkSync(repo, `${root}/link`);
  symlinkSync(`${repo}/src`, `${root}/deep link`);
  const values = (folder, linked, deep) => ({
    PROJECT_ROOT: folder,
    RUBYLIB: `/usr/lib:${folder}/src/:${linked}/lib:${deep}`,
    CFLAGS: `-O2 -I${folder}/include -L${linked}/lib`,
    NODE_OPTIONS: `--require="${folder}/hook.js"`,
    DATABASE_URL: `sqlite:///${folder}/dev.db?mode=rw`,
    REGISTRY: `file://${linked}/packages`,
  });
  expect(moved(values(repo, `${root}/link`, `${root}/deep link`))).toEqual(values(tree, tree, `${tree}/src`));
});

test("what only looks like it, and what is the person's or klique's, stays", () => {
  const { root, repo } = places();
  const tree = `${repo}/.k/worktrees/a`;
  const env = {
    NEIGHBOUR: `${repo}2/a:${repo}/../tree`,
    URL: `https:/${root}/tree`,
    HOME: `${repo}/.home`,
    CARGO_HOME: `${repo}/.home/.cargo`,
    KLIQUE_HOME: `${repo}/.k`,
    KLIQUE_CHECKOUT: repo,
    CLAUDE_CONFIG_DIR: `${repo}/.claude-home`,
    ALREADY: `${tree}/src`,
  };
  expect(worktreeEnvironment(env, repo, tree)).toEqual(env);
});

test("the checkout's tools serve until the worktree has its own, but never those of its virtualenv", () => {
  const { repo, tree, moved } = places({
    'my repo/.tools/cc': '#!/bin/sh',
    'my repo/.venv/pyvenv.cfg': '',
    'my repo/.venv/bin/python': '#!/bin/sh',
  });
  const python = '.venv/bin/python';
  expect(
    moved({ PATH: `${repo}/.venv/bin:${repo}/.tools:${repo}/src`, CC: `${repo}/.tools/cc`, PY: `${repo}/${python}` }),
  ).toEqual({
    PATH: `${tree}/.venv/bin:${tree}/.tools:${repo}/.tools:${tree}/src`,
    CC: `${repo}/.tools/cc`,
    PY: `${tree}/${python}`,
  });
});

test("an outside environment's editable installs of the checkout are overtaken by PYTHONPATH", () => {
  const site = 'conda/lib/python3.12/site-packages';
  const { root, tree, moved } = places({
    'conda/conda-meta/history': '',
    [`${site}/__editable___flat_finder.py`]: (at) => `MAPPING: dict[str, str] = {'flat': '${at}/my repo/libs/flat'}\n`,
    [`${site}/calc.pth`]: (at) => `import os\n${at}/my repo/src\n${at}/my repo2\n`,
  });
  expect(moved({ PATH: `${root}/conda/bin`, PYTHONPATH: '/opt/py' }).PYTHONPATH).toBe(
    `/opt/py:${tree}/libs:${tree}/src`,
  );
});

test('links that npm link leaves on PATH and NODE_PATH are found', () => {
  const { root, repo } = places({ 'npm/bin/other': '', 'npm/lib/@acme/other': '' });
  symlinkSync(repo, `${root}/npm/lib/@acme/shop`);
  symlinkSync('../lib/@acme/shop/src/a', `${root}/npm/bin/shop`);
  symlinkSync('other', `${root}/npm/bin/alias`);
  expect(linksInto({ PATH: `${root}/npm/bin`, NODE_PATH: `${root}/npm/lib` }, repo)).toEqual([
    `${root}/npm/bin/shop`,
    `${root}/npm/lib/@acme/shop`,
  ]);
});

test.each([
  ['env FOO=1 mine --tool pytest', 'env FOO=1 BIN/mine --tool pytest'],
  ['nice -n 5 env -u FOO mine', 'nice -n 5 env -u FOO BIN/mine'],
  ['env other pytest', 'env other pytest'],
  ['env PATH=/opt mine', 'env PATH=/opt mine'],
])('the agent "%s" is started as "%s"', (line, started) => {
  const programs = ['bin/env', 'bin/nice', 'bin/other', 'my repo/.venv/bin/mine', 'my repo/.venv/bin/pytest'];
  const { root, repo } = places(Object.fromEntries(programs.map((path) => [path, '#!/bin/sh'])));
  const bin = `${repo}/.venv/bin`;
  const argv = withOwnProgram(line.split(' '), { PATH: `${bin}:${root}/bin` }, repo);
  expect(argv.join(' ')).toBe(started.replace('BIN', bin));
});
