import { expect } from 'vitest';
import { questionViews } from '../../src/client/views/views.ts';
import { until } from '../support/until.ts';
import { PROGRAMS } from './scripts.ts';

/** How a start question shows each thing that would be run. */
const SHOWN = {
  ...Object.fromEntries(Object.keys(PROGRAMS).map((name) => [name, new RegExp(`\\s${name}\\b`)])),
  agent: /^Agents +agent/m,
  push: /^Push +when a branch is done/m,
};
const ROUTINE = { branch: 'yes', after_pr: 'continue', finish: 'keep' };

/** Does what klique asks for, and no more, until the run has finished. It fails on a run that is silently stuck. */
export async function attend(round) {
  const { box } = round;
  const commented = new Map();
  for (let seen = -1; ; ) {
    const { run, question, isHalted } = await until('the run to move, or to ask for something', () => {
      const { run } = round;
      const [question] = run ? questionViews(run) : [];
      const isHalted = !run || run.mode === 'paused' || round.isDown;
      return (isHalted || question || run.last_entry > seen) && { run, question, isHalted };
    });
    if (run?.mode === 'finished') return;
    seen = run?.last_entry ?? -1;
    if (seen >= round.lateCheckAt) {
      round.lateCheckAt = Infinity;
      box.configure({ ...round.config, verify: [...round.config.verify, 'late-check'] });
    }
    if (isHalted) {
      round.isDown = false;
      if (!(await type(round, 'run', '--detach', ...round.flags))) round.isDown = true;
    } else if (question) {
      await type(round, 'answer', question.id, ...answerTo(round, question, commented));
    }
  }
}

/** Says whether the command worked. It may fail only because of a kill, or because its question has closed. */
async function type(round, ...args) {
  const { code, stderr } = await round.box.klique(...args);
  if (code !== null && stderr) {
    expect(stderr).toMatch(/failed to answer|its server has gone|is not open|No question is open/);
    expect(round.kills).not.toEqual([]);
  }
  return code !== null && !stderr;
}

function answerTo(round, { id, kind, text, task }, commented) {
  const wasKilled = (...victims) => round.kills.some(({ victim }) => victims.includes(victim));
  if (kind in ROUTINE) return [ROUTINE[kind]];
  if (kind === 'start') {
    for (const [name, pattern] of Object.entries(SHOWN)) if (pattern.test(text)) round.record('saw', name);
    return ['yes'];
  }
  if (kind === 'task_gate') {
    if (round.traits.includes(`comment-${task}`) && (commented.get(task) ?? id) === id) {
      commented.set(task, id);
      round.record('commented', task);
      return ['comment', '--text', `It wants-comment-${task}`];
    }
    round.record('accepted', task);
    return ['yes'];
  }
  if (kind === 'blocked' && wasKilled('agent', 'pane', 'tmux', 'engine+tmux', 'everything')) return ['retry'];
  // Nobody can know whether a pr_command that was killed had opened its pull request.
  if (kind === 'error' && text.includes('ended without a result') && wasKilled('everything')) {
    round.record('retried', 'open-pr');
    return ['retry'];
  }
  throw new Error(`No kill is a reason for this ${kind} question:\n${text}`);
}
