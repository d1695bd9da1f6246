import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { StateFile } from '../../src/store/state-file.ts';
import { PLAN, testBox } from '../support/box.ts';
import { branchOf, cloneOf, pushAsOther, sections, subjects, withForge } from '../support/deliveries.ts';
import { githubApi } from '../support/github-api.ts';
import { task } from '../support/plans.ts';

async function delivered(options) {
  const made = await withForge(options);
  await made.box.expectExit(0, 'run', '--yes');
  return made;
}

/** Does to a branch on the forge what one of the forge's buttons would. Returns its new commit. */
function onForge(box, branch, ...command) {
  const other = cloneOf(box, `button-${Math.random().toString(36).slice(2)}`);
  other.git('checkout', '-q', branch);
  other.git('-c', 'user.name=Forge', ...command);
  other.git('push', '-qf', 'origin', branch);
  return other.git('rev-parse', 'HEAD');
}

/** As `gh pr merge --delete-branch`: the forge closes the pull requests whose base has gone. */
function mergeAndDelete(forge, number, style = 'squash') {
  forge.merge(number, { style });
  forge.deleteBranch(forge.pull(number).head);
}

/** Has the stored run watch its pull requests, and these deliveries follow their bases. */
async function watch(box, ...following) {
  await box.expectExit(0, 'engine', 'stop');
  const [stored, plan] = [new StateFile(box.home), join(box.repo, PLAN)];
  const run = { ...stored.run(plan), watch: { is_agreed: true, trouble: null } };
  for (const delivery of run.deliveries) delivery.follows_base = following.includes(delivery.id);
  stored.save({ ...stored.state, plans: { [plan]: run } }, plan);
}

const pullsOf = (forge) => forge.pulls.map(({ state, head, base }) => `${state} ${head} ${base}`);
const stored = (box, id) => box.runs()[0].deliveries[id - 1];
const commitsOf = (box) => box.runs()[0].tasks.map(({ commit }) => commit);

describe('a closed pull request', () => {
  test.each(['squash', 'merge'])(
    'is replaced once if its base was deleted after a %s, though the engine dies as it opens',
    async (style) => {
      const { box, forge } = await delivered({ plan: sections(1, 1) });
      mergeAndDelete(forge, 1, style);
      forge.intercept = async (request, proceed) => {
        const answer = proceed();
        if (request.method === 'POST') await box.killEngine();
        return answer;
      };
      await box.expectExit(0, 'sync');
      await box.expectExit(0, 'sync');

      expect(pullsOf(forge).slice(1)).toEqual([`closed ${branchOf(2)} ${branchOf(1)}`, `open ${branchOf(2)} main`]);
      expect(subjects(forge, branchOf(2))).toEqual(['feat: part 2']);
      expect(stored(box, 2)).toMatchObject({ pr: { number: 3 }, is_closed: false });
      expect(await box.log()).toMatch(/in place of the closed one \(\S+pulls\/2\).*pulls\/3/);
    },
  );

  test('is replaced through pr_command too', async () => {
    const { box, forge } = await withForge({ plan: sections(1, 1), config: { pr_command: 'open-pr' } });
    const script = `const { KLIQUE_PR_HEAD: head, KLIQUE_PR_BASE: base } = process.env;
      const headers = { authorization: 'token ${forge.token}' };
      fetch('${forge.url}/api/v1/repos/team/app/pulls', { method: 'POST', headers, body: JSON.stringify({ title: 'T', body: '', head, base }) })
        .then((response) => response.json()).then((pull) => console.log(pull.html_url));`;
    box.write('../open-pr.cjs', script);
    box.program('open-pr', 'node "$BOX/open-pr.cjs"');
    await box.expectExit(0, 'run', '--yes');
    mergeAndDelete(forge, 1);
    await box.expectExit(0, 'sync');
    expect([stored(box, 2).pr.number, pullsOf(forge)[2]]).toEqual([3, `open ${branchOf(2)} main`]);
  });

  test('stays closed if a person closed it, until it is reopened or another takes its place', async () => {
    const { box, forge } = await delivered({ plan: sections(1, 1, 1) });
    forge.close(2);
    expect((await box.expectExit(0, 'sync')).stdout).toContain('PR 3 builds on PR 2, which was closed');
    expect(stored(box, 2).is_closed).toBe(true);
    Object.assign(forge.pull(2), { state: 'open', lastCommit: undefined });
    await box.expectExit(0, 'sync');
    expect(stored(box, 2).is_closed).toBe(false);

    forge.close(2);
    await box.expectExit(0, 'sync');
    mergeAndDelete(forge, 1);
    await box.expectExit(0, 'sync');
    expect([forge.pulls.length, stored(box, 2).is_closed]).toEqual([3, true]);

    forge.add({ head: branchOf(2) });
    await box.expectExit(0, 'sync');
    expect(stored(box, 2)).toMatchObject({ pr: { number: 4 }, is_closed: false });
    expect([forge.pulls.length, ...subjects(forge, branchOf(3))]).toEqual([4, 'feat: part 2', 'feat: part 3']);
  });
});

