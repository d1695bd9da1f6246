import { once } from 'node:events';
import { chownSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { questionViews } from '../../src/client/views/views.ts';
import { BRANCH, testBox } from '../support/box.ts';
import { confined, termsFor } from '../support/confinement.ts';

/** Everyday projects either work in the sandbox, or are told what it keeps from them. */

const noReviews = (config = {}) => ({ reviews: [], clean_check: false, ...config });
const written = (box) => box.git('show', `${BRANCH}:task-1.txt`);

describe.runIf(process.platform === 'linux')('bubblewrap', () => {
  test("a hook can run the checkout's programs that it names, and sees no more of the checkout", async () => {
    const box = confined({
      repoName: 'my repo',
      files: { '.gitignore': '.venv\nnode_modules\n.env\n' },
      config: noReviews(),
    });
    box.write('.env', 'secret\n');
    box.write('.venv/pyvenv.cfg', '');
    box.write('.venv/lib/linter', 'from the virtualenv\n');
    box.write('.venv/bin/python', '#!/bin/sh\ncat "$(dirname "$0")/../lib/linter"\n');
    box.write('node_modules/runner/bin', '#!/bin/sh\necho from node_modules\n');
    const lines = [
      `PYTHON='${box.repo}/.venv/bin/python'`,
      '"$PYTHON"',
      `"${box.repo}/node_modules/runner/bin"`,
      `cat "${box.repo}/.env"`,
    ];
    box.hook('pre-commit', `exec > "$BOX/marks/seen"\n${lines.join('\n')}\nexit 0`);
    await box.expectExit(0, 'run', '--yes');
    expect(box.read('../marks/seen')).toBe('from the virtualenv\nfrom node_modules\n');
  });

  test("a hook that lies in the worktree is not shown the checkout's programs", async () => {
    const box = confined({ files: { '.gitignore': 'private\n' }, config: noReviews() });
    box.write('private', '#!/bin/sh\necho secret\n');
    box.write('.hooks/pre-commit', `#!/bin/sh\n{ ${box.repo}/private; echo ran; } > "$BOX/marks/seen"\n`);
    box.commitAll('Add a hook');
    box.git('config', 'core.hooksPath', '.hooks');
    await box.expectExit(0, 'run', '--yes');
    expect(box.read('../marks/seen')).toBe('ran\n');
  });

  test("set-up's link to the hidden checkout is a question, and works once its target is readable", async () => {
    const setup = ['ln -s "$KLIQUE_CHECKOUT/.env" "$KLIQUE_CHECKOUT/data" .; ln -sf README.md own-link'];
    const agent = { implementer: 'cat .env data/rows > task-1.txt; complete' };
    const box = confined({ agent, files: { '.gitignore': '.env\ndata\n' }, config: noReviews({ setup }) });
    box.write('.env', 'A=1\n');
    box.write('data/rows', 'rows\n');
    const { id, text } = await box.question('--yes');
    expect(text.match(/linked \S+/g)).toEqual(['linked .env', 'linked data']);
    expect(box.read('../calls')).toBe('');
    box.confine({ readable: [join(box.repo, '.env'), join(box.repo, 'data')] });
    const widening = () =>
      box
        .runs()
        .flatMap(questionViews)
        .find(({ kind }) => kind === 'changed');
    await box.until('the question about the config', widening);
    await box.answer(widening().id, 'yes');
    await box.answer(id, 'retry');
    await box.expectExit(0, 'run');
    expect(written(box)).toBe('A=1\nrows');
  });

  test('credentials are hidden where a variable or a helper has moved them', async () => {
    const logins = ['copilot/token', 'qwen/token', 'kimi/token', 'gemini/.gemini/token'];
    const names = ['aws', 'gcloud/token', 'npmrc', 'git store', '../.config/composer/auth.json', ...logins, 'open'];
    const implementer = `cd ~/moved; grep -l secret ${names.map((name) => `'${name}'`).join(' ')} > "$OLDPWD/task-1.txt" 2>/dev/null; complete`;
    const box = confined({ agent: { implementer }, config: noReviews() });
    const at = (name) => join(box.env.HOME, 'moved', name);
    for (const name of names) box.write(at(name), '_authToken=secret\n');
    Object.assign(box.env, {
      AWS_SHARED_CREDENTIALS_FILE: at('aws'),
      CLOUDSDK_CONFIG: at('gcloud'),
      NPM_CONFIG_USERCONFIG: at('npmrc'),
      KUBECONFIG: '/dev/null',
      COPILOT_HOME: at('copilot'),
      QWEN_HOME: at('qwen'),
      KIMI_CODE_HOME: at('kimi'),
      GEMINI_CLI_HOME: at('gemini'),
    });
    box.git('config', '--global', 'credential.helper', `store --file '${at('git store')}'`);
    await box.expectExit(0, 'run', '--yes');
    expect(written(box)).toBe('open');
  });

  test('a socket that was opened through a link is hidden, unless it is listed as readable', async () => {
    const reach = `require('net').connect(process.argv[1], () => { console.log(process.argv[1]); process.exit(); }).on('error', () => {})`;
    const implementer = `cd ~/real; for name in a b; do node -e "${reach}" $name; done > "$OLDPWD/task-1.txt"; complete`;
    const box = confined({ agent: { implementer }, terms: { readable: ['~/real/b'] }, config: noReviews() });
    mkdirSync(join(box.env.HOME, 'real'));
    symlinkSync(join(box.env.HOME, 'real'), join(box.root, 'link'));
    for (const name of ['a', 'b']) {
      const server = createServer((socket) => socket.on('error', () => {})).listen(join(box.root, 'link', name));
      onTestFinished(() => void server.close());
      await once(server, 'listening');
    }
    await box.expectExit(0, 'run', '--yes');
    expect(written(box)).toBe('b');
  });

  test.runIf(process.getuid() === 0)(
    "a socket in another user's private folder neither stops root's sandbox nor answers in it",
    async () => {
      const reach = `require('net').connect(process.argv[1], () => process.exit()).on('error', ({ code }) => console.log(code))`;
      const implementer = `node -e "${reach}" ~/other/socket > task-1.txt; complete`;
      const box = confined({ agent: { implementer }, config: noReviews() });
      const folder = join(box.env.HOME, 'other');
      mkdirSync(folder, { mode: 0o700 });
      chownSync(folder, 65534, 65534);
      const server = createServer().listen(join(folder, 'socket'));
      onTestFinished(() => void server.close());
      await once(server, 'listening');
      await box.expectExit(0, 'run', '--yes');
      expect(written(box)).toBe('EACCES');
    },
  );

  test("a cache that a variable names is made, and one in the checkout is the worktree's", async () => {
    const implementer = `set -e; touch "$GOCACHE/a"; mkdir -p "$UV_CACHE_DIR"; touch "$BOX/repo/.uv/a" || true; work; complete`;
    const box = confined({ agent: { implementer }, files: { '.gitignore': '.uv\n' }, config: noReviews() });
    box.write('.uv/mine', '');
    Object.assign(box.env, { GOCACHE: join(box.env.HOME, 'new'), UV_CACHE_DIR: join(box.repo, '.uv') });
    await box.expectExit(0, 'run', '--yes');
    expect([box.env.GOCACHE, box.env.UV_CACHE_DIR].map((one) => existsSync(join(one, 'a')))).toEqual([true, false]);
  });

  test('git has the objects that a clone borrows, and the config that it includes from the checkout', async () => {
    const implementer = '{ git log --format=%s; git config team.name; } > task-1.txt; complete';
    const box = confined({
      agent: { implementer },
      files: { '.gitconfig': '[team]\nname = ours\n' },
      config: noReviews(),
    });
    box.git('clone', '-q', '--shared', '.', '../clone');
    box.repo = join(box.root, 'clone');
    box.git('config', 'include.path', '../.gitconfig');
    await box.expectExit(0, 'run', '--yes');
    expect(written(box)).toBe('Start\nours');
  });

  test('a writable folder that is missing is a warning', async () => {
    const box = confined({ terms: { writable: ['~/missing', '~/.gitconfig'] } });
    expect((await box.question()).text.match(/\S+, of sandbox.writable.*/g)).toEqual([
      '~/missing, of sandbox.writable, does not exist.',
    ]);
  });

  test('a failure that a limit of the sandbox may have caused says so, and no other does', async () => {
    const verify = ['mkdir ~/tool', 'git config a.b c', 'cat "$BOX/repo/README.md"', 'cat "$PWD/missing"'];
    const limits = [];
    for (const command of verify) {
      const box = confined({ config: { verify: [command] } });
      limits.push((await box.question('--yes')).text.match(/(?<=This ran in the sandbox, where )[^.]*/g));
    }
    expect(limits).toEqual([
      ['most folders are read-only'],
      ['the repository is read-only'],
      ['your checkout is hidden'],
      null,
    ]);
  });

  test('--sandbox for a run under way says that the agent at work stays outside', async () => {
    const box = testBox({ agent: { implementer: 'mark ready; hang' } });
    box.configure({ sandbox: termsFor(box, { enabled: false }) });
    await box.expectExit(0, 'run', '--yes', '--detach');
    await box.marked('ready');
    await box.expectExit(0, 'run', '--sandbox', '--detach');
    expect(await box.log()).toContain('--sandbox. Whatever is at work already stays outside it');
  });
});
