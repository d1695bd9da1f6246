import { readdirSync, readFileSync, statSync } from 'node:fs';
import { expect } from 'vitest';
import { PLAN } from '../support/box.ts';
import { statuses, TASKS_JSON } from '../support/deliveries.ts';
import { savedVersions } from '../system/git/repository.ts';
import { JUDGES } from './features.ts';

// klique's promises, judged after a round by git, the files and the scripts' own records.

const tidy = (text) => text.replaceAll('untidy', 'tidy');
const lines = (text) => text.split('\n').filter(Boolean);

/** All that is the person's own, byte for byte. */
export function stateOfCheckout({ box, team }) {
  const files = readdirSync(box.repo, { recursive: true }).filter(
    (path) => !path.startsWith('.git/') && path !== TASKS_JSON && statSync(`${box.repo}/${path}`).isFile(),
  );
  const paths = [...files, '.git/HEAD', '.git/index', '.git/config', '.git/logs/HEAD'];
  return {
    ...Object.fromEntries(paths.map((path) => [path, readFileSync(`${box.repo}/${path}`, 'base64')])),
    // A watch fetches what has been merged.
    refs: lines(box.git('for-each-ref')).filter(
      (ref) => !ref.includes('/klique/') && !(team && ref.includes('/origin/')),
    ),
  };
}

export async function expectPromisesKept(round, checkoutBefore) {
  const recorded = (...start) => round.recorded(...start);
  const commits = expectOneCommitEach(round);
  expectCheckedAndApproved(round, commits, recorded);
  expectNoWorkLost(round, commits, recorded);
  expect(stateOfCheckout(round), "the person's checkout").toEqual(checkoutBefore);
  expectNothingUnseen(round, round.records());
  if (!round.team) expectDelivered(round, recorded);
  if (Object.keys(round.branches).length > 1) expect(statuses(round.box)).toEqual(['completed', 'completed']);
  for (const feature of round.features) JUDGES[feature](round, commits);
  // Scripts that could no longer tell would find nothing in a sandbox either.
  if (!round.has('sandbox')) expect(recorded('unconfined').flat()).toEqual(expect.arrayContaining(['agent', 'hook']));

  const { plans, questions } = await round.box.status();
  const shown = plans.find(({ path }) => path === PLAN).tasks.filter(({ extra }) => !extra);
  expect([questions, shown.map(({ phase, commit, overrides }) => [phase, commit, overrides])], 'status').toEqual([
    [],
    commits.map(({ commit }) => ['done', commit, []]),
  ]);
}

function expectOneCommitEach({ box, branches, team, guarded }) {
  const isFix = (commit) => team && /^task-F\d+\.txt$/.test(box.filesOf(commit).join());
  return Object.entries(branches).flatMap(([branch, ids], index) => {
    const below = Object.keys(branches)[index - 1] ?? 'main';
    const all = team ? team.merged[branch] : lines(box.git('rev-list', '--reverse', `${below}..${branch}`));
    if (!team) expect(box.git('rev-parse', `${all[0]}^`), `the base of ${branch}`).toBe(box.git('rev-parse', below));
    const commits = all.filter((commit) => !isFix(commit));
    expect(
      commits.map((commit) => [box.git('log', '-1', '--format=%s', commit), box.filesOf(commit)]),
      `one commit a task on ${branch}, in order`,
    ).toEqual(ids.map((id) => [`feat: part ${id}`, [...(id === guarded ? ['guarded.txt'] : []), `task-${id}.txt`]]));
    return ids.map((id, at) => ({
      id,
      commit: commits[at],
      content: box.git('show', `${commits[at]}:task-${id}.txt`),
    }));
  });
}

function expectCheckedAndApproved({ box, flags, traits, reviewers, team }, commits, recorded) {
  const fileIn = (tree, id) => box.git('--git-dir', '../scratch/trees.git', 'show', `${tree}:task-${id}.txt`);
  const mayReplay = flags.some((flag) => /fast|parallel|look-ahead|deferred/.test(flag));
  for (const { id, commit, content } of commits) {
    const [, tree] = /^Klique-Tree: (\w+)/m.exec(box.git('log', '-1', '--format=%B', commit));
    // A restack puts a commit on other files, and leaves its own lines as they were.
    if (team) expect(fileIn(tree, id), `the lines of task ${id}`).toBe(content);
    else expect(box.git('rev-parse', `${commit}^{tree}`), `the tree of task ${id}`).toBe(tree);
    for (const check of [id, 'project'])
      expect(recorded('passed', check).flat(), `the trees that passed check ${check}`).toContain(tree);
    // A review stands after a clean replay and after a formatting hook. The task's own lines are then what counts.
    const byLines = mayReplay || traits.includes(`tidied-${id}`);
    for (const reviewer of reviewers) {
      const trees = recorded('approved', reviewer, id).flat();
      const approved = byLines ? trees.map((one) => tidy(fileIn(one, id))) : trees;
      expect(approved, `what the ${reviewer} approved of task ${id}`).toContain(byLines ? tidy(content) : tree);
    }
    if (traits.includes(`hook-${id}`)) expect(content, 'the hook had its say').toContain(`wants-hook-${id}`);
  }
}

function expectNoWorkLost({ box }, commits, recorded) {
  for (const { id, content } of commits) {
    const comments = recorded('commented', id).map(() => `wants-comment-${id}`);
    const wanted = [...recorded('wrote', id).flat(), ...comments].map(tidy);
    expect(lines(tidy(content)), `the work on task ${id}`).toEqual(expect.arrayContaining(wanted));
  }
  const edits = recorded('meddled').flat();
  expect(savedVersions(box, 'meddled.txt'), "reviewers' edits").toEqual(expect.arrayContaining(edits));
}

function expectNothingUnseen({ flags, branches }, records) {
  const [seen, accepted] = [new Set(), new Set()];
  const isGated = flags.includes('deferred');
  for (const [what, name] of records) {
    if (what === 'saw') seen.add(name);
    if (what === 'ran') expect([...seen], 'what the person had seen by then').toContain(name);
    if (what === 'accepted') accepted.add(name);
    if (what === 'pushed' && isGated) {
      const tasks = branches[name.replace('refs/heads/', '')];
      expect([...accepted], `the tasks accepted before ${name} was pushed`).toEqual(expect.arrayContaining(tasks));
    }
  }
}

function expectDelivered(round, recorded) {
  const { box, branches, isPushed } = round;
  const names = isPushed ? Object.keys(branches) : [];
  const tips = names.map((name) => `refs/heads/${name} ${box.git('rev-parse', name)}`);
  const remote = round.remote('for-each-ref', '--format=%(refname) %(objectname)');
  expect(lines(remote), 'the remote').toEqual([...tips, `refs/heads/main ${box.git('rev-parse', 'main')}`]);
  expect([...new Set(recorded('pushed').map((words) => words.join(' ')))], 'all that was ever pushed').toEqual(tips);
  const opened = recorded('opened').flat();
  expect([...new Set(opened)], 'the pull requests').toEqual(names);
  expect(opened.length, 'runs of pr_command').toBeLessThanOrEqual(names.length + recorded('retried').length);
}
