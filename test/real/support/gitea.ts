import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inject, onTestFinished } from 'vitest';
import { REPOSITORY } from '../../support/stand-in-forge.ts';
import { until } from '../../support/until.ts';
import { forgeProgram } from './install-forges.ts';

const PASSWORD = 'password-for-tests';
const NOBODY = 65534;
const [OWNER, NAME] = REPOSITORY.split('/');
const EVENTS = { comment: 'COMMENT', changes: 'REQUEST_CHANGES', approve: 'APPROVED' };

/**
 * A real Gitea on loopback, until the test ends. `team/app` is the checkout's `origin`, and the box gets a token
 * and git credentials, but no config: klique tells the forge from the remote. Its methods are those of the stand-ins.
 * `settings` is added to app.ini.
 */
export async function realGitea(box, { settings = '' } = {}) {
  const gitea = new Gitea(box);
  onTestFinished(() => gitea.stop());
  await gitea.start(settings);
  box.env.GITEA_TOKEN = gitea.token;
  box.write('../home/.git-credentials', `${gitea.url.replace('//', `//${OWNER}:${PASSWORD}@`)}\n`);
  box.git('config', '--global', 'credential.helper', 'store');
  await gitea.call('POST', 'user/repos', { name: NAME, default_branch: 'main' });
  box.git('remote', 'add', 'origin', `${gitea.url}/${REPOSITORY}.git`);
  box.git('push', '-q', 'origin', 'main');
  await gitea.until('the first push', async () => !(await gitea.call('GET', `repos/${REPOSITORY}`)).empty);
  return gitea;
}

class Gitea {
  log = '';
  users = new Set([OWNER]);
  login = OWNER;
  writers = ['writer'];

  constructor(box) {
    this.box = box;
    this.program = forgeProgram('gitea');
    this.folder = realpathSync(mkdtempSync(join(tmpdir(), 'kq-gitea-')));
  }

  async start(settings) {
    const { folder, program } = this;
    const port = await freePort();
    this.url = `http://127.0.0.1:${port}`;
    const config = join(folder, 'app.ini');
    writeFileSync(config, `${settingsFor(port)}\n${settings}\n`);
    const env = { PATH: inject('tools'), HOME: folder, USER: 'git', GITEA_WORK_DIR: folder };
    const options = { cwd: folder, env };
    // Gitea refuses to run as root.
    if (process.getuid() === 0) {
      for (const path of [folder, config]) chownSync(path, NOBODY, NOBODY);
      Object.assign(options, { uid: NOBODY, gid: NOBODY });
      env.PATH = '/usr/local/bin:/usr/bin:/bin';
    }
    const run = (...args) => execFileSync(program, ['--config', config, ...args], { ...options, stdio: 'pipe' });
    run('migrate');
    const account = ['--username', OWNER, '--password', PASSWORD, '--email', `${OWNER}@example.com`];
    run('admin', 'user', 'create', '--admin', ...account);
    this.child = spawn(program, ['--config', config, 'web'], { ...options, detached: true });
    for (const stream of [this.child.stdout, this.child.stderr]) stream.on('data', (text) => (this.log += text));
    await this.until('Gitea to answer', () => {
      if (this.child.exitCode !== null) throw new Error(`Gitea ended:\n${this.log}`);
      return fetch(`${this.url}/api/healthz`).catch(() => null);
    });
    this.token = await this.tokenFor(OWNER);
  }

  async tokenFor(user, scopes = ['write:repository', 'write:issue', 'read:user']) {
    await this.addUser(user);
    return (await this.call('POST', `users/${user}/tokens`, { name: scopes.join(' '), scopes }, user)).sha1;
  }

  async stop() {
    if (this.child?.exitCode === null) {
      process.kill(-this.child.pid, 'SIGKILL');
      await once(this.child, 'exit');
    }
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 10 });
  }

  until(what, condition) {
    return until(what, condition, () => this.log);
  }

  send(method, path, body, user = OWNER) {
    const headers = { authorization: `Basic ${btoa(`${user}:${PASSWORD}`)}`, 'content-type': 'application/json' };
    return fetch(`${this.url}/api/v1/${path}`, { method, headers, body: JSON.stringify(body) });
  }

  /** Any call of the API, which must succeed. The owner is an administrator. */
  async call(method, path, body, user) {
    const response = await this.send(method, path, body, user);
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  }

  async addUser(username) {
    if (this.users.has(username)) return;
    this.users.add(username);
    const account = { username, password: PASSWORD, email: `${username}@example.com`, must_change_password: false };
    await this.call('POST', 'admin/users', account);
    if (this.writers.includes(username))
      await this.call('PUT', `repos/${REPOSITORY}/collaborators/${username}`, { permission: 'write' });
  }

  /** Forks `team/app` as `OWNER/NAME`, and adds it as a remote. */
  async addRepository(fullName, remote) {
    const [owner, name] = fullName.split('/');
    await this.addUser(owner);
    await this.call('POST', `repos/${REPOSITORY}/forks`, { name }, owner);
    this.box.git('remote', 'add', remote, `${this.url}/${fullName}.git`);
  }

  /** Runs git in the server's copy of `team/app`. */
  git(...args) {
    return this.box.git('--git-dir', join(this.folder, 'data', 'gitea-repositories', `${REPOSITORY}.git`), ...args);
  }

  async pull(number) {
    const { title, body, draft, merged, state, head, base } = await this.call('GET', this.#path(number));
    const branches = { head: head.label, base: base.ref, source: head.repo.full_name, commit: head.sha };
    return { number, title, body, draft, state: merged ? 'merged' : state, ...branches };
  }

  async addIssue({ title, body = '', author = 'stranger', state = 'open' }) {
    await this.addUser(author);
    const fields = { title, body, closed: state === 'closed' };
    return (await this.call('POST', `repos/${REPOSITORY}/issues`, fields, author)).number;
  }

  close(number) {
    return this.call('PATCH', this.#path(number), { state: 'closed' });
  }

  deleteBranch(branch) {
    return this.call('DELETE', `repos/${REPOSITORY}/branches/${encodeURIComponent(branch)}`);
  }

  /** `style` is `squash`, `merge` or `rebase`. */
  async merge(number, { style = 'squash', deleteBranch = false } = {}) {
    const body = { Do: style, delete_branch_after_merge: deleteBranch };
    // Gitea refuses while it is still looking for conflicts.
    await this.until(`the merge of ${number}`, async () => {
      const response = await this.send('POST', `${this.#path(number)}/merge`, body);
      const text = await response.text();
      if (response.ok || /try again later/i.test(text)) return response.ok;
      throw new Error(`Merging ${number}: ${response.status} ${text}`);
    });
  }

  /** `where` is a pull request's number, a branch or a commit. */
  async status(where, { name = 'ci', state = 'failure', text = '', url = '' } = {}) {
    const fields = { context: name, state, description: text, target_url: url };
    const commit = typeof where === 'number' ? (await this.pull(where)).commit : this.git('rev-parse', where);
    await this.call('POST', `repos/${REPOSITORY}/statuses/${commit}`, fields);
  }

  async comment(number, { author = 'reviewer', body }) {
    await this.addUser(author);
    return this.call('POST', `repos/${REPOSITORY}/issues/${number}/comments`, { body }, author);
  }

  /** Every comment, oldest first, as { author, body, path }. Only one on a line has a path. */
  async commentsOn(number) {
    const onWhole = await this.call('GET', `repos/${REPOSITORY}/issues/${number}/comments`);
    const all = [...onWhole, ...(await this.#lineComments(number))].sort((one, other) => one.id - other.id);
    return all.map(({ user, body, path }) => ({ author: user.login, body, path }));
  }

  /** Returns the review's id. The verdict `pending` leaves it unsent. */
  async review(number, { author = 'reviewer', verdict = 'comment', body = '', comments = [] }) {
    await this.addUser(author);
    const path = `${this.#path(number)}/reviews`;
    const lines = comments.map(({ path, line, body }) => ({ path, body, new_position: line }));
    const { id } = await this.call(
      'POST',
      path,
      { event: EVENTS[verdict] ?? 'PENDING', body, comments: lines },
      author,
    );
    const made = await this.call('GET', `${path}/${id}/comments`, undefined, author);
    for (const wanted of comments.filter(({ resolved }) => resolved)) {
      await this.#resolve(made.find(({ body }) => body === wanted.body));
    }
    return id;
  }

  dismiss(number, reviewId) {
    return this.call('POST', `${this.#path(number)}/reviews/${reviewId}/dismissals`, { message: 'Out of date.' });
  }

  /** Starts a thread on a line. */
  thread(number, { author, ...comment }) {
    return this.review(number, { author, comments: [comment] });
  }

  /** Adds to the newest thread on that line. */
  async followUp(number, { author = 'reviewer', path, line, body }) {
    await this.addUser(author);
    const { pull_request_review_id: reply, commit_id: commit } = await this.#threadAt(number, path, line);
    const place = { origin: 'timeline', side: 'proposed', path, line, latest_commit_id: commit };
    const fields = { ...place, reply, single_review: true, content: body };
    await this.#submitForm(author, `pulls/${number}/files/reviews/comments`, fields);
  }

  /** Resolves the newest thread on that line. */
  async resolve(number, { path, line }) {
    await this.#resolve(await this.#threadAt(number, path, line));
  }

  #resolve({ id }) {
    const fields = { origin: 'timeline', action: 'Resolve', comment_id: id };
    return this.#submitForm(OWNER, 'issues/resolve_conversation', fields);
  }

  async #threadAt(number, path, line) {
    const there = (await this.#lineComments(number)).filter((one) => one.path === path && one.position === line);
    return there.find((one) => one.pull_request_review_id === there.at(-1).pull_request_review_id);
  }

  async #lineComments(number) {
    const path = `${this.#path(number)}/reviews`;
    const lists = (await this.call('GET', path)).map(({ id }) => this.call('GET', `${path}/${id}/comments`));
    return (await Promise.all(lists)).flat().sort((one, other) => one.id - other.id);
  }

  /** The API can neither resolve a thread nor add to one, so those are done as a browser does them. */
  async #submitForm(user, action, values) {
    const cookies = new Map();
    const visit = async (path, fields) => {
      const cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
      const form = fields && { method: 'POST', body: new URLSearchParams({ ...fields, _csrf: cookies.get('_csrf') }) };
      const response = await fetch(`${this.url}/${path}`, { headers: { cookie }, redirect: 'manual', ...form });
      for (const line of response.headers.getSetCookie()) cookies.set(...line.split(';')[0].split('='));
      const text = await response.text();
      if (response.status >= 400) throw new Error(`${path}: ${response.status} ${text}`);
    };
    await visit('user/login');
    await visit('user/login', { user_name: user, password: PASSWORD });
    await visit(REPOSITORY);
    await visit(`${REPOSITORY}/${action}`, values);
  }

  #path(number) {
    return `repos/${REPOSITORY}/pulls/${number}`;
  }
}

function settingsFor(port) {
  return `[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn`;
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
