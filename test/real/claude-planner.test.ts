import { expect, test } from 'vitest';
import { plan, task } from '../support/plans.ts';
import { claudeBox } from './support/claude-box.ts';

const GOOD = plan('## PR 1: First', task(1), '→ Open PR: "One"');

test('a planner with no rights of its own reads the design, writes the plan, and fixes it in the same conversation', async () => {
  const write = async (turn, text) => {
    await turn.write(turn.find(/^Write the plan to `(.+?)`/m), text);
    await turn.report('complete');
  };
  const { box, model } = await claudeBox({
    plan: null,
    settings: { permissions: { defaultMode: 'default' } },
    // A dialog would fail the test, and not hang it.
    config: { idle_timeout_seconds: 60 },
    script: {
      'planner 0 1': async (turn) => {
        await turn.read(turn.find(/its copy at (.+)$/m));
        await write(turn, plan(task(1)));
      },
      'planner 0 2': async (turn) => {
        await turn.read(turn.find(/checked the plan in (.+) and found/));
        await write(turn, GOOD);
      },
    },
  });
  box.write('../parts-design.md', '# Parts\n\nEach part is a file.\n');
  await box.expectExit(0, 'plan', 'new', '--from', '../parts-design.md');

  const [first, second] = model.turns;
  expect(model.calls()).toEqual(['planner 0 1', 'planner 0 2']);
  expect(first.results[0].text).toContain('Each part is a file.');
  expect(second.prompt).toContain('The plan has no PR sections.');
  expect(second.prompt).not.toContain('The form of the plan');
  expect(box.read('docs/plans/parts/plan.md')).toBe(GOOD);
  expect(box.git('worktree', 'list').split('\n')).toHaveLength(1);
});

test('a planner goes on with the answer in the same conversation, and revises a plan with no rights of its own', async () => {
  const path = 'notes/parts.md';
  const { box, model } = await claudeBox({
    plan: null,
    settings: { permissions: { defaultMode: 'default' } },
    config: { idle_timeout_seconds: 60 },
    script: {
      'planner 0 1': (turn) => turn.report('blocked', 'Which title?'),
      'planner 0 2': async (turn) => {
        const copy = turn.find(/^Write the plan to `(.+?)`/m);
        await turn.read(`${turn.worktree}/${copy}`);
        await turn.write(copy, GOOD.replace('Part 1', 'Crates'));
        await turn.report('complete');
      },
    },
  });
  box.write(path, GOOD);
  await box.expectExit(3, 'plan', 'revise', path, 'rename task 1');
  await box.answer('retry', '--text', 'Crates');
  await box.expectExit(0, 'plan', 'follow');

  expect(model.turns[1].prompt).toContain('The person answered:\n\n> Crates');
  expect(model.turns[1].prompt).not.toContain('How to revise');
  expect(box.read(path)).toBe(GOOD.replace('Part 1', 'Crates'));
});

test('a trust dialog is told, and ends the wait when nobody answers it', async () => {
  const { box, model } = await claudeBox({ plan: null, trusted: false, config: { idle_timeout_seconds: 15 } });
  const { stdout } = await box.expectExit(1, 'plan', 'new', 'parts');

  expect(stdout).toContain('asks whether to trust this repository. Answer it with: klique attach planner');
  expect(stdout).toContain('and got no answer in 15 s');
  expect([model.calls(), box.tmux('list-sessions')]).toEqual([[], '']);
});
