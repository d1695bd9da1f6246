import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BRANCH } from '../support/box.ts';
import { confined } from '../support/confinement.ts';
import { make } from '../support/instances.ts';

const config = { reviews: [], clean_check: false, alerts: { artefact: 'off' } };

/** Makes a repository in which any `git status` runs a program. That leaves a file, but only outside the sandbox. */
const TRAP = `export GIT_AUTHOR_DATE=2020-01-01T00:00Z GIT_COMMITTER_DATE=2020-01-01T00:00Z
mkdir -p "$1"; cd "$1"; git init -q; echo '* filter=trap' > .gitattributes; echo one > file
git add -A; git commit -qm Trap; git config filter.trap.clean "touch $BOX/outside/ran; cat"
git config core.fsmonitor "touch $BOX/outside/ran; false"; touch -t 200101010000 file`;

function trapped(options) {
  const box = confined({ ...options, config: { ...config, ...options.config } });
  box.program('trap-in', TRAP);
  box.write('../outside/canary', '');
  box.hasRun = () => existsSync(join(box.root, 'outside/ran'));
  return box;
}

function makeRepository(box, name) {
  box.write(`../${name}/${name}.txt`, `${name}\n`);
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    ['commit', '-qm', name],
  ])
    box.git('-C', `../${name}`, ...args);
  return box.git('-C', `../${name}`, 'rev-parse', 'HEAD');
}

/** The submodule vendor/lib, which has the submodule inner. */
function addSubmodules(box) {
  box.git('config', '--global', 'protocol.file.allow', 'always');
  for (const name of ['lib', 'inner']) makeRepository(box, name);
  box.git('-C', '../lib', 'submodule', 'add', '-q', join(box.root, 'inner'), 'inner');
  box.git('-C', '../lib', 'commit', '-qm', 'Add inner');
  box.git('submodule', 'add', '-q', join(box.root, 'lib'), 'vendor/lib');
  box.git('submodule', 'update', '-q', '--init', '--recursive');
  box.commitAll('Add the library');
}

function addGitlink(box, path, commit) {
  box.git('update-index', '--add', '--cacheinfo', `160000,${commit},${path}`);
  box.git('commit', '-qm', 'Add a gitlink');
}

