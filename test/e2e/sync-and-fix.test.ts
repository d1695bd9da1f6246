import { describe, expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { branchOf, pushAsOther, sections, subjects, withForge } from '../support/deliveries.ts';

async function delivered(options) {
  const made = await withForge(options);
  await made.box.expectExit(0, 'run', '--yes');
  return made;
}

const statesOf = async (box) =>
  (await box.status()).plans[0].deliveries.map(({ state, base }) => `${state} on ${base}`);

describe('klique sync', () => {
  test('restacks and retargets the rest after a squash merge, sets it up and checks it again, and then has nothing to do', async () => {
    // The check passes only where set-up has seen the README as it is now. The last command can run only once.
    const config = {
      clean_check: false,
      setup: ['cp README.md installed', 'echo "$KLIQUE_PORT" >> "$BOX/ports"', 'mkdir once'],
      verify: ['git rev-parse HEAD >> "$BOX/checked"; test "$(cat installed)" = "$(cat README.md)"'],
    };
    const { box, forge } = await delivered({ plan: sections(2, 1, 1), config });
    forge.merge(1);
    pushAsOther(box, 'main', 'README.md', 'needs more\n');
    box.git('pull', '-q', 'origin', 'main');
    box.git('commit', '-q', '--allow-empty', '-m', 'Not for pushing');
    const old = box.git('rev-parse', branchOf(2));
    const { stdout } = await box.expectExit(0, 'sync');

    expect(stdout).toMatch(/PR 1 is merged[\s\S]*PR 2 is restacked on main[\s\S]*PR 3 is restacked/);
    expect(stdout).toContain(`${branchOf(2)} is saved as it was before this restack.`);
    expect(stdout).toContain('"mkdir once" failed on its second run');
    expect(box.read('../ports')).toBe('21000\n21010\n21020\n21010\n21020\n');
    expect(forge.pulls.map(({ base }) => base)).toEqual(['main', 'main', branchOf(2)]);
    expect(subjects(forge, branchOf(3))).toEqual(['feat: part 3', 'feat: part 4']);
    expect(subjects(forge, branchOf(3), branchOf(2))).toEqual(['feat: part 4']);
    expect(forge.pull(2).body).not.toContain('It builds on');
    const tips = [2, 3].map((id) => forge.git('rev-parse', branchOf(id)));
    expect(box.read('../checked').trim().split('\n').slice(-2)).toEqual(tips);
    expect((await box.tasks()).slice(2).map(({ commit }) => commit)).toEqual(tips);
    expect(box.git('for-each-ref', '--contains', old, 'refs/klique/saved/')).not.toBe('');
    const { mode, deliveries } = (await box.status()).plans[0];
    expect([mode, box.git('-C', deliveries[1].worktree, 'status', '--porcelain')]).toEqual([
      'finished',
      '?? installed',
    ]);

    pushAsOther(box, 'main', 'later.txt', 'x');
    expect((await box.expectExit(0, 'sync')).stdout).toMatch(/PR 2 is unchanged[\s\S]*PR 3 is unchanged/);
    forge.merge(2, { style: 'merge' });
    await box.expectExit(0, 'sync');
    expect([forge.pull(3).base, forge.git('rev-parse', branchOf(3))]).toEqual(['main', tips[1]]);
    expect(await statesOf(box)).toEqual(['merged on main', 'merged on main', 'open on main']);
  });

  test("never pushes over someone else's commits, and leaves a conflict to the person", async () => {
    const { box, forge } = await delivered({ plan: sections(1, 1) });
    forge.merge(1, { deleteBranch: true });
    const theirs = pushAsOther(box, branchOf(2), 'theirs.txt', 'x');
    pushAsOther(box, 'main', 'task-2.txt', 'in the way\n');
    box.git('fetch', '-q');
    await box.expectExit(3, 'sync');
    const advice = async () => (await box.question()).text.split('\n').at(-1).trim().split(' ').slice(1);
    box.git(...(await advice()));
    await box.answer('retry');

    expect((await box.question()).text).toContain('conflicts with main in task-2.txt');
    expect([forge, box].map((place) => place.git('rev-parse', branchOf(2)))).toEqual([theirs, theirs]);
    box.git(...(await advice()), '-X', 'theirs');
    await box.answer('retry');
    await box.expectExit(0, 'run');
    expect(subjects(forge, branchOf(2))).toEqual(['feat: part 2', 'Change theirs.txt']);

    const rewritten = forge.git('commit-tree', `${branchOf(2)}^{tree}`, '-p', 'main', '-m', 'Tidied');
    forge.git('update-ref', `refs/heads/${branchOf(2)}`, rewritten);
    expect((await box.expectExit(0, 'sync')).stdout).toMatch(/changed by someone else[\s\S]*Tidied/);
  });

  test('drops no section that was merged into the one below it', async () => {
    const { box, forge } = await withForge({ plan: sections(1, 1, 1, 1) });
    for (const id of ['1', '2', '3']) await box.expectExit(0, 'run', '--yes', '--pr', id);
    forge.merge(3, { deleteBranch: true });
    await box.expectExit(0, 'run', '--pr', '4');
    const parts = () => forge.git('ls-tree', '--name-only', branchOf(4)).match(/(?<=task-)\d/g);
    expect([forge.pull(4).base, ...parts()]).toEqual([branchOf(2), '1', '2', '3', '4']);

    forge.merge(1);
    forge.merge(2);
    expect((await box.expectExit(3, 'sync')).stdout).toContain('after PR 1 had been merged, so main lacks its work');
    forge.merge(forge.add({ head: branchOf(2) }).number);
    await box.answer('retry');
    await box.expectExit(0, 'run');
    expect([forge.pull(4).base, ...parts()]).toEqual(['main', '1', '2', '3', '4']);
    expect(subjects(forge, branchOf(4))).toEqual(['feat: part 4']);
  });

  test('needs no forge to see a squash that dropped the trailers and was edited since, and moves no checkout', async () => {
    const box = testBox({ plan: sections(2, 1), config: { reviews: [] } });
    await box.expectExit(0, 'run', '--yes');
    box.git('merge', '-q', '--squash', branchOf(1));
    box.git('commit', '-qm', 'Step 1');
    box.write('task-1.txt', 'edited since\n');
    box.git('commit', '-qam', 'Edit');
    box.git('checkout', '-q', '--ignore-other-worktrees', branchOf(2));
    expect((await box.expectExit(3, 'sync')).stdout).toContain('klique leaves your checkouts alone');
    box.git('checkout', '-q', 'main');
    await box.answer('retry');
    await box.expectExit(0, 'run');
    expect(box.commits(branchOf(2))).toEqual(['feat: part 3']);
    expect(await statesOf(box)).toEqual(['merged on main', 'kept on main']);
  });

  test('is not needed for a section whose parent is merged while it is being built', async () => {
    const agent = { 'implementer 2': 'mark building; await merged; work; complete' };
    const { box, forge } = await withForge({ plan: sections(1, 1), agent });
    const running = box.expectExit(0, 'run', '--yes');
    await box.marked('building');
    forge.merge(1, { deleteBranch: true });
    box.mark('merged');
    await running;
    expect([forge.pull(2).base, ...subjects(forge, branchOf(2))]).toEqual(['main', 'feat: part 2']);
  });
});

describe('klique fix', () => {
  test('shows failed CI and open comments before an agent sees them, even after --yes', async () => {
    const { box, forge } = await delivered({ plan: sections(1, 1), config: { reviews: ['spec'] } });
    for (const author of ['stranger', 'coverage[bot]']) forge.comment(1, { author, body: 'In passing' });
    expect((await box.expectExit(0, 'fix')).stdout).toContain('Nothing to fix');
    forge.status(1, { name: 'lint', text: 'tabs \x1b[2J found' });
    const comments = [
      { path: 'task-1.txt', line: 1, body: 'Say more' },
      { path: 'task-1.txt', line: 2, body: 'Settled', resolved: true },
    ];
    forge.review(1, { comments });
    forge.review(1, { author: forge.login, body: 'My own words' });
    const theirs = pushAsOther(box, branchOf(2), 'unrelated.txt', 'x');

    const { stdout } = await box.expectExit(3, 'fix');
    expect(stdout).toMatch(/tabs[\s\S]*found[\s\S]*Say more[\s\S]*My own words/);
    expect(stdout).not.toMatch(/Settled|\[2J(?<!\\x1b\[2J)/);
    await box.answer('no');
    expect((await box.status()).plans[0].mode).toBe('finished');
    expect(box.calls()).toHaveLength(4);

    await box.expectExit(3, 'fix', '#1');
    await box.answer('modify', '--text', 'Only the comment');
    await box.until('the fix', async () => (await box.plan()).mode === 'finished');
    expect(box.calls().slice(4)).toEqual(['implementer F1', 'spec-reviewer F1']);
    expect(box.brief('spec-reviewer F1 1')).toMatch(/Say more[\s\S]*Only the comment/);
    expect(subjects(forge, branchOf(1))).toEqual(['feat: part 1', 'fix: address feedback']);
    expect(forge.pull(1).body).toContain('Task F1: Address feedback on PR 1');
    expect([forge.pulls.length, forge.git('rev-parse', branchOf(2))]).toEqual([2, theirs]);
  });

  test("builds on a reviewer's own commit, starts nothing else, and leaves the run's question as it was", async () => {
    const { box, forge } = await withForge({ plan: sections(1, 1) });
    const asked = await box.question('--yes', '--after-pr', 'ask');
    expect((await box.expectExit(2, 'fix', '2', '--text', 'x')).stderr).toContain('PR 2 has no commit to fix yet');
    pushAsOther(box, branchOf(1), 'suggested.txt', 'x');
    await box.expectExit(0, 'fix', '--text', 'Rename it');

    expect(subjects(forge, branchOf(1))).toEqual(['feat: part 1', 'Change suggested.txt', 'Address feedback']);
    expect(box.calls()).toEqual(['implementer 1', 'implementer F1']);
    expect((await box.status()).questions).toEqual([asked]);
    await box.answer('close');
    forge.merge(1);
    for (const note of [[], ['--text', 'Too late']])
      expect((await box.expectExit(1, 'fix', '1', ...note)).stderr).toContain('is merged');
  });
});
