import { execFileSync, spawnSync } from 'node:child_process';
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
 * What the stand-ins for Gitea and GitHub share: bare repositories in the box, pull requests between their
 * branches, and what other people do to those. The repository `team/app` is made, and is the checkout's `origin`.
 */
export class StandInForge {
  token = 'token-for-tests';
  /** The person, whose token klique has. An author that ends in `[bot]` is a bot, and null an account that is gone. */
  login = 'team';
  /** Who else may write to the repository. Anyone else, such as `stranger`, may only read. */
  writers = ['writer'];
  /** While true, the forge has yet to work out whether pull requests conflict. */
  isCheckingMerges = false;
  /**
   * Each is { number, title, body, head, base, source, draft, state, author, reviews, comments }.
   * `source` is the head's repository.
   */
  pulls = [];
  /** Each is { number, title, body, author, state }. On GitHub one may have been `movedTo` another repository. */
  issues = [];
  /** Each is { method, path, query, body, authorization }, and `answer` once the stand-in itself has given one. */
  requests = [];
  statuses = [];
  /** Gets each request, and `proceed()`, which carries it out. Its result, [status, body, headers], is the answer. */
  intercept = (_request, proceed) => proceed();
  #lastId = 0;
  #limit = { count: 0 };
  #conflicts = new Map();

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

  /** `where` is a pull request's number, a branch of `team/app` or a commit. */
  commitOf(where) {
    return typeof where === 'number' ? this.headCommit(this.pull(where)) : this.git('rev-parse', `${where}^{commit}`);
  }

  /** Records a pull request, as if someone had opened it. */
  add(fields) {
    const number = this.pulls.length + 1;
    const defaults = { title: 'By hand', body: '', base: 'main', source: REPOSITORY, draft: false, state: 'open' };
    this.pulls.push({ ...defaults, author: this.login, ...fields, number, reviews: [], comments: [] });
    return this.pull(number);
  }

  /** Returns its number, which no test's pull requests reach. */
  addIssue({ title, body = '', author = 'stranger', state = 'open', ...rest }) {
    const number = this.issues.length + 101;
    this.issues.push({ number, title, body, author, state, ...rest });
    return number;
  }

  /** Both forges answer for a pull request too. */
  issue(number) {
    const pull = this.pull(number);
    if (pull) return { ...pull, state: pull.state === 'open' ? 'open' : 'closed', url: this.urlOf(pull), isPull: true };
    const issue = this.issues.find((one) => one.number === Number(number));
    return issue && { ...issue, url: `${this.url}/${issue.movedTo ?? REPOSITORY}/issues/${number}` };
  }

  close(number) {
    const pull = this.pull(number);
    Object.assign(pull, { state: 'closed', lastCommit: this.headCommit(pull) });
  }

