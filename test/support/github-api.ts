import { symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { graphOf } from './github-graph.ts';
import {
  combinedStatusJson,
  commentJson,
  errorJson,
  issueJson,
  pullJson,
  repositoryJson,
  userJson,
} from './github-json.ts';
import { answerQuery } from './graphql.ts';
import { listen, pageOf, REPOSITORY, StandInForge, threadsOf, timeOf } from './stand-in-forge.ts';

const NOT_FOUND = [404, errorJson('Not Found')];
const FORBIDDEN = [403, errorJson('Resource not accessible by personal access token')];

/**
 * A stand-in for GitHub's API on a unix socket. It gives the box an `origin`, a token, the config that names it
 * and a `gh` that can reach nothing else: the real one at the path `gh`, or else a small double.
 * Call it before the first klique command. `forge.config` is what a later `box.configure` must keep.
 */
export async function githubApi(box, { gh = null } = {}) {
  const forge = new GitHubApi(box);
  const socket = await listen(forge.handler, join(box.root, 'github.sock'));
  box.write('../home/.config/gh/config.yml', `http_unix_socket: ${socket}\n`);
  if (gh) symlinkSync(gh, join(box.root, 'bin', 'gh'));
  else box.program('gh', `exec node "${resolve(import.meta.dirname, 'gh-double.mjs')}" "${socket}" "$@"`);
  forge.config = { forge: 'github', forge_url: forge.url };
  box.configure({ ...JSON.parse(box.read(box.home.path('config.json'))), ...forge.config });
  box.env.GH_TOKEN = forge.token;
  return forge;
}

class GitHubApi extends StandInForge {
  url = 'https://github.com';
  checkRuns = [];
  /** What the token may not read: `checks`, `statuses`, `permissions`, or `rollup` for all of CI through GraphQL. */
  withheld = [];
  /** The numbers of the pull requests that are in one of GitHub's own stacks, and so keep their base. */
  stacked = [];
  /** The token is a workflow's `github.token`, so what it does starts no workflow. */
  isActionsToken = false;
  #workflows = [];

  /**
   * A job of GitHub Actions, or another app's check if `workflow` is null. `where` is as for `commitOf`. Earlier runs
   * stay listed. A null conclusion is a job under way, a timeout is `cancelled`, and a null log has expired.
   */
  checkRun(where, fields = {}) {
    const id = this.checkRuns.length + 1;
    const job = {
      name: 'test',
      workflow: 'CI',
      event: 'pull_request',
      conclusion: 'failure',
      summary: null,
      log: null,
    };
    const commit = /^[0-9a-f]{40}$/.test(where) ? where : this.commitOf(where);
    this.checkRuns.push({ ...job, startedAt: timeOf(id), ...fields, id, commit });
  }

  /**
   * From now on `job(commit)` gives the fields of a `checkRun` when a pull request is opened, reopened or pushed to,
   * if its base is among `branches`. As on GitHub, a change of base starts nothing, nor does a commit that conflicts.
   */
  onPullRequest(job, { branches = null } = {}) {
    for (const pull of this.pulls) pull.seenCommit ??= this.headCommit(pull);
    this.#workflows.push({ job, branches });
  }

  /** Pushes go straight to the repository, so they are noticed before anything else can change a pull request. */
  #startWorkflows() {
    if (this.#workflows.length === 0) return;
    for (const pull of this.pulls.filter(({ state }) => state === 'open')) {
      const commit = this.headCommit(pull);
      if (commit === pull.seenCommit) continue;
      pull.seenCommit = commit;
      if (this.isActionsToken || this.hasConflict(pull)) continue;
      for (const { job, branches } of this.#workflows) {
        if (!branches || branches.includes(pull.base)) this.checkRun(commit, job(commit));
      }
    }
  }

  /**
   * `deleteBranch: true` is `gh pr merge --delete-branch`, which closes the pull requests on top of the branch.
   * `deleteBranch: 'setting'` is the repository's own delete-on-merge, which moves them to its base.
   */
  merge(number, { style, deleteBranch = false } = {}) {
    this.#startWorkflows();
    super.merge(number, { style, deleteBranch: deleteBranch === 'setting' });
    const { head, source } = this.pull(number);
    if (deleteBranch === true) this.deleteBranch(head, source);
  }

  answer({ method, path: fullPath, query, body, authorization }) {
    const path = fullPath.replace(/^\/api(\/v3)?/, '');
    if (path.startsWith('/storage/')) return [200, this.checkRuns[path.split('/')[2] - 1].log];
    if (authorization !== `token ${this.token}`) return [401, errorJson('Bad credentials')];
    this.#startWorkflows();
    if (path === '/graphql') return [200, answerQuery(body.query, body.variables, graphOf(this))];
    const [, root, owner, name, kind, id, part, partId] = path.split('/').map(decodeURIComponent);
    if (root !== 'repos' || !this.has(`${owner}/${name}`)) return NOT_FOUND;
    if (!kind) return [200, repositoryJson(`${owner}/${name}`)];
    if (`${owner}/${name}` !== REPOSITORY) return NOT_FOUND;
    const page = (items) => pageOf(items, query.page, Math.min(query.per_page ?? 30, 100));

    if (kind === 'collaborators') return this.permissionOf(id);
    if (kind === 'commits' && part === 'status') {
      if (this.withheld.includes('statuses')) return FORBIDDEN;
      return [200, combinedStatusJson(id, page(this.statuses.filter(({ commit }) => commit === id)))];
    }
    if (kind === 'actions') {
      const location = `https://storage.invalid/storage/${part}`;
      return this.checkRuns[part - 1]?.log ? [302, '', { location }] : [410, errorJson('Gone')];
    }
    if (kind === 'pulls' && !id) {
      if (method === 'POST') return this.create(body);
      const isListed = ({ state, source, head }) =>
        (query.state === 'all' || state === 'open') && query.head === `${source.split('/')[0]}:${head}`;
      return [200, page(this.pulls.filter(isListed).reverse()).map((pull) => pullJson(this, pull))];
    }
    if (kind === 'issues' && !part) {
      if (this.issue(id)?.state === 'deleted') return [410, errorJson('This issue was deleted')];
      return this.issue(id) ? [200, issueJson(this.issue(id))] : NOT_FOUND;
    }
    const pull = this.pull(id);
    if (!pull) return NOT_FOUND;
    const route = [method, kind, part].filter(Boolean).join(' ');
    if (route === 'GET pulls') return [200, pullJson(this, pull)];
    if (route === 'PATCH pulls') return this.update(pull, body);
    if (route === 'POST pulls comments') return this.replyInThread(pull, Number(partId), body.body);
    if (route !== 'POST issues comments') return NOT_FOUND;
    return [201, commentJson(this, pull, this.comment(pull.number, { author: this.login, body: body.body }))];
  }

  limitAnswer({ path }, { kind, seconds }) {
    const now = Math.floor(Date.now() / 1000);
    const headers = { date: new Date(now * 1000).toUTCString() };
    if (kind === 'secondary') {
      Object.assign(headers, { 'x-ratelimit-remaining': 4000, 'x-ratelimit-reset': now + 3600 });
      if (seconds !== null) headers['retry-after'] = seconds;
      return [403, errorJson('You have exceeded a secondary rate limit.'), headers];
    }
    if (seconds !== null) Object.assign(headers, { 'x-ratelimit-remaining': 0, 'x-ratelimit-reset': now + seconds });
    const message = 'API rate limit exceeded for user ID 1.';
    if (path.endsWith('/graphql')) return [200, { errors: [{ type: 'RATE_LIMITED', message }] }, headers];
    return [403, errorJson(message), headers];
  }

  permissionOf(login) {
    if (this.withheld.includes('permissions')) return FORBIDDEN;
    const others = this.writers.includes(login) ? 'write' : 'read';
    const permission = login === this.login ? 'admin' : others;
    return [200, { permission, role_name: permission, user: { ...userJson(login), role_name: permission } }];
  }

  update(pull, { state = null, ...changes }) {
    const { base = pull.base } = changes;
    if (changes.base && pull.state !== 'open')
      return invalid({ field: 'base', message: 'Cannot change the base branch of a closed pull request.' });
    if (changes.base && this.stacked.includes(pull.number))
      return invalid({ field: 'base', message: 'Cannot change the base branch of a pull request in a stack.' });
    if (changes.base && !this.tipOf(REPOSITORY, base)) return invalid({ field: 'base', code: 'invalid' });
    if (state === 'open' && pull.state !== 'open') {
      if (pull.state === 'merged' || !this.tipOf(REPOSITORY, base) || !this.tipOf(pull.source, pull.head))
        return invalid({ field: 'state', message: 'state cannot be changed. The branch has been deleted.' });
      Object.assign(pull, { state, lastCommit: undefined, seenCommit: undefined });
    }
    if (state === 'closed' && pull.state === 'open') this.close(pull.number);
    return [200, pullJson(this, Object.assign(pull, changes))];
  }

  replyInThread(pull, commentId, body) {
    const thread = threadsOf(pull.reviews).find(({ comments: [first] }) => first.id === commentId);
    if (!thread) return NOT_FOUND;
    if (this.visibleReviews(pull).some(({ verdict }) => verdict === 'pending'))
      return invalid({ field: 'user_id', message: 'user_id can only have one pending review per pull request' });
    return [201, commentJson(this, pull, this.addToThread(thread, this.login, body))];
  }

  create({ title, body, head: named, head_repo: headRepo, base, draft }) {
    const [head, owner] = named.split(':').reverse();
    const source = headRepo ?? (owner ? REPOSITORY.replace(/^[^/]+/, owner) : REPOSITORY);
    if (!this.tipOf(source, head)) return invalid({ field: 'head', code: 'invalid' });
    if (!this.tipOf(REPOSITORY, base)) return invalid({ field: 'base', code: 'invalid' });
    if (body.length > 65_536) return invalid({ message: 'body is too long (maximum is 65536 characters)' });
    const isSame = (pull) =>
      pull.state === 'open' && pull.source === source && pull.head === head && pull.base === base;
    if (this.pulls.some(isSame)) return invalid({ message: `A pull request already exists for ${named}.` });
    return [201, pullJson(this, this.add({ title, body, head, base, source, draft }))];
  }

  urlOf({ number }) {
    return `${this.url}/${REPOSITORY}/pull/${number}`;
  }
}

function invalid(error) {
  return [422, errorJson('Validation Failed', [{ resource: 'PullRequest', code: 'custom', ...error }])];
}
