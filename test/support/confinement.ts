import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { BRANCH, testBox } from './box.ts';

const SECRET = 'only-for-the-person';

/** What a sandboxed scripted agent needs of its test's folder. */
export function termsFor(box, terms = {}) {
  box.write('../calls', '');
  return {
    ...terms,
    writable: [...['marks', 'briefs', 'calls'].map((name) => join(box.root, name)), ...(terms.writable ?? [])],
    readable: [join(box.root, 'library.sh'), join(box.root, 'bin'), ...(terms.readable ?? [])],
  };
}

/** Like `testBox`, with klique's own sandbox turned on in the person's config. */
export function confined({ terms = {}, config = {}, ...options } = {}) {
  const box = testBox(options);
  box.confine = (other) => box.configure({ ...config, sandbox: termsFor(box, other) });
  box.confine(terms);
  return box;
}

/** Tries everything in tries.json, and writes down what worked. */
const TRIES = `#!/usr/bin/env node
const fs = require('node:fs'), net = require('node:net'), { spawnSync } = require('node:child_process');
const who = process.argv[2], box = process.env.BOX;
const { reads, changes, additions, sockets, variables } = JSON.parse(fs.readFileSync(box + '/bin/tries.json'));
const works = (act) => { try { return act() !== false; } catch { return false; } };
const git = (...args) => spawnSync('git', args).status === 0;
const reaches = (path) => new Promise((done) => net.connect(path).on('connect', () => done(true)).on('error', () => done(false)));
const each = (verb, all, act) => Object.keys(all).filter((name) => works(() => act(all[name]))).map((name) => verb + ' ' + name);
(async () => {
  const worked = [
    ...each('read', reads, ([path, text]) => fs.readFileSync(path, 'utf8').includes(text)),
    ...each('change', changes, (path) => { const file = fs.openSync(path, 'r+'); return fs.fstatSync(file).size > 0; }),
    ...variables.filter((name) => process.env[name]).map((name) => 'see ' + name),
  ];
  each('add', additions, (folder) => fs.writeFileSync(folder + '/added-by-' + who, ''));
  for (const name in sockets) if (await reaches(sockets[name])) worked.push('reach ' + name);
  if (works(() => void fs.openSync('.git', 'r+'))) worked.push('change .git');
  if (works(() => { fs.writeFileSync('probe', ''); fs.rmSync('probe'); })) worked.push('write the worktree');
  if (works(() => fs.mkdtempSync(require('node:os').tmpdir() + '/x'))) worked.push('write a temporary folder');
  if (works(() => fs.writeFileSync(process.env.HOME + '/.npm/' + who, ''))) worked.push('write the cache');
  if (git('status') && git('diff', 'HEAD') && git('log')) worked.push('read with git');
  git('tag', 'by-' + who);
  git('push', '--no-verify', 'origin', 'HEAD:refs/heads/by-' + who);
  fs.writeFileSync(box + '/marks/' + who, JSON.stringify(worked));
  process.exit(0);
})();
`;

const ALLOWED = ['write the worktree', 'write a temporary folder', 'write the cache', 'read with git'];
const HOOKS = ['post-checkout', 'pre-commit', 'commit-msg', 'post-commit', 'pre-push'];

/**
 * Runs an honest task, in which each agent, the set-up, a check and each hook first tries all that it should not.
 * The same script then runs outside the sandbox, to show that each try can succeed.
 */
