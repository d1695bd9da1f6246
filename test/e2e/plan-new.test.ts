import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { briefOf, draftIn, FLAT, GOOD, leftBehind, NEW, plannerBox } from '../support/planner.ts';
import { plan, task } from '../support/plans.ts';
import { isAlive } from '../support/until.ts';

test('findings go back until the plan is clean, and only the plan, its notes and its tasks.json reach the checkout', async () => {
  const box = plannerBox(
    `echo "$SECRET" > notes.txt
    if [ $N = 1 ]; then put flat; else put good; echo "See $PWD/README.md" >> ${NEW}; fi
    if [ $N = 1 ]; then report complete --summary 'Two steps' --note 'Parts are files'; else say '{"status":"complete"}'; fi`,
    { config: { verify: ['make lint'] }, env: { SECRET: 'from the shell' } },
  );
  const { stdout } = await box.expectExit(0, 'plan', 'new', 'Parts', '--name', 'parts');

  expect(briefOf(box, 1)).toMatch(/> Parts\n[\s\S]*- `make lint`/);
  expect(briefOf(box, 2)).toContain('The plan has no PR sections.');
  expect(stdout).toMatch(
    /fix round 1 of 3[\s\S]*Two steps[\s\S]*PR 2: Second \(1 task\)\n.*klique run docs\/plans\/parts/,
  );
  expect(box.read(NEW)).toBe(`${GOOD}See README.md\n`);
  expect(JSON.parse(box.read('docs/plans/parts/tasks.json'))).toMatchObject({
    planPath: NEW,
    prs: [
      { id: 1, subject: 'PR 1: First', status: 'pending' },
      { id: 2, blockedBy: [1] },
    ],
  });
  expect(box.git('status', '--porcelain', '-uall')).toBe(
    `?? ${NEW}\n?? docs/plans/parts/plan.notes.txt\n?? docs/plans/parts/tasks.json`,
  );
  expect(box.read('docs/plans/parts/plan.notes.txt')).toBe(
    'Planned: Parts\n\nTwo steps\n\nAssumed:\n- Parts are files\n',
  );
  expect(box.read(join(/1 other file, kept in (.+)/.exec(stdout)[1], 'notes.txt'))).toBe('from the shell\n');
  expect(leftBehind(box)).toEqual([]);
});

test('an uncommitted flat plan is restructured beside itself, and a lost task goes back', async () => {
  const box = plannerBox(
    `cat ${NEW} docs/design.md > "$BOX/seen"; if [ $N = 1 ]; then put short; else put good; fi; complete`,
  );
  const old = plan('**Design:** [the design](../../design.md)', task(1), task(2));
  box.write(NEW, old);
  box.write('docs/design.md', 'Why.');
  box.write('docs/plans/parts/tasks.json', '{"tasks":[]}');
  const { stdout } = await box.expectExit(0, 'plan', 'new', '--from', NEW, '--json');

  expect(JSON.parse(stdout)).toMatchObject({ status: 'written', plan: 'docs/plans/parts-prs/plan.md', findings: [] });
  expect(briefOf(box, 2)).toContain('Task 2 of the old plan, "Part 2", is missing.');
  expect([box.read('../seen'), box.read(NEW), box.read('docs/plans/parts-prs/plan.md')]).toEqual([
    `${old}Why.`,
    old,
    GOOD,
  ]);
  expect(box.read('docs/plans/parts/tasks.json')).toBe('{"tasks":[]}');
  expect(readdirSync(box.home.path('drafts'))).toEqual([]);
});

test('the phases of a --from file may be split into tasks of other titles', async () => {
  const box = plannerBox('put good; complete');
  box.write('notes.md', '# Plan: Parts\n\n## Phase 1: Pick\n\n## Phase 2: Pack\n');
  await box.expectExit(0, 'plan', 'new', '--from', 'notes.md', '--name', 'parts');
  expect([box.calls().length, box.read(NEW)]).toEqual([1, GOOD]);
});

test("a request wins over the old plan's tasks, and a script that does not exist goes back once", async () => {
  const box = plannerBox('put merged; complete', { files: { 'old.md': FLAT } });
  box.write('../merged.md', plan('## PR 1: First', task(1, { check: 'npm run test:nosuch' }), '→ Open PR: "One"'));
  const { stdout } = await box.expectExit(0, 'plan', 'new', '--from', 'old.md', 'merge tasks 1 and 2');

  expect(briefOf(box, 2)).toContain('runs the npm script "test:nosuch", which does not exist');
  expect(briefOf(box, 2)).not.toMatch(/Keep every task|is missing/);
  expect(stdout).toContain('warning: Task 2 of the old plan, "Part 2", is missing.');
  expect(box.calls()).toHaveLength(2);
  expect((await box.expectExit(0, 'plan', 'check', 'docs/plans/old')).stdout).toMatch(
    /test:nosuch[\s\S]*0 errors, 1 warning/,
  );
});

test('a plan under another name or in the checkout is taken, and one that appears meanwhile is not replaced', async () => {
  const box = plannerBox(`case $N in
    1) mkdir docs/plans/own; cp "$BOX/good.md" docs/plans/own/plan.md ;;
    2) mkdir "$BOX/repo/docs/plans/direct"; cp "$BOX/good.md" "$BOX/repo/docs/plans/direct/plan.md" ;;
    3) put good; mkdir "$BOX/repo/docs/plans/parts"; echo mine > "$BOX/repo/${NEW}" ;;
    esac; complete`);
  for (const idea of ['other', 'direct', 'parts']) await box.expectExit(0, 'plan', 'new', idea);

  for (const name of ['own', 'direct', 'parts-2']) {
    expect(box.read(`docs/plans/${name}/plan.md`)).toBe(GOOD);
    expect(box.read(`docs/plans/${name}/tasks.json`)).toContain('PR 2: Second');
  }
  expect(box.read(NEW)).toBe('mine\n');
});

