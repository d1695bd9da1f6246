import { isBot, listen, pageOf, REPOSITORY, StandInForge } from './stand-in-forge.ts';

const NOT_FOUND = [404, { message: "The target couldn't be found." }];
const ALL_SCOPES = ['write:repository', 'write:issue', 'read:user'];
const [OWNER] = REPOSITORY.split('/');
const VERDICTS = { comment: 'COMMENT', changes: 'REQUEST_CHANGES', approve: 'APPROVED', pending: 'PENDING' };

/**
 * A stand-in for Gitea's API on loopback. It gives the box an `origin`, a token and the config that names it, so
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
  scopes = ALL_SCOPES;
  #userIds = new Map();

  /** From now on the stand-in takes this login's token, with these scopes. Only `team` is an administrator. */
  tokenFor(login, scopes = ALL_SCOPES) {
    Object.assign(this, { login, scopes });
    return this.token;
  }

  answer({ method, path, query, body, authorization }) {
    if (path === '/api/v1/version') return [200, { version: this.version }];
    if (!authorization) return NOT_FOUND;
    if (authorization !== `token ${this.token}`) return [401, { message: `user does not exist [${authorization}]` }];
    const scope = /^\/api\/v1\/(?:(user)$|repos\/.*\/(issue)s\/)/.exec(path)?.slice(1).join('') ?? 'repository';
    if (!this.scopes.some((given) => given.endsWith(scope)))
      return [403, { message: `token does not have the scope read:${scope}` }];
    if (scope === 'user') return [200, this.userJson(this.login)];
    const prefix = `/api/v1/repos/${REPOSITORY}/`;
    if (!path.startsWith(prefix)) return NOT_FOUND;
    const [kind, id, part, reviewId] = path.slice(prefix.length).split('/').map(decodeURIComponent);
    const page = (items, toJson, wrap = (listed) => listed) => {
      const listed = pageOf(items, query.page, Math.min(query.limit ?? 30, this.maxPageSize)).map(toJson);
      return [200, wrap(listed), { 'x-total-count': items.length }];
    };

    if (kind === 'collaborators') return this.permissionOf(id);
    if (kind === 'branches') {
      const tip = this.tipOf(REPOSITORY, id);
      return tip ? [200, { commit: { id: tip } }] : NOT_FOUND;
    }
    if (kind === 'commits') {
      const statuses = this.statuses.filter(({ commit }) => commit === id);
      return page(statuses, statusJson, (listed) => ({ statuses: listed.length > 0 ? listed : null }));
    }
    if (kind !== 'pulls' && kind !== 'issues') return NOT_FOUND;
    if (!id && method === 'POST') return this.create(body);
    if (!id) {
      const listed = this.pulls.filter(({ state }) => (state === 'open') === (query.state === 'open')).reverse();
      return page(listed, (pull) => this.pullJson(pull));
    }
    if (kind === 'issues' && !part) return this.issue(id) ? [200, this.issueJson(this.issue(id))] : NOT_FOUND;
    const pull = this.pull(id);
    if (!pull) return NOT_FOUND;
    const written = ({ id, author, body }) => ({
      id,
      user: this.userJson(author),
      body,
      html_url: `${this.urlOf(pull)}#issuecomment-${id}`,
    });
    if (kind === 'issues') {
      if (method === 'GET') return [200, pull.comments.map(written)];
      return [201, written(this.comment(pull.number, { author: this.login, body: body.body }))];
    }
    if (reviewId) {
      const { comments } = pull.reviews.find((review) => review.id === Number(reviewId));
      return [200, comments.map((comment) => ({ ...written(comment), ...placeJson(comment) }))];
    }
    if (part) return page(this.visibleReviews(pull), (review) => ({ ...written(review), ...verdictJson(review) }));
    if (method === 'GET') return [200, this.fullPullJson(pull)];
    if (body.base && !this.tipOf(REPOSITORY, body.base)) return NOT_FOUND;
    return [201, this.pullJson(Object.assign(pull, body))];
  }

  /** Gitea has no rate limit of its own, but a proxy in front of it may. */
  limitAnswer(_request, { seconds }) {
    return [429, 'Too Many Requests', seconds === null ? {} : { 'retry-after': seconds }];
  }

  permissionOf(login) {
    if (login === this.login) return [200, { permission: login === OWNER ? 'owner' : 'write' }];
    if (this.login !== OWNER) return [403, { message: 'Collaborators can query only their own permissions' }];
    return [200, { permission: this.writers.includes(login) ? 'write' : 'read' }];
  }

  /** A bot is given the id of the user that Actions post as. */
  userJson(login) {
    if (login === null) return { id: -1, login: 'Ghost' };
    if (isBot(login)) return { id: -2, login: login.replace('[bot]', '') };
    if (!this.#userIds.has(login)) this.#userIds.set(login, this.#userIds.size + 1);
    return { id: this.#userIds.get(login), login };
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

  issueJson({ number, url, state, title, body, author, isPull }) {
    const user = this.userJson(author);
    return { number, html_url: url, state, title, body, user, pull_request: isPull ? { merged: false } : null };
  }

  fullPullJson(pull) {
    const json = this.pullJson(pull);
    const sha = this.tipOf(REPOSITORY, pull.base) ?? '';
    const mergeBase = this.mergeBase(sha, json.head.sha);
    return {
      ...json,
      base: { ...json.base, sha },
      draft: pull.draft,
      merge_base: mergeBase,
      mergeable:
        !pull.draft &&
        !this.isCheckingMerges &&
        (mergeBase === sha || pull.state !== 'open' || !this.hasConflict(pull)),
      comments: pull.comments.length + pull.reviews.length,
    };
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

function verdictJson({ verdict, dismissed = false, comments }) {
  return { state: VERDICTS[verdict], dismissed, comments_count: comments.length };
}

function placeJson({ path, line, resolved }) {
  return { path, position: line, original_position: 0, resolver: resolved ? { login: 'author' } : null };
}
