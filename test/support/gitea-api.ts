import { listen, pageOf, REPOSITORY, StandInForge } from './stand-in-forge.ts';

const NOT_FOUND = [404, { message: "The target couldn't be found." }];
const VERDICTS = { comment: 'COMMENT', changes: 'REQUEST_CHANGES', approve: 'APPROVED' };

/**
 * A stand-in for Gitea's API on loopback. It gives the sandbox an `origin`, a token and the config that names it, so
 * call it before the first klique command. `forge.config` is what a later `box.configure` must keep.
 */
export async function giteaApi(box) {
  const forge = new GiteaApi(box);
  forge.url = await listen(forge.handler);
  forge.config = { forge: 'gitea', forge_url: forge.url };
  box.configure({ ...JSON.parse(box.read(box.home.path('config.json'))), ...forge.config });
  box.env.GITEA_TOKEN = forge.token;
  return forge;
}

class GiteaApi extends StandInForge {
  version = '1.25.5';
  /** As an administrator may set it, whatever a client asks for. */
  maxPageSize = 50;

  answer({ method, path, query, body, authorization }) {
    if (path === '/api/v1/version') return [200, { version: this.version }];
    if (!authorization) return NOT_FOUND;
    if (authorization !== `token ${this.token}`) return [401, { message: `user does not exist [${authorization}]` }];
    const prefix = `/api/v1/repos/${REPOSITORY}/`;
    if (!path.startsWith(prefix)) return NOT_FOUND;
    const [kind, id, part, reviewId] = path.slice(prefix.length).split('/');
    const page = (items) => pageOf(items, query.page, Math.min(query.limit ?? 30, this.maxPageSize));

    if (kind === 'commits') {
      const statuses = page(this.statuses.filter(({ commit }) => commit === id)).map(statusJson);
      return [200, { statuses: statuses.length > 0 ? statuses : null }];
    }
    if (kind !== 'pulls') return NOT_FOUND;
    if (!id && method === 'POST') return this.create(body);
    if (!id) {
      const listed = this.pulls.filter(({ state }) => (state === 'open') === (query.state === 'open')).reverse();
      return [200, page(listed).map((pull) => this.pullJson(pull))];
    }
    const pull = this.pull(id);
    if (!pull) return NOT_FOUND;
    const written = ({ id, author, body }) => ({
      id,
      user: { login: author },
      body,
      html_url: `${this.urlOf(pull)}#issuecomment-${id}`,
    });
    if (reviewId) {
      const { comments } = pull.reviews.find((review) => review.id === Number(reviewId));
      return [200, comments.map((comment) => ({ ...written(comment), ...placeJson(comment) }))];
    }
    if (part) return [200, page(pull.reviews).map((review) => ({ ...written(review), ...verdictJson(review) }))];
    if (method === 'GET') return [200, this.pullJson(pull)];
    if (body.base && !this.tipOf(REPOSITORY, body.base)) return NOT_FOUND;
    return [201, this.pullJson(Object.assign(pull, body))];
  }

  create({ title, body, head: named, base }) {
    const [head, owner] = named.split(':').reverse();
    const source = owner ? REPOSITORY.replace(/^[^/]+/, owner) : REPOSITORY;
    if (!this.tipOf(source, head) || !this.tipOf(REPOSITORY, base)) return NOT_FOUND;
    const isSame = (pull) =>
      pull.state === 'open' && pull.source === source && pull.head === head && pull.base === base;
    if (this.pulls.some(isSame)) return [409, { message: 'pull request already exists for these targets' }];
    return [201, this.pullJson(this.add({ title, body, head, base, source, draft: title.startsWith('WIP:') }))];
  }

  urlOf({ number }) {
    return `${this.url}/${REPOSITORY}/pulls/${number}`;
  }

  pullJson(pull) {
    const { number, title, body, state, source } = pull;
    const repo = { owner: { login: source.split('/')[0] } };
    return {
      number,
      html_url: this.urlOf(pull),
      state: state === 'open' ? 'open' : 'closed',
      merged: state === 'merged',
      title,
      body,
      base: { ref: pull.base, repo_id: 1 },
      head: { label: pull.head, sha: this.headCommit(pull) ?? '', repo_id: source === REPOSITORY ? 1 : 2, repo },
    };
  }
}

function statusJson({ name, state, text, url }) {
  return { context: name, status: state, description: text, target_url: url ?? '' };
}

function verdictJson({ verdict, comments }) {
  return { state: VERDICTS[verdict], dismissed: false, comments_count: comments.length };
}

function placeJson({ path, line, resolved }) {
  return { path, position: line, original_position: 0, resolver: resolved ? { login: 'author' } : null };
}