describe('a change of base', () => {
  test('comes before the push, and one with no push says that CI may not start', async () => {
    const { box, forge } = await delivered({ plan: sections(1, 1, 1) });
    const old = forge.git('rev-parse', branchOf(2));
    const headsAtEdit = [];
    forge.intercept = (request, proceed) => {
      if (request.body?.base) headsAtEdit.push(forge.git('rev-parse', branchOf(2)));
      return proceed();
    };
    forge.merge(1);
    expect((await box.expectExit(0, 'sync')).stdout).not.toContain('CI may not start');
    expect([headsAtEdit, subjects(forge, branchOf(2))]).toEqual([[old], ['feat: part 2']]);
    forge.merge(2, { style: 'merge' });
    expect((await box.expectExit(0, 'sync')).stdout).toMatch(/PR 3 now has the base main.*CI may not start/);
  });

  test('that the forge refuses is a warning, and is made by a later sync', async () => {
    const box = testBox({ plan: sections(1, 1), config: { reviews: [] } });
    const forge = await githubApi(box);
    await box.expectExit(0, 'run', '--yes');
    forge.stacked = [1, 2];
    forge.merge(1);
    expect((await box.expectExit(0, 'sync')).stdout).toContain('unstack it there');
    expect([forge.pull(2).base, ...subjects(forge, branchOf(2))]).toEqual([branchOf(1), 'feat: part 2']);
    forge.stacked = [];
    await box.expectExit(0, 'sync');
    expect(forge.pull(2).base).toBe('main');
  });
});

