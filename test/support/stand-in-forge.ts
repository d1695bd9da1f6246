import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const REPOSITORY = 'team/app';

/** Serves until the test ends, on a loopback port or on a unix socket. Returns its URL. */
export async function listen(handler, socket = null, server = createServer()) {
  server.on('request', handler);
  await once(socket ? server.listen(socket) : server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return socket ?? `http://127.0.0.1:${server.address().port}`;
}

/**
 * What the stand-ins for Gitea and GitHub share: bare repositories in the sandbox, pull requests between their
 * branches, and what other people do to those. The repository `team/app` is made, and is the checkout's `origin`.
 */
export class StandInForge {
  token = 'token-for-tests';
  /** Each is { number, title, body, head, base, source, draft, state, reviews }. `source` is the head's repository. */
  pulls = [];
  /** Each is { method, path, query, body, authorization }. */
  requests = [];
  statuses = [];
  /** Gets each request, and `proceed()`, which carries it out. Its result, [status, body, headers], is the answer. */
  intercept = (_request, proceed) => proceed();
  #lastId = 0;

  constructor(box) {
    this.box = box;
    this.addRepository(REPOSITORY, 'origin');
  }

  /** A fork, too, is only a repository with the checkout's `main`. */
  addRepository(name, remote) {
    const path = this.pathOf(name);
    mkdirSync(path, { recursive: true });
    this.box.git('init', '-q', '--bare', path);
    this.box.git('remote', 'add', remote, path);
    this.box.git('push', '-q', remote, 'main');
    this.gitIn(name, 'symbolic-ref', 'HEAD', 'refs/heads/main');
  }

  pathOf(name) {
    return join(this.box.root, 'forge', `${name}.git`);
  }

  has(name) {
    return existsSync(this.pathOf(name));
  }

  /** Runs git in `team/app`. */
  git(...args) {
    return this.gitIn(REPOSITORY, ...args);
  }

  gitIn(name, ...args) {
    return execFileSync('git', args, { cwd: this.pathOf(name), env: this.box.env, encoding: 'utf8' }).trimEnd();
  }

  tipOf(name, branch) {
    return (
      (this.has(name) && this.gitIn(name, 'for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`)) || null
    );
  }

  pull(number) {
    return this.pulls[number - 1];
  }

  headCommit(pull) {
    return pull.lastCommit ?? this.tipOf(pull.source, pull.head);
  }

  /** Records a pull request, as if someone had opened it. */
  add(fields) {
    const number = this.pulls.length + 1;
    const defaults = { title: 'By hand', body: '', base: 'main', source: REPOSITORY, draft: false, state: 'open' };
    this.pulls.push({ ...defaults, ...fields, number, reviews: [] });
    return this.pull(number);
  }

  close(number) {
    const pull = this.pull(number);
    Object.assign(pull, { state: 'closed', lastCommit: this.headCommit(pull) });
  }

  /** `style` is `squash` or `merge`. Deleting the branch moves the pull requests on top of it to its base. */
  merge(number, { style = 'squash', deleteBranch = false } = {}) {
    const pull = this.pull(number);
    const tip = this.headCommit(pull);
    const base = this.tipOf(REPOSITORY, pull.base);
    const work = join(this.box.root, 'forge', `merge-${number}`);
    this.git('fetch', '-q', this.pathOf(pull.source), `+refs/heads/${pull.head}:refs/pull/${number}/head`);
    this.git('worktree', 'add', '-q', '--detach', work, base);
    this.git('-C', work, 'merge', '-q', '--no-commit', style === 'squash' ? '--squash' : '--no-ff', tip);
    this.git('-C', work, 'commit', '-q', '--allow-empty', '-m', `${pull.title} (#${number})`);
    this.git('update-ref', `refs/heads/${pull.base}`, this.git('-C', work, 'rev-parse', 'HEAD'), base);
    this.git('worktree', 'remove', '--force', work);
    Object.assign(pull, { state: 'merged', lastCommit: tip });
    if (!deleteBranch) return;
    this.gitIn(pull.source, 'update-ref', '-d', `refs/heads/${pull.head}`);
    for (const other of this.pulls) if (other.state === 'open' && other.base === pull.head) other.base = pull.base;
  }

  /** Sets a status on the pull request's last commit. A later one of the same name replaces it. */
  status(number, { name = 'ci', state = 'failure', text = '', url = null } = {}) {
    const commit = this.headCommit(this.pull(number));
    this.statuses = this.statuses.filter((old) => old.commit !== commit || old.name !== name);
    this.statuses.push({ commit, name, state, text, url });
  }

  /** `verdict` is `comment`, `changes` or `approve`. Comments on one line form a thread: { path, line, body, resolved }. */
  review(number, { author = 'reviewer', verdict = 'comment', body = '', comments = [] }) {
    const numbered = comments.map((comment) => ({ author, ...comment, id: ++this.#lastId }));
    this.pull(number).reviews.push({ id: ++this.#lastId, author, verdict, body, comments: numbered });
  }

  /** For `listen`. A subclass has `answer(request)`. */
  handler = async (incoming, response) => {
    const { pathname: path, searchParams } = new URL(incoming.url, 'http://forge');
    const sent = await text(incoming).catch(() => '');
    const { method, headers } = incoming;
    const query = Object.fromEntries(searchParams);
    const request = { method, path, query, body: sent && JSON.parse(sent), authorization: headers.authorization };
    this.requests.push(request);
    const [status, body, more] = await this.intercept(request, () => this.answer(request));
    const isText = typeof body === 'string';
    response.writeHead(status, { 'content-type': isText ? 'text/plain' : 'application/json', ...more });
    response.end(isText ? body : JSON.stringify(body));
  };
}

export function pageOf(items, page, size) {
  const start = (Number(page ?? 1) - 1) * size;
  return items.slice(start, start + size);
}
