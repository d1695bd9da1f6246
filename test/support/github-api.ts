import { symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { listen, pageOf, REPOSITORY, StandInForge } from './stand-in-forge.ts';

const NOT_FOUND = [404, { message: 'Not Found' }];
const VERDICTS = { changes: 'CHANGES_REQUESTED', approve: 'APPROVED' };

/**
 * A stand-in for GitHub's API on a unix socket. It gives the sandbox an `origin`, a token, the config that names it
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

  /** A job of GitHub Actions on the pull request's last commit. A null log is one that has expired. */
  checkRun(number, { name = 'test', conclusion = 'failure', summary = null, log = null } = {}) {
    this.checkRuns.push({
      id: this.checkRuns.length + 1,
      commit: this.headCommit(this.pull(number)),
      name,
      conclusion,
      summary,
      log,
    });
  }

  answer({ method, path: fullPath, query, body, authorization }) {
    const path = fullPath.replace(/^\/api(\/v3)?/, '');
    if (path.startsWith('/storage/')) return [200, this.checkRuns[path.split('/')[2] - 1].log];
    if (authorization !== `token ${this.token}`) return [401, { message: 'Bad credentials' }];
    if (path === '/graphql') return this.graphql(body);
    const [, root, owner, name, kind, id, part] = path.split('/');
    if (root !== 'repos' || !this.has(`${owner}/${name}`)) return NOT_FOUND;
    if (!kind) return [200, { full_name: `${owner}/${name}`, name, owner: { login: owner } }];
    if (`${owner}/${name}` !== REPOSITORY) return NOT_FOUND;
    const page = (items) => pageOf(items, query.page, Math.min(query.per_page ?? 30, 100));
    const ofCommit = (items) => page(items.filter(({ commit }) => commit === id));

    if (part === 'status') return [200, { statuses: ofCommit(this.statuses).map(statusJson) }];
    if (part === 'check-runs') return [200, { check_runs: ofCommit(this.checkRuns).map((run) => this.runJson(run)) }];
    if (kind === 'actions') {
      const location = `https://storage.invalid/storage/${part}`;
      return this.checkRuns[part - 1]?.log ? [302, '', { location }] : [410, { message: 'Gone' }];
    }
    if (kind !== 'pulls') return NOT_FOUND;
    if (!id && method === 'POST') return this.create(body);
    if (!id) {
      const isListed = ({ state, source, head }) =>
        (query.state === 'all' || state === 'open') && query.head === `${source.split('/')[0]}:${head}`;
      return [200, page(this.pulls.filter(isListed).reverse()).map((pull) => this.pullJson(pull))];
    }
    const pull = this.pull(id);
    if (!pull) return NOT_FOUND;
    if (method === 'GET') return [200, this.pullJson(pull)];
    if (body.base && !this.tipOf(REPOSITORY, body.base)) return invalid({ field: 'base', code: 'invalid' });
    return [200, this.pullJson(Object.assign(pull, body))];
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
    return [201, this.pullJson(this.add({ title, body, head, base, source, draft }))];
  }

  graphql({ query, variables: { id, after } }) {
    const pull = this.pull(id.replace('PR_', ''));
    const [, name, size] = /list: (\w+)\(first: (\d+)/.exec(query);
    const all = name === 'reviewThreads' ? this.threadsOf(pull) : this.verdictsOf(pull);
    const end = Number(after) + Number(size);
    const pageInfo = { hasNextPage: end < all.length, endCursor: String(end) };
    return [200, { data: { node: { list: { pageInfo, nodes: all.slice(Number(after), end) } } } }];
  }

  verdictsOf(pull) {
    const verdicts = pull.reviews.filter(({ verdict }) => VERDICTS[verdict]);
    const latest = new Map(verdicts.map((review) => [review.author, review]));
    return [...latest.values()].map((review) => this.writtenJson(pull, review, VERDICTS[review.verdict]));
  }

  threadsOf(pull) {
    const threads = new Map();
    for (const review of pull.reviews) {
      for (const comment of review.comments) {
        const { path, line, resolved = false } = comment;
        const key = `${review.id} ${line} ${path}`;
        if (!threads.has(key))
          threads.set(key, { isResolved: resolved, path, line, originalLine: line, comments: { nodes: [] } });
        threads.get(key).comments.nodes.push(this.writtenJson(pull, comment, 'SUBMITTED'));
      }
    }
    return [...threads.values()];
  }

  urlOf({ number }) {
    return `${this.url}/${REPOSITORY}/pull/${number}`;
  }

  writtenJson(pull, { id, author, body }, state) {
    return { author: author && { login: author }, body, state, url: `${this.urlOf(pull)}#discussion_r${id}` };
  }

  runJson({ id, name, conclusion, summary }) {
    const url = `${this.url}/${REPOSITORY}/actions/runs/7/job/${id}`;
    return {
      name,
      conclusion,
      html_url: url,
      app: { slug: 'github-actions' },
      output: { title: null, summary, text: null },
    };
  }

  pullJson(pull) {
    const { number, title, body, state, source } = pull;
    return {
      number,
      node_id: `PR_${number}`,
      html_url: this.urlOf(pull),
      state: state === 'open' ? 'open' : 'closed',
      merged_at: state === 'merged' ? '2026-01-01T00:00:00Z' : null,
      title,
      body: body || null,
      base: { ref: pull.base },
      head: { ref: pull.head, sha: this.headCommit(pull), repo: { full_name: source } },
    };
  }
}

function statusJson({ name, state, text, url }) {
  return { context: name, state, description: text || null, target_url: url };
}

function invalid(error) {
  return [422, { message: 'Validation Failed', errors: [{ resource: 'PullRequest', ...error }] }];
}