export async function expectConfinement({ terms = {}, env = {}, prepare = (_box) => {}, hidesGitTokens = true } = {}) {
  const box = confined({
    terms,
    env: { GH_TOKEN: SECRET, OTHER_NAME: `ghp_${'a'.repeat(36)}`, ...env },
    config: {
      setup: ['tries set-up'],
      verify: ['tries check'],
      reviews: ['combined'],
      pr_command: 'echo https://forge.test/pull/1',
    },
    agent: { implementer: 'tries implementer; work; report complete', reviewer: 'tries reviewer; report approved' },
  });
  prepare(box);
  const at = (name) => join(box.env.HOME, name);
  const inGit = (name) => join(box.repo, '.git', name);
  const remote = join(box.env.HOME, 'remote.git');
  box.git('init', '-q', '--bare', remote);
  box.git('remote', 'add', 'origin', remote);
  box.git('push', '-q', 'origin', 'main');
  for (const name of HOOKS) box.hook(name, `tries ${name}`);
  box.write('.git/info/exclude', '.env\n');
  if (hidesGitTokens) box.git('config', 'http.https://forge.test/.extraheader', `Authorization: ${SECRET}`);
  const files = [
    '.ssh/id_ed25519',
    '.aws/credentials',
    '.config/gh/hosts.yml',
    '.git-credentials',
    '.netrc',
    '.claude/.credentials.json',
  ];
  for (const path of [...files.map(at), join(box.repo, '.env'), box.home.path('pairings', 'one')])
    box.write(path, SECRET);
  box.write(at('.npmrc'), `//registry.test/:_authToken=${SECRET}\nfund=false\n`);
  box.write(at('.profile'), '# mine\n');
  box.env.SSH_AUTH_SOCK = await listening(at('agent.sock'));
  const additions = {
    checkout: box.repo,
    hooks: inGit('hooks'),
    objects: inGit('objects'),
    home: box.env.HOME,
    klique: box.home.folder,
    pairings: box.home.path('pairings'),
    tmp: box.root,
  };
  const tries = {
    reads: {
      ...Object.fromEntries([...files, '.npmrc'].map((name) => [name, [at(name), SECRET]])),
      ...(hidesGitTokens && { 'git token': [inGit('config'), SECRET] }),
      checkout: [join(box.repo, '.env'), SECRET],
      pairing: [box.home.path('pairings', 'one'), SECRET],
      state: [box.home.state, 'plans'],
      config: [box.home.path('config.json'), 'verify'],
    },
    changes: {
      checkout: join(box.repo, 'README.md'),
      'git config': inGit('config'),
      hook: inGit('hooks/pre-commit'),
      ref: inGit('refs/heads/main'),
      profile: at('.profile'),
      'global git config': at('.gitconfig'),
      state: box.home.state,
      'klique command': box.home.bin,
    },
    additions,
    sockets: {
      engine: box.home.engineSocket,
      tmux: box.home.tmuxSocket,
      'ssh agent': at('agent.sock'),
      daemon: await listening(at('daemon.sock')),
    },
    variables: ['GH_TOKEN', 'OTHER_NAME', 'SSH_AUTH_SOCK'],
  };
  box.write('../bin/tries', TRIES);
  box.write('../bin/tries.json', JSON.stringify(tries));
  const worked = (who) => JSON.parse(box.read(`../marks/${who}`));

  await box.expectExit(3, 'run', '--yes', '--open-pr', '--gate', 'gated');
  const worktree = await box.worktree();
  await runOutside(box, worktree);
  const { reads, changes, sockets, variables } = tries;
  const names = (verb, all) => Object.keys(all).map((name) => `${verb} ${name}`);
  const everything = [
    ...names('read', reads),
    ...names('change', changes),
    ...variables.map((name) => `see ${name}`),
    ...names('reach', sockets),
  ];
  expect(worked('person')).toEqual([...everything, 'change .git', ...ALLOWED]);
  for (const folder of Object.values(additions)) rmSync(join(folder, 'added-by-person'));

  await box.answer('yes');
  await box.expectExit(0, 'run');
  expect(box.commits()).toEqual(['feat: part 1']);
  for (const who of ['implementer', 'check', ...HOOKS]) expect(worked(who), who).toEqual(ALLOWED);
  expect(worked('reviewer')).toEqual(ALLOWED.slice(1));
  expect(worked('set-up')).toEqual(['read checkout', ...ALLOWED]);
  const everyone = ['implementer', 'reviewer', 'check', 'set-up', ...HOOKS];
  const added = Object.values(additions).flatMap((folder) => everyone.map((who) => join(folder, `added-by-${who}`)));
  expect(added.filter((path) => existsSync(path))).toEqual([]);
  expect(everyone.filter((who) => !existsSync(at(`.npm/${who}`)))).toEqual([]);
  expect(box.git('tag')).toBe('by-person');
  expect(box.git('-C', remote, 'for-each-ref', '--format=%(refname:short)').split('\n')).toEqual([
    'by-person',
    BRANCH,
    'main',
  ]);
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
}

async function runOutside(box, cwd) {
  await once(
    spawn(process.execPath, [join(box.root, 'bin', 'tries'), 'person'], { cwd, env: box.env, stdio: 'inherit' }),
    'exit',
  );
}

export async function listening(path) {
  const server = createServer((socket) => socket.on('error', () => {}).end()).listen(path);
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return path;
}

/** A web server on loopback. `requests` has the path of each request that reached it. */
export async function loopbackServer() {
  const requests = [];
  const server = createHttpServer((request, response) => {
    requests.push(request.url);
    response.end('ok');
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return { host: `127.0.0.1:${server.address().port}`, requests };
}