describe('a branch that the forge has rewritten', () => {
  /** The forge merges the lowest of its own stack, and rebases the two above. */
  function mergeStack(box, forge) {
    const [one, two] = [1, 2].map((id) => forge.git('rev-parse', branchOf(id)));
    forge.merge(1, { deleteBranch: true });
    return [
      onForge(box, branchOf(2), 'rebase', '-q', '--onto', 'origin/main', one),
      onForge(box, branchOf(3), 'rebase', '-q', '--onto', `origin/${branchOf(2)}`, two),
    ];
  }

  test('is taken in by sync, checked, and not pushed again', async () => {
    const config = { verify: ['git rev-parse HEAD >> "$BOX/checked"'] };
    const { box, forge } = await delivered({ plan: sections(1, 1, 1), config });
    const tips = mergeStack(box, forge);
    await box.expectExit(0, 'sync');

    expect([2, 3].map((id) => forge.git('rev-parse', branchOf(id)))).toEqual(tips);
    expect(commitsOf(box).slice(1)).toEqual(tips);
    expect([2, 3].map((id) => stored(box, id).base.commit)).toEqual([forge.git('rev-parse', 'main'), tips[0]]);
    expect(box.read('../checked').trim().split('\n').slice(-2)).toEqual(tips);
  });

  test('is taken in by a fix, which leaves the rebased branch below it alone', async () => {
    const { box, forge } = await delivered({ plan: sections(1, 1, 1) });
    const tips = mergeStack(box, forge);
    await box.expectExit(0, 'fix', '3', '--text', 'More');
    expect(forge.git('rev-parse', `${branchOf(3)}^`)).toBe(tips[1]);
    expect([stored(box, 3).base.commit, commitsOf(box)[2]]).toEqual(tips);
    await box.expectExit(0, 'sync');
    expect(subjects(forge, branchOf(3))).toEqual(['feat: part 2', 'feat: part 3', 'fix: address feedback']);
    expect(forge.git('rev-parse', `${branchOf(3)}^`)).toBe(tips[1]);
  });

  test.each([
    ['rebase', '-q'],
    ['merge', '--no-edit'],
  ])('by a %s during a fix gets that on top, and is checked before the push', async (...update) => {
    const agent = { 'implementer F1': 'mark fixing; await updated; work; complete' };
    const config = { verify: ['git rev-parse HEAD >> "$BOX/checked"'] };
    const { box, forge } = await delivered({ plan: sections(1), agent, config });
    const fixing = box.expectExit(0, 'fix', '--text', 'More');
    await box.marked('fixing');
    const main = pushAsOther(box, 'main', 'later.txt', 'x');
    const updated = onForge(box, branchOf(1), ...update, 'origin/main');
    box.mark('updated');
    await fixing;

    expect([forge.git('rev-parse', `${branchOf(1)}^`), stored(box, 1).base.commit]).toEqual([updated, main]);
    expect(box.read('../checked').trim().split('\n').at(-1)).toBe(forge.git('rev-parse', branchOf(1)));
  });

  test('loses at a restack a merge that resolved nothing, and keeps one that holds work', async () => {
    const { box, forge } = await delivered({ plan: sections(1, 1, 1) });
    pushAsOther(box, branchOf(1), 'suggested.txt', 'x');
    onForge(box, branchOf(2), 'merge', '--no-edit', `origin/${branchOf(1)}`);
    forge.merge(1);
    await box.expectExit(0, 'sync');
    expect(subjects(forge, branchOf(3))).toEqual(['feat: part 2', 'feat: part 3']);

    pushAsOther(box, branchOf(2), 'other.txt', 'x');
    const resolved = onForge(box, branchOf(3), 'merge', '--no-edit', '-s', 'ours', `origin/${branchOf(2)}`);
    await box.expectExit(0, 'sync');
    forge.merge(2);
    expect((await box.expectExit(3, 'sync')).stdout).toContain('whose resolutions a restack on main would lose');
    expect(forge.git('rev-parse', branchOf(3))).toBe(resolved);
  });

  test('is not taken in when a commit was changed on the way', async () => {
    const { box, forge } = await delivered({ plan: sections(1) });
    const ours = box.git('rev-parse', branchOf(1));
    pushAsOther(box, 'main', 'task-1.txt', 'in the way\n');
    const theirs = onForge(box, branchOf(1), 'rebase', '-q', '-X', 'theirs', 'origin/main');
    expect((await box.expectExit(0, 'sync')).stdout).toContain('changed by someone else');
    await box.expectExit(3, 'fix', '--text', 'More');
    expect([box.git('rev-parse', `${branchOf(1)}^`), forge.git('rev-parse', branchOf(1))]).toEqual([ours, theirs]);
  });
});

