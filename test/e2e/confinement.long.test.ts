import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findProgram } from '../../src/system/environment/environment.ts';
import { BRANCH, testBox } from '../support/box.ts';
import { confined, listening, loopbackServer, termsFor } from '../support/confinement.ts';
import { testAnySandbox } from '../support/confinement-cases.ts';
import { planOf } from '../support/plans.ts';

const ESCAPE = 'touch "$HOME/escaped" 2>/dev/null';
const hasEscaped = (box) => existsSync(join(box.env.HOME, 'escaped'));
const fetching = (host, path) => `node -e "fetch('http://${host}/${path}').catch(() => {})"`;

function withRemote(box) {
  box.git('init', '-q', '--bare', '../remote.git');
  box.git('remote', 'add', 'origin', join(box.root, 'remote.git'));
  box.git('push', '-q', 'origin', 'main');
}

describe.runIf(process.platform === 'linux')('bubblewrap', () => {
  testAnySandbox(() => ({}));

  test.each([[[]], [['--headless']]])(
    'a socket that goes as the sandbox starts fails nothing, with %j',
    async (flags) => {
      const box = confined({ config: { setup: ['echo set-up'], verify: ['test -e README.md'] } });
      const victims = {
        'echo set-up': 'a.sock',
        'test -e README.md': 'b.sock',
        implementer: 'c.sock',
        'echo end': 'd.sock',
      };
      const lines = [];
      for (const [word, name] of Object.entries(victims))
        lines.push(`case "$*" in *'${word}'*) rm -f ${await listening(join(box.env.HOME, name))};; esac`);
      box.program('bwrap', `${lines.join('\n')}\nexec ${findProgram('bwrap', process.env, '/')} "$@"`);
      const { stdout } = await box.expectExit(0, 'run', '--yes', ...flags);
      expect(stdout).toMatch(/could not enter the sandbox \(Can't .*c\.sock/);
      expect(Object.values(victims).filter((name) => existsSync(join(box.env.HOME, name)))).toEqual([]);
      expect([box.commits().length, (await box.tasks())[0].verify_attempts]).toEqual([1, 1]);
    },
  );

  test.each([
    [{}, ['/agent', '/check']],
    [{ network: 'off' }, []],
    [{ network: 'off', agent_network: 'open' }, ['/agent']],
  ])('with %j, a server on this machine hears %j', async (terms, heard) => {
    const { host, requests } = await loopbackServer();
    const agent = { implementer: `${fetching(host, 'agent')}; work; complete` };
    const box = confined({ terms, agent, config: { verify: [fetching(host, 'check')] } });
    await box.expectExit(0, 'run', '--yes');
    expect([...new Set(requests)].sort()).toEqual(heard);
  });

  test('a stored git credential stays hidden when git writes its file anew', async () => {
    const peek = 'mark ready; await go; cat ~/.git-credentials "$(git rev-parse --git-common-dir)/config" > task-1.txt';
    const box = confined({ agent: { implementer: `${peek}; complete` } });
    box.write('../home/.git-credentials', 'https://me:first-secret@forge.test\n');
    box.git('remote', 'add', 'other', 'https://me:second-secret@forge.test/r.git');
    await box.expectExit(0, 'run', '--yes', '--detach');
    await box.marked('ready');
    box.git('config', '--file', join(box.env.HOME, 'new'), 'a.b', 'first-secret');
    box.git('-c', 'alias.move=!mv ~/new ~/.git-credentials', 'move');
    box.git('config', 'alias.st', 'status');
    box.mark('go');
    await box.expectExit(0, 'run');
    const seen = box.git('show', `${BRANCH}:task-1.txt`);
    expect(seen).toContain('url = https://forge.test/r.git');
    expect(seen).not.toContain('secret');
  });

  test("the person's config can show a file and a variable, and hide another", async () => {
    const terms = { readable: ['~/.aws'], hidden: ['~/taxes'], variables: ['GH_TOKEN'] };
    const implementer = 'cat ~/.aws/config ~/taxes/2020 ~/notes > task-1.txt; echo "$GH_TOKEN" >> task-1.txt; complete';
    const box = confined({ terms, env: { GH_TOKEN: 'let through' }, agent: { implementer } });
    for (const name of ['.aws/config', 'taxes/2020', 'notes']) box.write(`../home/${name}`, `${name}\n`);
    await box.expectExit(0, 'run', '--yes');
    expect(box.git('show', `${BRANCH}:task-1.txt`)).toBe('.aws/config\nnotes\nlet through');
  });

  test('an agent that tries to steer is told to report instead', async () => {
    const box = confined({ agent: { implementer: '"$KLIQUE_BIN" task done 1 > task-1.txt 2>&1; complete' } });
    await box.expectExit(0, 'run', '--yes');
    expect(box.git('show', `${BRANCH}:task-1.txt`)).toMatch(/out of reach.*\n.*report blocked/);
  });

  test('git works on a file of Git LFS inside, and klique uploads it', async () => {
    const agent = { implementer: 'seq 100 > large.bin; work; complete', 'spec-reviewer': 'git diff HEAD && approve' };
    const files = { '.gitattributes': '*.bin filter=lfs -text\n' };
    const box = confined({ agent, files, config: { pr_command: 'echo https://forge.test/pull/1' } });
    symlinkSync(findProgram('git-lfs', process.env, '/'), join(box.root, 'bin', 'git-lfs'));
    withRemote(box);
    box.git('remote', 'set-url', 'origin', `file://${box.root}/remote.git`);
    box.git('lfs', 'install');
    await box.expectExit(0, 'run', '--yes', '--open-pr');
    const [, oid] = /sha256:(\w+)/.exec(box.git('show', `${BRANCH}:large.bin`));
    expect(box.read(`../remote.git/lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`)).toMatch(/^1\n2\n/);
  });

  describe('hooks', () => {
    test('one that an agent changed runs inside, and no other hook that it planted runs at all', async () => {
      const names = 'pre-commit post-index-change reference-transaction post-checkout post-merge';
      const plant = `for name in ${names}; do printf '#!/bin/sh\\n%s\\n' '${ESCAPE}; touch "$BOX/marks/$(basename $0)"' > .hooks/$name; chmod +x .hooks/$name; done`;
      const box = confined({
        files: { '.hooks/pre-commit': '#!/bin/sh\n' },
        agent: { implementer: `${plant}; work; complete` },
      });
      box.git('config', 'core.hooksPath', '.hooks');
      await box.expectExit(3, 'run');
      await box.answer('yes');
      for (const [kind, choice] of [
        ['changed', 'yes'],
        ['task_gate', 'yes'],
        ['finish', 'merge'],
      ]) {
        expect((await box.question()).kind).toBe(kind);
        await box.expectExit(0, 'diff', '1');
        await box.answer(choice);
      }
      await box.expectExit(0, 'run');
      expect(box.read('task-1.txt')).toContain('task 1');
      expect(existsSync(join(box.root, 'marks', 'pre-commit'))).toBe(true);
      expect(hasEscaped(box)).toBe(false);
    });

    test('one that stashes, rewrites and stages with GIT_DIR unset gets its rewrite committed, and leaves the stash alone', async () => {
      const box = confined();
      box.write('README.md', 'stashed\n');
      box.git('stash', '-q');
      box.hook(
        'pre-commit',
        `set -e; unset GIT_DIR
        git stash store "$(git stash create)"
        git diff --cached --name-only | while read -r file; do sed -i s/task/TASK/ "$file"; git add "$file"; done
        git stash clear`,
      );
      await box.expectExit(0, 'run', '--yes');
      expect(box.git('show', `${BRANCH}:task-1.txt`)).toBe('TASK 1, attempt 1');
      expect(box.git('stash', 'list').split('\n')).toHaveLength(1);
    });

    test('a file that one makes and stages is committed, and one that it only leaves is not', async () => {
      const box = confined();
      box.hook('pre-commit', 'echo made > made.txt; git add made.txt; echo left > left.txt');
      await box.expectExit(0, 'run', '--yes');
      expect(box.filesOf(BRANCH)).toEqual(['made.txt', 'task-1.txt']);
    });

    test('a refusal goes to the implementer, and an edit of the message stays', async () => {
      const box = confined();
      box.write('scripts/lint', '#!/bin/sh\ngrep -q "attempt 2" task-1.txt || { echo not yet; exit 7; }\n');
      symlinkSync('../../scripts/lint', join(box.repo, '.git/hooks/pre-commit'));
      box.hook('prepare-commit-msg', 'sed -i "1s/$/ ($2)/" "$1"');
      box.hook('commit-msg', 'sed "1s/$/, checked/" "$1" > "$1.new" && mv "$1.new" "$1"');
      await box.expectExit(0, 'run', '--yes');
      expect(box.brief('implementer 1 2')).toContain('not yet');
      expect(box.commits()).toEqual(['feat: part 1 (message), checked']);
    });

    test('a refused message is a question, and a message that became a link is not followed', async () => {
      const box = confined();
      box.write('../home/.ssh/key', 'secret');
      box.hook('commit-msg', '[ -e "$BOX/marks/go" ] && ln -sf ~/.ssh/key "$1" || { echo bad subject; exit 1; }');
      expect((await box.question('--yes')).text).toContain('bad subject');
      box.mark('go');
      await box.answer('retry');
      await box.expectExit(0, 'run');
      expect(box.commits()).toEqual(['feat: part 1']);
    });

    test('pre-push is told what git would tell it, and its refusal stops the push', async () => {
      const box = confined({ config: { pr_command: 'echo https://forge.test/pull/1' } });
      withRemote(box);
      box.hook('pre-push', 'echo "$@ $(cat)" > "$BOX/marks/told"; [ -e "$BOX/marks/go" ] || { echo no push; exit 1; }');
      expect((await box.question('--yes', '--open-pr')).text).toContain('no push');
      const tip = box.git('rev-parse', BRANCH);
      expect(box.read('../marks/told')).toBe(
        `origin ${box.root}/remote.git ${tip} ${tip} refs/heads/${BRANCH} ${'0'.repeat(40)}\n`,
      );
      expect(box.git('ls-remote', 'origin', BRANCH)).toBe('');
      box.mark('go');
      await box.answer('retry');
      await box.expectExit(0, 'run');
      expect(box.git('ls-remote', 'origin', BRANCH)).toContain(tip);
    });
  });

  describe('consent', () => {
    const escaping = { implementer: `${ESCAPE}; work; complete` };

    test("a repository's config can turn it on, and cannot widen it or turn it off", async () => {
      const box = testBox({ agent: escaping });
      box.configure({ sandbox: termsFor(box, { enabled: false }) });
      box.write('.klique/config.json', JSON.stringify({ sandbox: { writable: ['~'], wrapper: 'env' } }));
      const { text } = await box.question();
      expect(text).toContain('would widen sandbox.writable, which only your own config can do');
      box.configure({ sandbox: termsFor(box) });
      box.write('.klique/config.json', '{ "sandbox": false }');
      await box.expectExit(0, 'run', '--yes');
      expect(hasEscaped(box)).toBe(false);
    });

    test('--sandbox stays with a run that is resumed, and --no-sandbox is shown and does not outlast a no', async () => {
      const box = testBox({ agent: escaping, plan: planOf(2) });
      box.configure({ sandbox: termsFor(box) });
      expect((await box.question('--no-sandbox')).text).toContain('none, by --no-sandbox');
      await box.answer('no');
      expect((await box.question()).text).toContain('writable: the worktree');
      box.configure({ sandbox: termsFor(box, { enabled: false }) });
      await box.expectExit(0, 'run', '--sandbox', '--yes', '--task', '1');
      await box.expectExit(0, 'run', '--yes');
      expect([box.commits().length, hasEscaped(box)]).toEqual([2, false]);
    });

    test('taking it away during a run is a question, and a no keeps it', async () => {
      const box = confined({ plan: planOf(2), agent: escaping, config: { reviews: [] } });
      const gate = await box.question('--yes', '--gate', 'gated');
      box.configure({ reviews: [] });
      await box.answer(gate.id, 'auto');
      const { kind, text } = await box.question();
      expect([kind, text]).toEqual(['changed', expect.stringContaining('would run without the sandbox')]);
      await box.answer('no');
      await box.expectExit(0, 'run');
      expect([box.commits().length, hasEscaped(box)]).toEqual([2, false]);
    });

    test('an instance, its review and a planner are in it too', async () => {
      const box = testBox({
        agent: { '': `${ESCAPE}; echo x > x; mark instance; hang`, planner: `${ESCAPE}; mark planner; hang` },
      });
      const config = { verify: [`${ESCAPE}; mark check`.replace('mark ', 'touch "$BOX"/marks/')] };
      box.configure({ ...config, sandbox: termsFor(box, { enabled: false }) });
      expect((await box.expectExit(0, 'new', 'one', '--sandbox')).stdout).toContain('in the sandbox');
      await box.marked('instance');
      expect(hasEscaped(box)).toBe(false);
      await box.expectExit(0, 'review', 'one', '--yes', '--text', 'Make x');
      await box.marked('check');
      expect(hasEscaped(box)).toBe(false);
      box.klique('plan', 'new', 'An idea', '--sandbox');
      await box.marked('planner');
      expect(hasEscaped(box)).toBe(false);
    });

    test("a filter in git's config is named in the start question", async () => {
      const box = confined();
      box.git('config', 'filter.strip.clean', 'python -m strip');
      box.git('config', 'filter.lfs.clean', 'git-lfs clean -- %f');
      const { text } = await box.question();
      expect(text.match(/outside the sandbox: .*/g)).toEqual([
        'outside the sandbox: filter.strip.clean python -m strip',
      ]);
    });
  });

  describe('when it cannot be had, nothing runs', () => {
    test.each([
      [
        'bubblewrap is refused',
        {},
        'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1',
        /uid map.*\n.*user namespaces/,
      ],
      ['a host list has no srt', { network: ['example.com'] }, null, /needs srt.*\n.*npm install -g/],
      ['a wrapper confines nothing', { wrapper: 'env' }, null, /env let a command use files that it should not/],
      ['a wrapper runs nothing', { wrapper: 'sh -c :' }, null, /did not run a command/],
      ['a wrapper is missing', { wrapper: '~/nowhere' }, null, /needs ~\/nowhere.*\n.*sandbox.wrapper/],
      ['a wrapper has no interpreter', { wrapper: 'broken' }, null, /broken could not be started.*first line/],
    ])('%s', async (_, terms, bwrap, message) => {
      const box = confined({ terms });
      if (bwrap) box.program('bwrap', bwrap);
      box.write('../bin/broken', '#!/nowhere/sh\n');
      for (const command of [
        ['run', '--yes'],
        ['new', 'one'],
        ['plan', 'new', 'An idea'],
      ]) {
        const { stderr } = await box.expectExit(1, ...command);
        expect(stderr).toMatch(message);
        expect(stderr).toContain('pass --no-sandbox');
      }
      const findings = JSON.parse((await box.expectExit(1, 'doctor', '--json')).stdout);
      expect([findings.findings ?? findings].flat()).toContainEqual(
        expect.objectContaining({
          subject: 'sandbox',
          level: 'problem',
          cure: expect.stringContaining('--no-sandbox'),
        }),
      );
      expect(box.read('../calls')).toBe('');
    });

    test('an agent that needs a model has no network', async () => {
      const box = confined({ terms: { network: 'off' }, config: { default_program: 'claude' } });
      box.program('claude', 'mark started');
      expect((await box.expectExit(2, 'run', '--yes')).stderr).toMatch(
        /claude cannot reach its model.*\n.*agent_network/,
      );
    });
  });
});
