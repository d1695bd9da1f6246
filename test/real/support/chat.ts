import { expect } from 'vitest';
import { becomes, make, paneOf } from '../../support/instances.ts';
import { plan, task } from '../../support/plans.ts';
import { until } from '../../support/until.ts';
import { attach, cliBox, detach } from './cli-box.ts';
import { attemptsOf } from './traces.ts';

// What several CLIs have to do alike, beyond the contract.

export function shows(box, target, wanted) {
  const screen = () => box.tmux('capture-pane', '-p', '-t', target);
  return until(`${wanted} in the pane`, () => screen().includes(wanted), screen);
}

export async function answered(box, instance, turn) {
  await shows(box, paneOf(instance), `End of chat 0 ${turn}.`);
  await becomes(box, instance.title, { status: 'ready' });
}

/** An instance takes its first prompt once, takes sent text as text, and keeps its conversation over a pause. */
export async function conversation(cli) {
  const { box, model } = await cliBox(cli, { script: { chat: async () => {} } });
  const first = '!touch first-ran\nand a second line';
  const instance = await make(box, 'talk', '--prompt', first);
  await answered(box, instance, 1);
  expect(model.turn('chat 0 1').prompt).toContain(first);
  await box.expectExit(0, 'send', 'talk', '!touch sent-ran\n\ntwo');
  await answered(box, instance, 2);
  expect(model.turn('chat 0 2').prompt).toBe('My message: !touch sent-ran\n\ntwo');
  expect(box.git('-C', instance.worktree, 'status', '--porcelain')).toBe('');

  for (const action of ['pause', 'resume', 'pause', 'resume']) await box.expectExit(0, 'instance', action, 'talk');
  expect((await box.expectExit(0, 'send', 'talk', 'still there?')).stdout).toBe('Sent to "talk".\n');
  await answered(box, instance, 3);
  expect(model.turn('chat 0 3').prompts).toEqual([...model.turn('chat 0 2').prompts, 'still there?']);

  const quiet = await make(box, 'quiet');
  await box.expectExit(0, 'send', 'quiet', 'look at @READ');
  await answered(box, quiet, 4);
  expect(model.turn('chat 0 4').prompts.map((text) => text.trim())).toEqual(['look at @READ']);
}

/** Esc ends the turn, and what the person then types reaches the reviewer. */
export async function interruption(cli, options) {
  const { box, model } = await cliBox(cli, {
    ...options,
    config: { reviews: ['spec'] },
    // Qwen Code refuses a command that starts with a long sleep.
    script: { 'implementer 1 1': (turn) => turn.run('true; sleep 600') },
  });
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.until('the first turn', () => model.turns.length > 0);
  const terminal = await attach(box, 'sleep 600');
  terminal.press('Escape');
  await terminal.sees(/interrupted|aborted/);
  // Pasted, since Codex takes keys that come this fast for a paste that the Enter is part of.
  terminal.tmux('set-buffer', 'keep the file in lower case', ';', 'paste-buffer', '-p', '-t', terminal.target);
  await terminal.sees('keep the file in lower case');
  terminal.press('Enter');
  await terminal.sees('End of implementer 1 2.');
  await detach(terminal);
  await box.expectExit(0, 'run');
  expect(model.turn('spec-reviewer 1 1').brief).toContain('keep the file in lower case');
}

/** A planner writes the plan, and fixes it in the same conversation. */
export async function planning(cli, options) {
  const good = plan('## PR 1: First', task(1), '→ Open PR: "One"');
  const write = (text) => async (turn) => {
    const path = turn.find(/^Write the plan to `(.+?)`/m);
    // Qwen Code overwrites only a file that its process has read.
    if (cli.acp && text === good) await turn.read(`${turn.worktree}/${path}`);
    await turn.write(path, text);
    await turn.report('complete');
  };
  const script = { 'planner 0 1': write(plan(task(1))), 'planner 0 2': write(good) };
  const { box, model } = await cliBox(cli, { ...options, plan: null, script });
  await box.expectExit(0, 'plan', 'new', 'parts');
  expect(model.turn('planner 0 2').said).toContain('End of planner 0 1.');
  expect(box.read('docs/plans/parts/plan.md')).toBe(good);
}

/** A fix round whose conversation has gone starts over with the whole brief. */
export async function lostConversation(cli, forget, flags) {
  const { box, model } = await cliBox(cli, {
    config: { reviews: ['spec'] },
    script: {
      'spec-reviewer 1 1': async (turn) => {
        forget(box);
        await turn.report('needs-changes');
      },
    },
  });
  await box.expectExit(0, 'run', '--yes', ...flags);
  const fix = model.turn('implementer 1 2');
  expect([fix.said, fix.prompt]).toEqual([[], expect.stringContaining('Create: `task-1.txt`')]);
}

/** After a subagent was told "look around", and the person typed "make it red": whose words and tokens count. */
export async function finishesAfterSubagent(box, model, terminal) {
  await terminal.sees('End of implementer 1 2.');
  await detach(terminal);
  await box.expectExit(0, 'run');

  expect(model.calls()).toEqual(['implementer 1 1', 'chat 0 1', 'implementer 1 2', 'spec-reviewer 1 1']);
  expect(model.turns[3].prompt).toContain('> make it red');
  expect(model.turns[3].prompt).not.toContain('look around');
  const output = model.turns.slice(0, 3).reduce((sum, { served }) => sum + served.output, 0);
  expect(attemptsOf(box)[0].tokens.output).toBe(output);
}