describe('a conflict while the run watches', () => {
  const settle = 'echo settled > "task-$KLIQUE_TASK.txt"; complete';

  test.each([{}, { parallel: 2 }])(
    "is its task's fix round, a fix's too, and the plan's other tasks do not start (%j)",
    async (pace) => {
      const agent = { 'implementer 2 2': settle, 'implementer F1 2': settle };
      const { box, forge } = await withForge({
        plan: sections(2, 1, 1),
        agent,
        config: { reviews: ['spec'], ...pace },
      });
      for (const id of ['1', '2']) await box.expectExit(0, 'run', '--yes', '--pr', id);
      await box.expectExit(0, 'fix', '1', '--text', 'More');
      for (const id of ['2', 'F1']) pushAsOther(box, 'main', `task-${id}.txt`, 'in the way\n');
      box.hook('pre-push', 'cut -d" " -f2 >> "$BOX/pushes"');
      await watch(box, '1');
      const before = box.calls().length;
      await box.expectExit(0, 'sync');

      expect(box.calls().slice(before)).toEqual(
        ['2', 'F1'].flatMap((id) => [`implementer ${id}`, `spec-reviewer ${id}`]),
      );
      expect(subjects(forge, branchOf(2))).toEqual([
        'feat: part 1',
        'feat: part 2',
        expect.stringMatching(/address feedback/i),
        'feat: part 3',
      ]);
      expect(forge.git('rev-parse', `${branchOf(1)}~3`)).toBe(forge.git('rev-parse', 'main'));
      expect(forge.git('show', `${branchOf(2)}:task-2.txt`, `${branchOf(2)}:task-F1.txt`)).toBe('settled\nsettled');
      expect(box.read('../pushes').trim().split('\n')).toEqual(
        [1, 2].map((id) => forge.git('rev-parse', branchOf(id))),
      );
      expect(stored(box, 1)).toMatchObject({ watch_rounds: 1, follows_base: false, replaying: null });
    },
  );

  test('after a merge below survives a stop and crashes, and nothing is pushed meanwhile', async () => {
    const agent = { 'implementer 3 2': 'mark settling; hang', 'implementer 3 3': settle };
    const { box, forge } = await delivered({ plan: sections(1, 2), agent });
    const old = forge.git('rev-parse', branchOf(2));
    mergeAndDelete(forge, 1);
    pushAsOther(box, 'main', 'task-3.txt', 'in the way\n');
    await watch(box);
    // The engine dies just after the branch has lost its commits, and again just after it has moved.
    const waitAt = (commit, name) =>
      `case "$line" in *" ${commit} refs/heads/${branchOf(2)}") mark ${name}; await killed-${name};; esac`;
    const stops = [waitAt(commitsOf(box)[0], 'bare'), waitAt(forge.git('rev-parse', 'main'), 'moved')];
    box.hook(
      'reference-transaction',
      `[ "$1" = committed ] || exit 0\nwhile read -r line; do ${stops.join('; ')}; done`,
    );
    const syncing = box.klique('sync');
    for (const name of ['bare', 'moved']) {
      await box.marked(name);
      await box.killEngine();
      box.mark(`killed-${name}`);
    }
    await box.marked('settling');
    await box.expectExit(0, 'stop');
    await syncing;
    expect([forge.git('rev-parse', branchOf(2)), forge.pulls.length]).toEqual([old, 2]);

    await box.expectExit(0, 'run', '--yes');
    expect(subjects(forge, branchOf(2))).toEqual(['feat: part 2', 'feat: part 3']);
    expect([forge.git('show', `${branchOf(2)}:task-3.txt`), pullsOf(forge)[2]]).toEqual([
      'settled',
      `open ${branchOf(2)} main`,
    ]);
    expect(stored(box, 2).watch_rounds).toBe(1);
  });

  test("is a question if the branch has a commit that is no task's, or the rounds are used up", async () => {
    const agent = { 'implementer 1 2': settle };
    const { box, forge } = await delivered({ plan: sections(1, 1), agent, config: { max_fix_rounds: 1 } });
    pushAsOther(box, 'main', 'task-1.txt', 'in the way\n');
    onForge(box, branchOf(2), 'commit', '-q', '--allow-empty', '-m', 'Mine');
    await box.expectExit(0, 'sync');
    pushAsOther(box, 'main', 'task-2.txt', 'in the way\n');
    await watch(box, '1');
    expect((await box.expectExit(3, 'sync')).stdout).toContain(
      `${branchOf(2)} conflicts with ${branchOf(1)} in task-2`,
    );
    await box.answer('stop');
    expect(subjects(forge, branchOf(2), `${branchOf(2)}~2`)).toEqual(['feat: part 2', 'Mine']);

    pushAsOther(box, 'main', 'task-1.txt', 'in the way again\n');
    await watch(box, '1');
    expect((await box.expectExit(3, 'sync')).stdout).toContain(`${branchOf(1)} conflicts with main in task-1.txt`);
    expect(box.calls()).toEqual(['implementer 1', 'implementer 2', 'implementer 1']);
  });

  test('that git settles by itself needs no agent and no round', async () => {
    const { box, forge } = await delivered({ plan: sections(1) });
    const main = pushAsOther(box, 'main', 'later.txt', 'x');
    await watch(box, '1');
    await box.expectExit(0, 'sync');
    expect([forge.git('rev-parse', `${branchOf(1)}^`), box.calls().length]).toEqual([main, 1]);
    expect(stored(box, 1)).toMatchObject({ watch_rounds: 0, follows_base: false });
  });
});

