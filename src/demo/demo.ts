import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { KliqueError } from '../errors.ts';
import { basicEnvironment, type Environment } from '../system/environment/environment.ts';
import { exec } from '../system/exec.ts';
import { shellJoin } from '../text/shell-quote.ts';
import { indent } from '../text/words.ts';
import { PLAN_PATH, SAMPLE_FILES } from './sample.ts';

const INTRODUCTION = `klique demo: a three-task plan in a sample repository, run by the real engine
with real git and tmux. The agent is scripted: no model, key or network is used.
It gets task 2 wrong and says that the tests pass, and it misses a part of
task 3, so you will see one failing check and one review round.
`;

const IN_BROWSER = `Each task waits for your approval in the browser, where task 3 has a reviewer's
note at a line. Ctrl-C ends the demo, and its run with it.
`;

const FAREWELL = `The demo has ended and its files are removed; --keep leaves them.
Next, in your own repository: klique init`;

const EXIT_AT_QUESTION = 3;
const KLIQUE = fileURLToPath(new URL('klique.js', import.meta.url));
const AGENT = fileURLToPath(new URL('demo-agent.mjs', import.meta.url));

/** Returns the exit code of the run. It touches nothing of the person's: it has a home folder of its own. */
export async function demo({ ask, keep, web }: { ask?: boolean; keep?: boolean; web?: boolean }): Promise<number> {
  // If git or tmux is missing, exec's error says how to install it.
  await Promise.all([
    exec('git', ['--version'], { env: basicEnvironment() }),
    exec('tmux', ['-V'], { env: basicEnvironment() }),
  ]);
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'klique-demo-')));
  const repo = join(root, 'word-tools');
  const options = { cwd: repo, env: makeHome(root) };
  const klique = (...args: string[]) => exec(process.execPath, [KLIQUE, ...args], options);
  // This process stays to clean up. Ctrl-C reaches the run by itself, and a kill is passed on.
  const ended = new AbortController();
  process.on('SIGINT', () => web && ended.abort());
  for (const signal of ['SIGHUP', 'SIGTERM']) process.on(signal, () => ended.abort());
  try {
    await makeRepository(repo, options.env);
    const args = ['run', PLAN_PATH, '-p', 'scripted-demo-agent', ...(ask ? [] : ['--yes'])];
    if (web) {
      const { code, stdout, stderr } = await klique(...args, '--gate', 'deferred', '--detach');
      if (code !== 0 && code !== EXIT_AT_QUESTION && !ended.signal.aborted)
        throw new KliqueError("The demo's run did not start:", stderr || stdout, 1);
    }
    if (ended.signal.aborted) return 1;
    console.log(web ? `${INTRODUCTION}\n${IN_BROWSER}` : INTRODUCTION);
    // On any free port, since the person's own klique web may have the usual one.
    const shown = web ? ['web', '--port', '0'] : args;
    const run = spawn(process.execPath, [KLIQUE, ...shown], { ...options, stdio: 'inherit' });
    ended.signal.addEventListener('abort', () => run.kill());
    await once(run, 'exit');
    // A signal is how the server is meant to end.
    if (web) return run.exitCode ?? 0;
    if (run.exitCode === 0) {
      const logArgs = ['log', '--reverse', '--stat', '--format=%n%h %s', 'main..klique/word-tools'];
      const log = await exec('git', logArgs, options);
      console.log(`\nOne commit a task, and main is untouched:\n${indent(log.stdout.replace(/\n\n /g, '\n '))}`);
    }
    return run.exitCode ?? 1;
  } finally {
    await klique('stop');
    await klique('engine', 'stop');
    if (!keep) rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    const tour = `Look around with:\n  cd ${shellJoin([repo])}\n  KLIQUE_HOME=${shellJoin([join(root, 'klique')])} klique log`;
    console.log(keep ? tour : FAREWELL);
  }
}

function makeHome(root: string): Environment {
  const bin = join(root, 'bin');
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, 'node'));
  writeFileSync(join(bin, 'scripted-demo-agent'), `#!/bin/sh\nexec ${shellJoin([process.execPath, AGENT])}\n`, {
    mode: 0o755,
  });
  writeFileSync(join(root, '.gitconfig'), '[user]\n\tname = klique demo\n\temail = demo@example.com\n');
  const { PATH = '', TERM = 'dumb', LANG = 'C', NO_COLOR = '' } = process.env;
  return {
    HOME: root,
    KLIQUE_HOME: join(root, 'klique'),
    PATH: bin + delimiter + PATH,
    GIT_CONFIG_NOSYSTEM: '1',
    TERM,
    LANG,
    NO_COLOR,
  };
}

async function makeRepository(repo: string, env: Environment): Promise<void> {
  for (const [path, content] of Object.entries(SAMPLE_FILES)) {
    mkdirSync(dirname(join(repo, path)), { recursive: true });
    writeFileSync(join(repo, path), content);
  }
  for (const args of [
    ['init'],
    ['symbolic-ref', 'HEAD', 'refs/heads/main'],
    ['add', '.'],
    ['commit', '-m', 'Add the plan'],
  ]) {
    const { code, stderr } = await exec('git', args, { cwd: repo, env });
    if (code !== 0) throw new KliqueError('git could not make the sample repository:', stderr, 1);
  }
}
