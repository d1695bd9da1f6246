import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { briefOf, draftIn, FLAT, GOOD, leftBehind, NEW, plannerBox } from '../support/planner.ts';

const ASK = "report blocked --issue 'Which parts?'";
const has = (box, path) => existsSync(join(box.repo, path));

test('with no terminal a question exits 3, outlives the engine and tmux, and the plan arrives after the answer', async () => {
  const notify = `printf '%s|%s\\n' "$KLIQUE_QUESTION_ID" "\${KLIQUE_QUESTION_TEXT:-$KLIQUE_MESSAGE}" >> "$BOX/notices"`;
  const box = plannerBox(`if [ $N = 1 ]; then mark working; await ask; ${ASK}; else await go; put good; complete; fi`, {
    config: { notify_command: notify, notify_events: ['question', 'finished'] },
  });
  const client = box.klique('plan', 'new', 'parts');
  await box.marked('working');
  expect((await box.expectExit(0, 'status')).stdout).toMatch(
    /^docs\/plans\/parts\/plan.md {2}its planner is at work\n/,
  );
  box.mark('ask');
  const { code, stdout } = await client;
  expect([code, stdout]).toEqual([3, expect.stringMatching(/Which parts\?[\s\S]*klique answer p1 retry\|stop/)]);

  await box.killEngine();
  box.tmux('kill-server');
  const { questions, planners } = await box.status();
  const text = `The planner of ${NEW} asks\n\n- Which parts?`;
  expect(questions).toMatchObject([{ id: 'p1', kind: 'blocked', task: null, text, choices: ['retry', 'stop'] }]);
  expect(planners).toMatchObject([{ plan: NEW, request: 'parts', state: 'asking' }]);
  expect((await box.expectExit(2, 'answer', 'skip')).stderr).toContain('Its choices are: retry, stop.');
  await box.answer('retry', '--text', 'The $(blue) ones');
  expect((await box.expectExit(2, 'answer', 'p1', 'retry')).stderr).toContain('Question p1 is not open.');

  box.mark('go');
  await box.until('the last notice', () => has(box, '../notices') && box.read('../notices').includes('finished'));
  expect(box.read('../notices')).toBe(
    `p1|${text}\n|The planner has finished ${NEW}. To see the result: klique plan follow ${planners[0].id}\n`,
  );
  expect(briefOf(box, 2)).toContain('> - Which parts?\n\nThe person answered:\n\n> The $(blue) ones');
  expect((await box.status()).planners).toMatchObject([{ state: 'written' }]);
  expect((await box.expectExit(0, 'plan', 'follow')).stdout).toContain(`Wrote ${NEW}`);
  expect([box.read(NEW), (await box.status()).planners, leftBehind(box)]).toEqual([GOOD, [], []]);
});

test('on a terminal the questions are asked there, and Ctrl-C leaves one open', async () => {
  const box = plannerBox(
    `case $N in 1) ${ASK} ;; 2) report blocked --issue 'How many?' ;; *) put good; complete ;; esac`,
  );
  const first = box.terminal('klique plan new parts');
  await first.sees(/Which parts\?[\s\S]*Your answer:/);
  first.type('stop at the blue ones');
  await first.sees(/How many\?[\s\S]*Your answer:/);
  first.press('C-c');
  await first.sees('[exit 130]');

  const second = box.terminal('klique plan follow');
  await second.sees(/p2 .*[\s\S]*Your answer:/);
  second.type('retry');
  await second.sees('[exit 0]');
  expect(briefOf(box, 3)).toMatch(/> stop at the blue ones\n[\s\S]*How many\?\n\nThe person leaves that to you/);
  expect(box.read(NEW)).toBe(GOOD);
});

test('a planner that has asked is stopped by an answer or a command, and its draft is kept', async () => {
  const box = plannerBox(`put flat; if [ $N = 3 ]; then mark working; hang; fi; ${ASK}`);
  const { stdout } = await box.expectExit(3, 'plan', 'new', 'parts', '--json');
  expect(JSON.parse(stdout)).toMatchObject({ status: 'blocked', plan: null, question: { id: 'p1' } });
  await box.expectExit(3, 'plan', 'new', 'Let CLI authors mark options and commands as deprecated');
  // The same request follows the planner that it has.
  await box.expectExit(3, 'plan', 'new', 'parts');
  expect((await box.status()).planners.map(({ plan }) => plan)).toEqual([
    NEW,
    'docs/plans/cli-authors-mark-options/plan.md',
  ]);
  const { stderr } = await box.expectExit(2, 'plan', 'stop');
  expect(stderr).toMatch(/There are several planners\.[\s\S]*parts\/plan.md {2}waits for your answer/);
  const stopped = (await box.answer('p1', 'stop')).stdout;
  expect(box.read(draftIn(stopped))).toBe(FLAT);
  expect(stderr + stopped).not.toMatch(/at work|attach/);

  expect((await box.kliqueWith({ cwd: box.root }, 'answer', 'p2', 'retry')).stdout).toContain(
    `-C ${box.repo} plan follow`,
  );
  await box.marked('working');
  expect(box.read(draftIn((await box.expectExit(0, 'stop')).stdout))).toBe(FLAT);
  expect([(await box.status()).planners, leftBehind(box), box.git('status', '--porcelain')]).toEqual([[], [], '']);
});