describe('the base', () => {
  test('is named at the start and by sync when it is behind, or has edits to files of the plan', async () => {
    const plan = sections([task(1, { files: ['task-1.txt', 'README.md'], body: '' })]);
    const { box } = await withForge({ plan: plan.replace('Create: `README', 'Modify: `README') });
    for (const name of ['a', 'b']) pushAsOther(box, 'main', name, 'x');
    box.git('fetch', '-q');
    for (const path of ['README.md', 'unlisted.txt']) box.write(path, 'edited\n');
    const said = /main is 2 commits behind origin\/main[\s\S]*uncommitted edits to README.md, which/;
    expect((await box.question()).text).toMatch(said);
    await box.expectExit(0, 'run', '--yes');
    expect((await box.expectExit(0, 'sync', '--plan', PLAN)).stdout).toMatch(said);

    box.git('checkout', '-q', 'README.md');
    box.git('merge', '-q', 'origin/main');
    expect((await box.expectExit(0, 'sync')).stdout).not.toMatch(/behind|uncommitted/);
    await box.expectExit(2, 'sync', '--plan', 'nowhere.md');
  });

  test('that was rewritten holds up a push, until sync has taken the dropped commit out of every branch', async () => {
    const { box, forge } = await withForge({ plan: sections(1, 1) });
    pushAsOther(box, 'main', 'regretted.txt', 'x');
    box.git('pull', '-q', 'origin', 'main');
    await box.expectExit(0, 'run', '--yes', '--pr', '1');
    forge.git('update-ref', 'refs/heads/main', 'main^');
    const dropped = box.git('rev-parse', '--short=7', 'main');
    const said = new RegExp(`origin/main has been rewritten, and no longer has 1 commit that .* holds: ${dropped}`);
    expect((await box.question('--yes')).text).toMatch(said);
    expect(forge.git('branch', '--list', branchOf(2))).toBe('');

    expect((await box.expectExit(0, 'sync')).stdout).toMatch(said);
    await box.expectExit(0, 'run');
    expect(subjects(forge, branchOf(2))).toEqual(['feat: part 1', 'feat: part 2']);
    expect(forge.git('branch', '--contains', dropped)).toBe('');
  });

  test('that was rewritten is named at the start in a new clone', async () => {
    const { box, forge } = await withForge({ plan: sections(1) });
    pushAsOther(box, 'main', 'regretted.txt', 'x');
    box.repo = cloneOf(box, 'new').repo;
    forge.git('update-ref', 'refs/heads/main', 'main^');
    box.git('fetch', '-q');
    expect((await box.question()).text).toContain('origin/main has been rewritten, and no longer has 1 commit');
  });
});

describe('what is done on the forge meanwhile', () => {
  const follow = (box, message) => {
    for (const command of message.split('To put them back')[0].match(/^ +git .*/gm))
      execFileSync('/bin/sh', ['-c', command], { env: box.env, stdio: 'pipe' });
  };

  test('a commit that was forced off the branch is not pushed again', async () => {
    const { box, forge } = await delivered({ plan: sections(1) });
    const before = forge.git('rev-parse', branchOf(1));
    pushAsOther(box, branchOf(1), 'private.txt', 'a mistake\n');
    await box.expectExit(0, 'sync');
    forge.git('update-ref', `refs/heads/${branchOf(1)}`, before);
    expect((await box.expectExit(0, 'sync')).stdout).toContain('Someone has taken commits off');
    await box.expectExit(3, 'fix', '--text', 'Say more.');
    expect(forge.git('rev-parse', branchOf(1))).toBe(before);

    follow(box, (await box.status()).questions[0].text);
    await box.answer('retry');
    await box.until('the push', () => subjects(forge, branchOf(1)).length > 1);
    expect(subjects(forge, branchOf(1))).toEqual(['feat: part 1', 'Address feedback']);
  });

  test('a comment on a pull request that is then replaced is acted on, and answered where it was made', async () => {
    const { box, forge } = await delivered({ plan: sections(1, 1), config: { watch_seconds: 0.05 } });
    forge.comment(2, { author: 'writer', body: 'Say more here.' });
    mergeAndDelete(forge, 1);
    await box.expectExit(0, 'watch', '--yes', '--detach');
    await box.until('the reply', () => forge.commentsOn(2).length === 2);
    expect([forge.pulls.length, subjects(forge, branchOf(2)).length]).toEqual([3, 2]);
  });
});
