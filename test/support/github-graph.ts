import { connection } from './graphql.ts';
import { isBot, REPOSITORY, threadsOf, timeOf } from './stand-in-forge.ts';

const VERDICTS = { comment: 'COMMENTED', changes: 'CHANGES_REQUESTED', approve: 'APPROVED', pending: 'PENDING' };

const forbidden = () => new Error('Resource not accessible by personal access token', { cause: 'FORBIDDEN' });
const notFound = (what) => new Error(`Could not resolve to ${what}.`, { cause: 'NOT_FOUND' });

/** The GitHub stand-in's state, as the root of a GraphQL query. */
export function graphOf(forge) {
  const repository = {
    pullRequest: ({ number }) => (forge.pull(number) ? pullNode(forge, forge.pull(number)) : notFound('a PullRequest')),
    ref({ qualifiedName }) {
      const tip = forge.tipOf(REPOSITORY, qualifiedName.replace('refs/heads/', ''));
      return tip && { target: commitNode(forge, tip) };
    },
  };
  const nodes = {
    PR: (number) => pullNode(forge, forge.pull(number)),
    PRRT: (number, id) => threadNodes(forge, forge.pull(number)).find((one) => one.id === `PRRT_${number}_${id}`),
    SCR: (commit) => rollupNode(forge, commit),
    CR: (id) => runNode(forge, forge.checkRuns[id - 1]),
  };
  return {
    repository: ({ owner, name }) => (`${owner}/${name}` === REPOSITORY ? repository : notFound('a Repository')),
    node({ id }) {
      const [kind, ...keys] = id.split('_');
      return nodes[kind]?.(...keys) ?? notFound('a node');
    },
  };
}

function pullNode(forge, pull) {
  const { number, title, body } = pull;
  const commit = forge.headCommit(pull);
  const reviews = forge.visibleReviews(pull).map((review) => ({
    ...postNode(forge, pull, review, 'pullrequestreview-'),
    state: review.dismissed ? 'DISMISSED' : VERDICTS[review.verdict],
  }));
  return {
    __typename: 'PullRequest',
    id: `PR_${number}`,
    ...{ number, title, body, url: forge.urlOf(pull), state: pull.state.toUpperCase() },
    baseRefName: pull.base,
    headRefOid: commit,
    mergeable() {
      if (pull.state !== 'open' || forge.isCheckingMerges) return 'UNKNOWN';
      return forge.hasConflict(pull) ? 'CONFLICTING' : 'MERGEABLE';
    },
    commits: () => ({ nodes: [{ commit: commitNode(forge, commit) }] }),
    comments: connection(pull.comments.map((comment) => postNode(forge, pull, comment, 'issuecomment-'))),
    reviews: connection(reviews),
    reviewThreads: connection(threadNodes(forge, pull)),
  };
}

function threadNodes(forge, pull) {
  return threadsOf(forge.visibleReviews(pull)).map(({ review, comments }) => {
    const [{ id, path, line, resolved = false, outdated }] = comments;
    const state = review.verdict === 'pending' ? 'PENDING' : 'SUBMITTED';
    return {
      __typename: 'PullRequestReviewThread',
      id: `PRRT_${pull.number}_${id}`,
      ...{ isResolved: resolved, path, line: outdated ? null : line, originalLine: line },
      comments: connection(comments.map((comment) => ({ ...postNode(forge, pull, comment, 'discussion_r'), state }))),
    };
  });
}

function postNode(forge, pull, { id, author, body, verdict, minimised = false }, anchor) {
  return {
    id: `POST_${id}`,
    fullDatabaseId: String(id),
    // Unlike the REST API, GraphQL gives a bot's login without its ending.
    author: author && { __typename: isBot(author) ? 'Bot' : 'User', login: author.replace('[bot]', '') },
    viewerDidAuthor: author === forge.login,
    body,
    url: `${forge.urlOf(pull)}#${anchor}${id}`,
    publishedAt: verdict === 'pending' ? null : timeOf(id),
    isMinimized: minimised,
  };
}

function commitNode(forge, oid) {
  return { __typename: 'Commit', oid, statusCheckRollup: rollupNode(forge, oid) };
}

function rollupNode(forge, oid) {
  if (forge.withheld.includes('rollup')) return forbidden();
  const nodesOf = (kind, items, toNode) =>
    items
      .filter(({ commit }) => commit === oid)
      .map((one) => (forge.withheld.includes(kind) ? forbidden() : toNode(one)));
  const contexts = [
    ...nodesOf('checks', forge.checkRuns, (run) => runNode(forge, run)),
    ...nodesOf('statuses', forge.statuses, statusNode),
  ];
  if (contexts.length === 0) return null;
  return { __typename: 'StatusCheckRollup', id: `SCR_${oid}`, contexts: connection(contexts) };
}

function statusNode({ name, state, text, url }) {
  const description = text || null;
  return { __typename: 'StatusContext', context: name, state: state.toUpperCase(), description, targetUrl: url };
}

function runNode(forge, { id, name, workflow, event, conclusion, summary, startedAt }) {
  return {
    __typename: 'CheckRun',
    id: `CR_${id}`,
    ...{ name, conclusion: conclusion?.toUpperCase() ?? null, title: null, summary, text: null },
    ...{ startedAt, completedAt: conclusion && timeOf(id) },
    detailsUrl: `${forge.url}/${REPOSITORY}/actions/runs/7/job/${id}`,
    checkSuite: {
      app: { slug: workflow ? 'github-actions' : 'other-ci' },
      workflowRun: workflow && { event, workflow: { name: workflow } },
    },
  };
}