  /** `style` is `squash` or `merge`. Deleting the branch moves the pull requests on top of it to its base. */
  merge(number, { style = 'squash', deleteBranch = false } = {}) {
    const pull = this.pull(number);
    const tip = this.headCommit(pull);
    const merged = this.#mergeCommit(pull, style);
    if (!merged) throw new Error(`Pull request ${number} has a conflict.`);
    this.git('update-ref', `refs/heads/${pull.base}`, merged);
    Object.assign(pull, { state: 'merged', lastCommit: tip });
    if (!deleteBranch) return;
    for (const other of this.#builtOn(pull.source, pull.head)) other.base = pull.base;
    this.deleteBranch(pull.head, pull.source);
  }

  /** As through the API, which closes the pull requests from the branch and those into it. */
  deleteBranch(branch, repository = REPOSITORY) {
    const from = this.pulls.filter(
      ({ state, source, head }) => state === 'open' && source === repository && head === branch,
    );
    for (const { number } of [...from, ...this.#builtOn(repository, branch)]) this.close(number);
    this.gitIn(repository, 'update-ref', '-d', `refs/heads/${branch}`);
  }

  #builtOn(repository, branch) {
    return this.pulls.filter(({ state, base }) => repository === REPOSITORY && state === 'open' && base === branch);
  }

  hasConflict(pull) {
    const [base, head] = [this.tipOf(REPOSITORY, pull.base), this.headCommit(pull)];
    if (!base || !head || this.mergeBase(base, head) === base) return false;
    if (!this.#conflicts.has(base + head)) this.#conflicts.set(base + head, !this.#mergeCommit(pull, 'merge'));
    return this.#conflicts.get(base + head);
  }

  /** Empty for a fork's commit that the repository has not fetched. */
  mergeBase(one, other) {
    return this.#tryGit('merge-base', one, other).stdout.trim();
  }

  /** Makes the commit and moves no branch. Null for a conflict. */
  #mergeCommit(pull, style) {
    const { number, title, source, head, base } = pull;
    const work = join(this.box.root, 'forge', `merge-${number}`);
    this.git('fetch', '-q', this.pathOf(source), `+refs/heads/${head}:refs/pull/${number}/head`);
    this.git('worktree', 'add', '-q', '--detach', work, this.tipOf(REPOSITORY, base));
    try {
      const how = style === 'squash' ? '--squash' : '--no-ff';
      const { status, stderr } = this.#tryGit('-C', work, 'merge', '-q', '--no-commit', how, this.headCommit(pull));
      if (status !== 0 && this.git('-C', work, 'ls-files', '--unmerged')) return null;
      if (status !== 0) throw new Error(stderr);
      this.git('-C', work, 'commit', '-q', '--allow-empty', '-m', `${title} (#${number})`);
      return this.git('-C', work, 'rev-parse', 'HEAD');
    } finally {
      this.git('worktree', 'remove', '--force', work);
    }
  }

  #tryGit(...args) {
    return spawnSync('git', args, { cwd: this.pathOf(REPOSITORY), env: this.box.env, encoding: 'utf8' });
  }

  /** `where` is as for `commitOf`. A later status of the same name replaces this one. */
  status(where, { name = 'ci', state = 'failure', text = '', url = null } = {}) {
    const commit = this.commitOf(where);
    this.statuses = this.statuses.filter((old) => old.commit !== commit || old.name !== name);
    this.statuses.push({ commit, name, state, text, url });
  }

  /** A comment on the whole pull request. On GitHub it may be `minimised`. */
  comment(number, { author = 'reviewer', ...fields }) {
    const comment = { author, ...fields, id: ++this.#lastId };
    this.pull(number).comments.push(comment);
    return comment;
  }

  /**
   * Returns the review's id. `verdict` is `comment`, `changes`, `approve` or `pending`, which leaves it unsent.
   * Comments on one line form a thread: { path, line, body, resolved }.
   */
  review(number, { author = 'reviewer', verdict = 'comment', body = '', comments = [] }) {
    const pull = this.pull(number);
    if (author === pull.author && ['changes', 'approve'].includes(verdict))
      throw new Error('Nobody can approve their own pull request, or request changes on it.');
    const numbered = comments.map((comment) => ({ author, ...comment, id: ++this.#lastId }));
    pull.reviews.push({ id: ++this.#lastId, author, verdict, body, comments: numbered });
    return this.#lastId;
  }

  dismiss(number, reviewId) {
    this.pull(number).reviews.find(({ id }) => id === reviewId).dismissed = true;
  }

  /** Starts a thread on a line. */
  thread(number, { author, ...comment }) {
    return this.review(number, { author, comments: [comment] });
  }

  /** Adds to the newest thread on that line. */
  followUp(number, { author = 'reviewer', path, line, body }) {
    return this.addToThread(this.#threadAt(number, path, line), author, body);
  }

  addToThread({ review, comments: [{ path, line }] }, author, body) {
    review.comments.push({ author, path, line, body, id: ++this.#lastId });
    return review.comments.at(-1);
  }

  /** Resolves the newest thread on that line. */
  resolve(number, { path, line }) {
    this.#threadAt(number, path, line).comments[0].resolved = true;
  }

  #threadAt(number, path, line) {
    const isThere = ({ comments: [first] }) => first.path === path && first.line === line;
    return threadsOf(this.pull(number).reviews).findLast(isThere);
  }

  /** Every comment, oldest first, as { author, body, path }. Only one on a line has a path. */
  commentsOn(number) {
    const { comments, reviews } = this.pull(number);
    const all = [...comments, ...reviews.flatMap((review) => review.comments)].sort((one, other) => one.id - other.id);
    return all.map(({ author, body, path }) => ({ author, body, path }));
  }

  /** Only its author sees an unsent review. */
  visibleReviews({ reviews }) {
    return reviews.filter(({ verdict, author }) => verdict !== 'pending' || author === this.login);
  }

  /** Refuses the next requests. `kind` is `primary` or `secondary`, and with null for `seconds` no time is named. */
  rateLimit(count, { kind = 'primary', seconds = 1 } = {}) {
    this.#limit = { count, kind, seconds };
  }

  /** For `listen`. A subclass has `answer(request)` and `limitAnswer(request, limit)`. */
  handler = async (incoming, response) => {
    const { pathname: path, searchParams } = new URL(incoming.url, 'http://forge');
    const sent = await text(incoming).catch(() => '');
    const { method, headers } = incoming;
    const query = Object.fromEntries(searchParams);
    const request = { method, path, query, body: sent && JSON.parse(sent), authorization: headers.authorization };
    this.requests.push(request);
    const [status, body, more] = await this.intercept(request, () => {
      request.answer = this.#limit.count-- > 0 ? this.limitAnswer(request, this.#limit) : this.answer(request);
      return request.answer;
    });
    const isText = typeof body === 'string';
    response.writeHead(status, { 'content-type': isText ? 'text/plain' : 'application/json', ...more });
    response.end(isText ? body : JSON.stringify(body));
  };
}

/** Each is { review, comments }: one review's comments on one line. */
export function threadsOf(reviews) {
  return reviews.flatMap((review) => {
    const threads = new Map();
    for (const comment of review.comments) {
      const place = `${comment.line} ${comment.path}`;
      threads.set(place, [...(threads.get(place) ?? []), comment]);
    }
    return [...threads.values()].map((comments) => ({ review, comments }));
  });
}

export function isBot(login) {
  return login.endsWith('[bot]');
}

/** Things happen a second apart, in the order of their ids. */
export function timeOf(id) {
  return new Date(Date.UTC(2026, 0, 1, 0, 0, id)).toISOString().replace('.000', '');
}

export function pageOf(items, page, size) {
  const start = (Number(page ?? 1) - 1) * size;
  return items.slice(start, start + size);
}
