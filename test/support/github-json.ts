import { isBot, REPOSITORY, timeOf } from './stand-in-forge.ts';

// The bodies of GitHub's REST API, with every field that its schema requires. Most are filler that klique never reads.

const API = 'https://api.github.com';
const each = (names, value) => Object.fromEntries(names.split(/\s+/).map((name) => [name, value(name)]));
const urls = (root, names) =>
  Object.fromEntries(names.split(/\s+/).map((name) => [`${name}_url`, `${API}/${root}/${name}`]));
const links = (root, names) => each(names, (name) => ({ href: `${API}/${root}/${name}` }));
const record = (root, id) => ({
  ...{ id, node_id: `NODE_${id}`, url: `${API}/${root}` },
  ...each('created_at updated_at', () => timeOf(id)),
});

export function userJson(login) {
  const root = `users/${encodeURIComponent(login)}`;
  return {
    ...{ login, id: 1, node_id: 'U_1', url: `${API}/${root}`, gravatar_id: '', site_admin: false },
    type: isBot(login) ? 'Bot' : 'User',
    ...urls(root, 'avatar events followers following gists html organizations received_events repos starred'),
    ...urls(root, 'subscriptions'),
  };
}

export function repositoryJson(fullName) {
  const [owner, name] = fullName.split('/');
  const root = `repos/${fullName}`;
  return {
    ...record(root, 1),
    ...{ full_name: fullName, name, owner: userJson(owner), fork: fullName !== REPOSITORY },
    ...{ default_branch: 'main', pushed_at: timeOf(1) },
    ...urls(
      root,
      `archive assignees blobs branches clone collaborators comments commits compare contents contributors deployments
      downloads events forks git git_commits git_refs git_tags hooks html issue_comment issue_events issues keys labels
      languages merges milestones notifications pulls releases ssh stargazers statuses subscribers subscription svn tags
      teams trees`,
    ),
    ...each('description homepage language license mirror_url', () => null),
    ...each('private archived disabled has_discussions has_downloads has_issues has_pages', () => false),
    ...each('has_projects has_wiki', () => false),
    ...each('forks forks_count network_count open_issues open_issues_count size stargazers_count', () => 0),
    ...each('subscribers_count watchers watchers_count', () => 0),
  };
}

export function pullJson(forge, pull) {
  const { number, title, body, state, draft } = pull;
  const root = `repos/${REPOSITORY}/pulls/${number}`;
  const side = (repository, ref, sha) => {
    const repo = repositoryJson(repository);
    return { label: `${repo.owner.login}:${ref}`, ref, sha: sha ?? '', repo, user: repo.owner };
  };
  return {
    ...record(root, number),
    ...{ number, node_id: `PR_${number}`, html_url: forge.urlOf(pull), title, body: body || null, draft },
    state: state === 'open' ? 'open' : 'closed',
    closed_at: state === 'open' ? null : timeOf(number),
    merged: state === 'merged',
    merged_at: state === 'merged' ? timeOf(number) : null,
    base: side(REPOSITORY, pull.base, forge.tipOf(REPOSITORY, pull.base)),
    head: side(pull.source, pull.head, forge.headCommit(pull)),
    ...{ user: userJson(pull.author), author_association: 'OWNER', labels: [], mergeable_state: 'unknown' },
    ...urls(root, 'comments commits diff issue patch review_comment review_comments statuses'),
    _links: links(root, 'comments commits html issue review_comment review_comments self statuses'),
    ...each('assignee auto_merge merge_commit_sha mergeable merged_by milestone', () => null),
    ...each('locked maintainer_can_modify', () => false),
    ...each('additions changed_files comments commits deletions review_comments', () => 0),
  };
}

export function issueJson({ number, url, state, title, body, author, isPull }) {
  const root = `repos/${REPOSITORY}/issues/${number}`;
  return {
    ...record(root, number),
    ...{ number, html_url: url, state, title, body: body || null, user: author && userJson(author) },
    ...{ author_association: 'NONE', labels: [], locked: false, comments: 0 },
    ...urls(root, 'comments events labels repository'),
    ...each('assignee closed_at milestone', () => null),
    ...(isPull && { pull_request: { url, ...urls(root, 'diff html patch') } }),
  };
}

export function commentJson(forge, pull, { id, author, body, path }) {
  const root = `repos/${REPOSITORY}/${path ? 'pulls' : 'issues'}/comments/${id}`;
  const html = `${forge.urlOf(pull)}#${path ? 'discussion_r' : 'issuecomment-'}${id}`;
  const common = { ...record(root, id), html_url: html, user: userJson(author), author_association: 'OWNER', body };
  if (!path) return { ...common, ...urls(root, 'issue') };
  return {
    ...common,
    ...{ path, diff_hunk: '', pull_request_review_id: null, _links: links(root, 'self html pull_request') },
    ...urls(root, 'pull_request'),
    ...each('commit_id original_commit_id', () => forge.headCommit(pull)),
  };
}

export function combinedStatusJson(sha, statuses) {
  const root = `repos/${REPOSITORY}/commits/${sha}`;
  const has = (...states) => statuses.some(({ state }) => states.includes(state));
  const unfailed = has('pending') || statuses.length === 0 ? 'pending' : 'success';
  return {
    ...{ sha, state: has('failure', 'error') ? 'failure' : unfailed, total_count: statuses.length },
    ...{ repository: repositoryJson(REPOSITORY), url: `${API}/${root}/status`, commit_url: `${API}/${root}` },
    statuses: statuses.map(({ name, state, text, url }, index) => ({
      ...record(root, index + 1),
      ...{ context: name, state, description: text || null, target_url: url, avatar_url: null },
    })),
  };
}

export function errorJson(message, errors = undefined) {
  return { message, errors, documentation_url: 'https://docs.github.com/rest' };
}