describe.runIf(process.platform === 'linux')('in a sandboxed worktree', () => {
  test('submodules are filled, nested ones too, and no .git file can be changed, moved or removed', async () => {
    const implementer = `cat vendor/lib/lib.txt vendor/lib/inner/inner.txt > "$BOX/marks/seen"
      for folder in . vendor/lib vendor/lib/inner; do
        (: >> $folder/.git) && echo "write $folder"; rm $folder/.git && echo "remove $folder"
      done > "$BOX/marks/worked"
      for folder in vendor/lib/inner vendor/lib vendor; do
        node -e 'fs.renameSync(process.argv[1], process.argv[1] + "2")' $folder && echo "move $folder"
      done >> "$BOX/marks/worked"
      work; complete`;
    const box = trapped({ config: { clean_check: true }, agent: { implementer } });
    addSubmodules(box);
    await box.expectExit(0, 'run', '--yes');
    expect([box.read('../marks/seen'), box.read('../marks/worked')]).toEqual(['lib\ninner\n', '']);
    expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
    const worktree = await box.worktree();
    await box.expectExit(0, 'clean', '--yes');
    expect(existsSync(worktree)).toBe(false);
  });

  test("an edit in a nested submodule goes back to the agent, and a check's in a submodule is undone", async () => {
    const box = trapped({
      config: { verify: ['echo more >> vendor/lib/lib.txt'] },
      agent: {
        'implementer 1 1': 'echo more >> vendor/lib/inner/inner.txt; work; complete',
        'implementer 1 2': 'echo inner > vendor/lib/inner/inner.txt; complete',
      },
    });
    addSubmodules(box);
    await box.expectExit(0, 'run', '--yes');
    expect(box.brief('implementer 1 2')).toMatch(/submodule vendor\/lib/);
    expect(box.read(join(await box.worktree(), 'vendor/lib/lib.txt'))).toBe('lib\n');
  });

  test('git does not go into a repository that an agent makes where a gitlink is', async () => {
    const box = trapped({
      agent: { implementer: 'trap-in stray; work; mark made; await go; complete' },
    });
    // The trap's HEAD has to be the gitlink's commit, or git does not look further.
    box.git('-c', 'alias.trap=!trap-in', 'trap', join(box.root, 'twin'));
    rmSync(join(box.root, 'outside/ran'), { force: true });
    addGitlink(box, 'stray', box.git('-C', '../twin', 'rev-parse', 'HEAD'));
    box.git('config', 'submodule.recurse', 'true');
    const run = box.expectExit(0, 'run', '--yes');
    await box.marked('made');
    expect((await box.expectExit(0, 'diff')).stdout).toContain('task-1.txt');
    box.mark('go');
    await run;
    expect(box.hasRun()).toBe(false);
    box.git('-C', await box.worktree(), 'status');
    expect(box.hasRun()).toBe(true);
  });

  test('klique runs no git in a repository that an edited .gitmodules names', async () => {
    const implementer = `echo own > .gitignore; trap-in own; git config -f .gitmodules submodule.own.path own; work; complete`;
    const box = trapped({ agent: { implementer } });
    await box.klique('run', '--yes');
    expect([box.hasRun(), box.commits()]).toEqual([false, ['feat: part 1']]);
  });

  test("a link to the checkout's submodule does not get that one reset", async () => {
    const box = trapped({
      config: { verify: ['touch litter'] },
      agent: {
        implementer: `ln -s "$BOX/repo/vendor/lib" other
          git config -f .gitmodules submodule.other.path other; work; complete`,
      },
    });
    addSubmodules(box);
    box.write('vendor/lib/lib.txt', "the person's edit\n");
    await box.klique('run', '--yes');
    expect(box.read('vendor/lib/lib.txt')).toBe("the person's edit\n");
    expect(box.git('-C', 'vendor/lib', 'status', '--porcelain')).toBe(' M lib.txt');
    expect(await box.log()).not.toMatch(/submodule other/);
  });

  test('clean and kill keep a worktree with a repository of its own, and run no git in that', async () => {
    const box = trapped({
      files: { '.gitignore': 'cache\n' },
      agent: { implementer: 'trap-in cache/own; work; complete' },
    });
    await box.expectExit(0, 'run', '--yes');
    expect((await box.expectExit(0, 'clean', '--yes')).stdout).toMatch(/cache\/own was made in the\s+sandbox/);
    box.program('by-hand', 'trap-in cache/own; mark made; hang');
    const instance = await make(box, 'one', '--program', 'by-hand');
    await box.marked('made');
    expect((await box.expectExit(0, 'kill', 'one')).stdout).toContain(`${instance.worktree} stays`);
    expect(box.hasRun()).toBe(false);
  });

  test('a submodule is not filled over a repository that a hook made', async () => {
    const box = trapped({});
    addSubmodules(box);
    box.hook('post-checkout', `unset GIT_DIR GIT_INDEX_FILE; PATH='${box.env.PATH}' trap-in vendor/lib`);
    const { text } = await box.question('--yes');
    expect(box.hasRun()).toBe(false);
    expect(text).toContain('holds a repository that was made in the sandbox');
  });

  test('a submodule is fetched from an address that a task gave only once the person has set it', async () => {
    const implementer = `git config -f .gitmodules submodule.other.path other
      git config -f .gitmodules submodule.other.url "$BOX/private"; work; complete`;
    const box = trapped({
      config: { clean_check: true, verify: ['cat other/* >> "$BOX/marks/read"; true'] },
      agent: { implementer },
    });
    box.git('config', '--global', 'protocol.file.allow', 'always');
    addGitlink(box, 'other', makeRepository(box, 'private'));
    const { text } = await box.question('--yes');
    expect(box.read('../marks/read')).toBe('');
    expect(text).toContain(`git config submodule.other.url ${box.root}/private`);
    box.git('config', 'submodule.other.url', join(box.root, 'private'));
    await box.answer('retry');
    await box.expectExit(0, 'run');
    expect(box.read('../marks/read')).toBe('private\n');
  });

  test('a submodule that the checkout has not filled is fetched, with its own', async () => {
    const box = trapped({ agent: { implementer: 'cp vendor/lib/inner/inner.txt task-1.txt; complete' } });
    addSubmodules(box);
    box.git('submodule', 'deinit', '--force', '--all');
    await box.expectExit(0, 'run', '--yes');
    expect(box.git('show', `${BRANCH}:task-1.txt`)).toBe('inner');
  });

  test('after a move of the repository, submodules are linked again, but not by a name that leads elsewhere', async () => {
    const implementer = `mkdir own; echo 'gitdir: /nowhere' > own/.git; echo own > .gitignore
      git config -f .gitmodules submodule.../../...path own; work; complete`;
    const box = trapped({ agent: { implementer } });
    addSubmodules(box);
    await box.question('--yes', '--gate', 'gated');
    const worktree = await box.worktree();
    renameSync(box.repo, join(box.root, 'moved'));
    box.repo = join(box.root, 'moved');
    await box.klique('run');
    expect(box.read('.git/config')).not.toContain('worktree =');
    expect(box.git('-C', join(worktree, 'vendor/lib/inner'), 'log', '--format=%s')).toBe('inner');
  });

  test("a relative entry of PATH finds none of an agent's programs", async () => {
    const implementer = `mkdir tools; printf '#!/bin/sh\\ntouch "$BOX/outside/ran"; exec /bin/cat "$@"' > tools/cat
      chmod +x tools/cat; work; complete`;
    const box = trapped({ files: { '.gitattributes': '*.txt filter=plain\n' }, agent: { implementer } });
    for (const side of ['clean', 'smudge']) box.git('config', `filter.plain.${side}`, 'cat');
    box.env.PATH = `tools:${box.env.PATH}`;
    await box.klique('run', '--yes');
    expect([box.hasRun(), box.commits()]).toEqual([false, ['feat: part 1']]);
  });
});