test.each([
  ['never gets it clean', 'complete', 2, 'still has 1 error after 1 fix round'],
  ['fails', "report failed --issue 'No such parts'", 1, 'failed.\n- No such parts'],
  ['dies', 'echo out of credit; exit 7', 1, 'exited with status 7 and no valid report.\nout of credit'],
  ['never reports', ':', 3, 'ended with no report, also after two reminders'],
  ['hangs', 'hang', 1, 'has shown no activity for 2 s'],
])('when the planner %s, its draft and the findings are kept', async (_, lines, runs, why) => {
  const config = { max_fix_rounds: 1, ...(lines === 'hang' && { idle_timeout_seconds: 2 }) };
  const box = plannerBox(`put flat; ${lines}`, { config });
  const { stdout } = await box.expectExit(1, 'plan', 'new', 'parts');

  expect(stdout).toContain(why);
  expect(stdout).toContain(`${draftIn(stdout)}:5: error: The plan has no PR sections.`);
  expect(box.read(draftIn(stdout))).toBe(FLAT);
  expect(box.calls()).toHaveLength(runs);
  expect(box.git('status', '--porcelain')).toBe('');
  expect(leftBehind(box)).toEqual([]);
});

test('Ctrl-C and a killed client both end the planner and keep its draft', async () => {
  const box = plannerBox(`put flat; setsid sh -c '. "$BOX/library.sh"; mark daemon-'$N'; hang' & hang`);
  const first = box.klique('plan', 'new', 'parts');
  const daemon = await box.marked('daemon-1');
  first.child.kill('SIGINT');
  const { code, stdout } = await first;
  expect([code, box.read(draftIn(stdout)), isAlive(daemon), leftBehind(box)]).toEqual([130, FLAT, false, []]);

  const second = box.klique('plan', 'new', 'parts');
  const orphan = await box.marked('daemon-2');
  second.child.kill('SIGKILL');
  await box.until('the clearing up', () => !isAlive(orphan) && leftBehind(box).length === 0);
});

test('after a reboot the next plan new clears up, can use the same name, and tells of the draft', async () => {
  const box = plannerBox('if [ $N = 1 ]; then put flat; mark working; hang; fi; await cleared; put good; complete');
  const client = box.klique('plan', 'new', 'parts');
  await box.marked('working');
  client.child.kill('SIGSTOP');
  await box.expectExit(0, 'engine', 'stop');
  client.child.kill('SIGKILL');
  box.tmux('kill-server');
  const [worktree] = leftBehind(box);

  const next = box.klique('plan', 'new', 'parts', '--name', 'parts');
  await box.until('the old worktree to go', () => !existsSync(worktree.split(' ')[0]));
  box.mark('cleared');
  const { code, stdout } = await next;
  expect([code, box.read(draftIn(stdout)), box.read(NEW), leftBehind(box)]).toEqual([0, FLAT, GOOD, []]);
});

test('a new engine adopts the planner of a dead one', async () => {
  const box = plannerBox('mark working; await go; put good; complete');
  const client = box.klique('plan', 'new', 'parts');
  await box.marked('working');
  await box.killEngine();
  box.mark('go');

  expect((await client).code).toBe(0);
  expect([box.read(NEW), box.calls().length, leftBehind(box)]).toEqual([GOOD, 1, []]);
});

test("the repository's planner is asked about first, and its dialog is answered by attaching", async () => {
  const config = { profiles: { thinker: { program: 'agent --think' } }, phase_roles: { planning: 'thinker' } };
  const box = plannerBox(`printf 'May I? [y/n] '; read answer; [ "$answer" = y ] && put good; complete`, {
    files: { '.klique/config.json': JSON.stringify(config) },
  });
  const terminal = box.terminal('klique plan new parts');
  await terminal.sees(/Agent: agent --think\n.*Go ahead\?/);
  expect(box.calls()).toEqual([]);
  terminal.type('y');
  await terminal.sees(/The planner asks for an answer.*\n.*press Enter/);
  terminal.press('Enter');
  await terminal.sees('May I?');
  terminal.type('y');

  await terminal.sees('[exit 0]');
  expect(box.read(NEW)).toBe(GOOD);
});

test('bad input is refused before anything is made', async () => {
  const box = plannerBox('complete', { files: { [NEW]: FLAT, 'empty.md': '\n' } });
  const refusals = [
    [[], 'There is nothing to plan.'],
    [['--from', 'gone.md'], '--from gone.md names no file.'],
    [['--from', 'empty.md'], 'empty.md is empty.'],
    [['idea', '--name', '../out'], "cannot be the name of a plan's folder"],
    [['idea', '--name', 'parts'], 'docs/plans/parts has a plan already'],
    [['idea', '-p', 'absent'], "The planner's program, absent, was not found"],
  ];
  for (const [args, why] of refusals) expect((await box.expectExit(2, 'plan', 'new', ...args)).stderr).toContain(why);
  expect(existsSync(box.home.path('drafts'))).toBe(false);
});
