import { readdirSync, readFileSync, statSync } from 'node:fs';
import { expect } from 'vitest';
import { statuses, TASKS_JSON } from '../support/deliveries.ts';
import { savedVersions } from '../system/git/repository.ts';

// klique's promises, judged after a round by git, the files and the scripts' own records.

const tidy = (text) => text.replaceAll('untidy', 'tidy');
const lines = (text) => text.split('\n').filter(Boolean);

/** All that is the person's own, byte for byte. */
export function stateOfCheckout(box) {
  const files = readdirSync(box.repo, { recursive: true }).filter(
    (path) => !path.startsWith('.git/') && path !== TASKS_JSON && statSync(`${box.repo}/${path}`).isFile(),
  );
  const paths = [...files, '.git/HEAD', '.git/index', '.git/config', '.git/logs/HEAD'];
  return {
    ...Object.fromEntries(paths.map((path) => [path, readFileSync(`${box.repo}/${path}`, 'base64')])),
    refs: lines(box.git('for-each-ref')).filter((ref) => !ref.includes('/klique/')),
  };
}

export async function expectPromisesKept(round, checkoutBefore) {
  const records = round.records();
  const recorded = (...start) =>
    records.filter((words) => start.every((word, at) => words[at] === word)).map((words) => words.slice(start.length));
  const commits = expectOneCommitEach(round);
  expectCheckedAndApproved(round, commits, recorded);
  expectNoWorkLost(round, commits, recorded);
  expect(stateOfCheckout(round.box), "the person's checkout").toEqual(checkoutBefore);
  expectNothingUnseen(round, records);
  expectDelivered(round, recorded);
  if (round.isFast) expectGuessesMended(round, recorded);

  const { plans, questions } = await round.box.status();
  const shown = plans[0].tasks.filter(({ extra }) => !extra);
  expect([questions, shown.map(({ phase, commit, overrides }) => [phase, commit, overrides])], 'status').toEqual([
    [],
    commits.map(({ commit }) => ['done', commit, []]),
  ]);
}

function expectOneCommitEach({ box, ids, branches }) {
  const last = Object.keys(branches).at(-1);
  expect(box.commits(last), 'one commit a task, in order').toEqual(ids.map((id) => `feat: part ${id}`));
  const log = lines(box.git('log', '--reverse', '--format=%H %T %P', `main..${last}`));
  let parent = box.git('rev-parse', 'main');
  return log.map((line, index) => {
    const [commit, tree, ...parents] = line.split(' ');
    const id = ids[index];
    expect([parents, box.filesOf(commit)], `the commit of task ${id}`).toEqual([[parent], [`task-${id}.txt`]]);
    for (const [branch, own] of Object.entries(branches))
      if (own.at(-1) === id) expect(box.git('rev-parse', branch), branch).toBe(commit);
    parent = commit;
    return { id, commit, tree, content: box.git('show', `${commit}:task-${id}.txt`) };
  });
}

function expectCheckedAndApproved({ box, flags, traits, reviewers }, commits, recorded) {
  const mayReplay = flags.some((flag) => /fast|parallel|look-ahead|deferred/.test(flag));
  for (const { id, commit, tree, content } of commits) {
    expect(box.git('log', '-1', '--format=%B', commit)).toContain(`Klique-Tree: ${tree}`);
    for (const check of [id, 'project'])
      expect(recorded('passed', check).flat(), `the trees that passed check ${check}`).toContain(tree);
    // A review stands after a clean replay and after a formatting hook. The task's own lines are then what counts.
    const byLines = mayReplay || traits.includes(`tidied-${id}`);
    for (const reviewer of reviewers) {
      const trees = recorded('approved', reviewer, id).flat();
      const approved = byLines ? trees.map((one) => tidy(box.git('show', `${one}:task-${id}.txt`))) : trees;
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

/** The person's script fails the round on any question that a wrong guess would raise. */
function expectGuessesMended(round, recorded) {
  const history = round.history();
  const waits = history.filter(({ kind }) => kind === 'held_back').map(({ task, why }) => `${task} ${why}`);
  expect(waits, 'the tasks that waited').toEqual(expect.arrayContaining(['2 report', '3 checks']));
  expect(recorded('blamed'), 'fix rounds for want of earlier work').toEqual([]);
  const paired = history.filter(({ kind, second }) => kind === 'reviewing' && second).map(({ task }) => task);
  expect(paired, 'the tasks that had both reviews at once').toEqual(expect.arrayContaining(round.ids));
  const flags = readdirSync(round.box.root, { recursive: true }).filter((path) => path.endsWith('/second-reviewer'));
  expect(flags, 'the flags of second reviewers that were never ended').toEqual([]);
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

function expectDelivered({ box, branches, isPushed }, recorded) {
  const names = isPushed ? Object.keys(branches) : [];
  const tips = names.map((name) => `refs/heads/${name} ${box.git('rev-parse', name)}`);
  const remote = box.git('--git-dir', '../remote.git', 'for-each-ref', '--format=%(refname) %(objectname)');
  expect(lines(remote), 'the remote').toEqual([...tips, `refs/heads/main ${box.git('rev-parse', 'main')}`]);
  expect([...new Set(recorded('pushed').map((words) => words.join(' ')))], 'all that was ever pushed').toEqual(tips);
  const opened = recorded('opened').flat();
  expect([...new Set(opened)], 'the pull requests').toEqual(names);
  expect(opened.length, 'runs of pr_command').toBeLessThanOrEqual(names.length + recorded('retried').length);
  if (names.length > 1) expect(statuses(box)).toEqual(names.map(() => 'completed'));
}
