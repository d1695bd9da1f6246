import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PLAN } from '../support/box.ts';
import { briefOf, draftIn, goBack, leftBehind, reviserBox } from '../support/planner.ts';
import { plan, planOf, task } from '../support/plans.ts';
import { localMarkdownPlan, localTaskPath, planPath, writeFiles } from '../support/tracker-plans.ts';

const THREE = planOf(3);

test('a plan outside the repository is changed in place with its encoding, and the printed command goes back', async () => {
  const box = reviserBox(`case $N in
    1) report blocked --issue 'Which name?' ;;
    2) edit 's/Part 3/Last part/'; report complete --summary Renamed --note 'Only the title' ;;
    *) complete ;;
    esac`);
  const path = join(box.root, "it's a plan.md");
  // Its repeated id is an old error, which the planner is not asked to mend.
  const text = `\ufeff${plan(task(1), task(1, { title: 'Again' }), task(3))}`.replaceAll('\n', '\r\n');
  box.write(path, Buffer.from(text, 'utf16le'));
  await box.expectExit(3, 'plan', 'revise', path, 'rename task 3');
  await box.answer('retry', '--text', 'Last part');
  const { stdout } = await box.expectExit(0, 'plan', 'revise', path, 'rename task 3');

  expect(briefOf(box, 1)).toMatch(/^# Revise the plan[\s\S]*> rename task 3/);
  expect(briefOf(box, 1)).not.toMatch(/Keep every task|Open PR/);
  expect(stdout).toContain('-### Task 3: Part 3\n+### Task 3: Last part\n');
  expect(readFileSync(path, 'utf16le')).toBe(text.replace('Part 3', 'Last part'));
  expect(box.read("../it's a plan.notes.txt")).toBe(
    'Revised: rename task 3\n\nRenamed\n\nAsked:\n- Which name?\nAnswered: Last part\n\nAssumed:\n- Only the title\n',
  );
  goBack(box, stdout);
  expect(readFileSync(path, 'utf16le')).toBe(text);

  expect((await box.expectExit(0, 'plan', 'revise', path, 'leave it')).stdout).toContain('made no change');
  expect([box.calls().length, box.git('status', '--porcelain'), leftBehind(box)]).toEqual([3, '', []]);
});

test("the person's edits meanwhile are merged, and a clash leaves the plan as they have it", async () => {
  const box = reviserBox(`case $N in
    1) edit 's/Part 3/Last part/'; edit 's/Build the/Make the/' "$BOX/repo/${PLAN}" ;;
    2) edit 's/Part 2/Theirs/'; edit 's/Part 2/Mine/' "$BOX/repo/${PLAN}" ;;
    3) edit 's/Task 3/Task 4/'; edit 's/Task 1/Task 4/' "$BOX/repo/${PLAN}" ;;
    esac; complete`);
  const { changes } = JSON.parse((await box.expectExit(0, 'plan', 'revise', 'sample', 'rename', '--json')).stdout);
  const mine = THREE.replace('Build the', 'Make the');
  const merged = mine.replace('Part 3', 'Last part');
  expect([box.read(PLAN), box.read(changes[0].old)]).toEqual([merged, mine]);
  expect(box.git('status', '--porcelain')).toBe(` M ${PLAN}`);

  const { stdout } = await box.expectExit(1, 'plan', 'revise', 'sample', 'rename');
  expect(stdout).toContain('both changes touch the same lines');
  expect([box.read(PLAN), box.read(draftIn(stdout))]).toEqual(
    ['Mine', 'Theirs'].map((one) => merged.replace('Part 2', one)),
  );

  expect((await box.expectExit(1, 'plan', 'revise', 'sample', 'renumber')).stdout).toContain('together have an error');
  expect(box.read(PLAN)).toBe(merged.replace('Part 2', 'Mine').replace('Task 1', 'Task 4'));
});

test('a result with no tasks or a new error goes back, and never replaces the plan', async () => {
  const box = reviserBox(`if [ $N = 1 ]; then echo Done > "$COPY"; else put twice; fi; complete`, {
    config: { max_fix_rounds: 1 },
  });
  box.write('../twice.md', THREE.replace('Task 3', 'Task 2'));
  const { stdout } = await box.expectExit(1, 'plan', 'revise', PLAN, 'shorten it');

  expect(briefOf(box, 2)).toContain('no tasks');
  expect(stdout).toContain(`klique has not changed ${PLAN}`);
  expect([box.read(PLAN), box.read(draftIn(stdout))]).toEqual([THREE, box.read('../twice.md')]);
  expect((await box.expectExit(2, 'plan', 'revise', PLAN, ' ')).stderr).toContain('The request is empty.');
  expect((await box.expectExit(2, 'plan', 'revise', 'README.md', 'x')).stderr).toContain('plan new --from README.md');
});

test("a tracker's task files are revised with its plan", async () => {
  const [first, second, third] = ['auth-1-1', 'auth-1-2', 'auth-1-3'].map((id) => localTaskPath(id));
  const box = reviserBox(`edit 's/Goal/Aim/' ${first}; sed s/1-2/1-3/g ${second} > ${third}; rm ${second}
    edit s/1-2/1-3/g; complete`);
  const files = localMarkdownPlan([[{}, {}]]);
  writeFiles(box, files);
  const { stdout } = await box.expectExit(0, 'plan', 'revise', planPath(), 'swap the second task');

  expect(briefOf(box, 1)).toContain(`\`${first}\`, \`${second}\``);
  expect([box.read(first), existsSync(join(box.repo, second)), box.read(third)]).toEqual([
    files[first].replace('Goal', 'Aim'),
    false,
    files[second].replaceAll('1-2', '1-3'),
  ]);
  goBack(box, stdout);
  expect(Object.keys(files).map((name) => box.read(name))).toEqual(Object.values(files));
  expect(existsSync(join(box.repo, third))).toBe(false);
});

test('the planner and the person are told of a run under way, which takes the new text', async () => {
  const box = reviserBox(`edit 's/Part 3/Last part/'; complete`, { config: { reviews: [] } });
  await box.question();
  await box.answer('yes');
  await box.question();
  const { stdout } = await box.expectExit(0, 'plan', 'revise', PLAN, 'rename task 3');

  expect(briefOf(box, 1)).toContain('- Task 1 (Part 1)\n');
  expect(stdout).toMatch(/Its run is under way.*\n {2}Under way, and judged by the new text: task 1\n/);
  await box.until('the new title', async () => (await box.tasks()).some(({ title }) => title === 'Last part'));
});
