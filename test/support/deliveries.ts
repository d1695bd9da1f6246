import { join } from 'node:path';
import { BRANCH, testBox } from './box.ts';
import { giteaApi } from './gitea-api.ts';
import { plan, task } from './plans.ts';

export const TASKS_JSON = 'docs/plans/sample.tasks.json';
export const branchOf = (section) => `${BRANCH}-pr-${section}`;

/** `sections(2, 1)` has two tasks in PR 1 and one in PR 2. An item may also be the list of a section's tasks. */
export function sections(...sizes) {
  let last = 0;
  return plan(
    ...sizes.flatMap((size, index) => [
      `## PR ${index + 1}: Step ${index + 1}`,
      ...(Array.isArray(size) ? size : Array.from({ length: size }, () => task(++last))),
      `→ Open PR: "Title ${index + 1}"`,
    ]),
  );
}

/** A box with no reviewers, whose `origin` is on a stand-in for Gitea. */
export async function withForge({ config = {}, ...options } = {}) {
  const box = testBox({ ...options, config: { reviews: [], ...config } });
  return { box, forge: await giteaApi(box) };
}

export function statuses(box, path = TASKS_JSON) {
  return JSON.parse(box.read(path)).prs.map(({ status }) => status);
}

/** The subjects of what a branch on the forge has beyond another, oldest first. */
export function subjects(forge, branch, base = 'main') {
  return forge.git('log', '--reverse', '--format=%s', `${base}..${branch}`).split('\n').filter(Boolean);
}

/** Another clone of `origin`. */
export function cloneOf(box, name) {
  const repo = join(box.root, name);
  box.git('clone', '-q', box.git('remote', 'get-url', 'origin'), repo);
  return { repo, git: (...args) => box.git('-C', repo, ...args) };
}

/** Someone else adds a commit to a branch on the remote. */
export function pushAsOther(box, branch, path, content) {
  const other = cloneOf(box, `other-${Math.random().toString(36).slice(2)}`);
  other.git('checkout', '-q', branch);
  box.write(join(other.repo, path), content);
  other.git('add', '-A');
  other.git('-c', 'user.name=Other', 'commit', '-qm', `Change ${path}`);
  other.git('push', '-q', 'origin', branch);
  return other.git('rev-parse', 'HEAD');
}

/** From now on the box is a fresh clone with an empty KLIQUE_HOME. Only the config comes along. */
export async function moveToFreshClone(box) {
  const config = box.read(box.home.path('config.json'));
  await box.klique('stop');
  await box.expectExit(0, 'engine', 'stop');
  box.tmux('kill-server');
  box.repo = cloneOf(box, 'fresh').repo;
  box.moveHome('fresh-home');
  box.write(box.home.path('config.json'), config);
}

/** A tasks.json, as a box's `files`. Each item lists what blocks its section. */
export function tasksJson(blockers, completed = []) {
  const prs = blockers.map((blockedBy, index) => {
    return { id: index + 1, status: completed.includes(index + 1) ? 'completed' : 'pending', blockedBy };
  });
  return { [TASKS_JSON]: JSON.stringify({ planPath: 'docs/plans/sample.md', prs }) };
}
