import { expect } from 'vitest';
import { questionViews } from '../../src/client/views/views.ts';
import { PLAN } from '../support/box.ts';
import { until } from '../support/until.ts';
import { PROGRAMS } from './scripts.ts';

/** How a start question shows each thing that would be run. */
const SHOWN = {
  ...Object.fromEntries(Object.keys(PROGRAMS).map((name) => [name, new RegExp(`\\s${name}\\b`)])),
  agent: /^Agents +agent/m,
  push: /^Push +when a branch is done/m,
};
/** The forge is served by this process, and gives no answer while another round is being judged. */
const STUCK_MS = 180_000;
const ROUTINE = { branch: 'yes', after_pr: 'continue', finish: 'keep' };

/** Does what klique asks for, and no more, until every run has finished. It fails on a run that is silently stuck. */
export async function attend(round) {
  const { box } = round;
  const commented = new Map();
  for (let seen = -1; ; ) {
    const { command, question, isOver } = await until(
      'a run to move, or to ask',
      () => newsOf(round, seen),
      undefined,
      STUCK_MS,
    );
    if (isOver) return;
    seen = round.progress;
    if (seen >= round.lateCheckAt) {
      round.lateCheckAt = Infinity;
      box.configure({ ...round.config, verify: [...round.config.verify, 'late-check'] });
    }
    if (command) await start(round, command);
    else if (question) await type(round, 'answer', question.id, ...answerTo(round, question, commented));
  }
}

function newsOf(round, seen) {
  round.team?.act();
  const runs = round.box.runs();
  const command = commandFor(round, runs);
  const [question] = runs.flatMap(questionViews);
  const isOver = !command && runs.every(({ mode }) => mode === 'finished');
  return (command || question || isOver || round.progress > seen) && { command, question, isOver };
}

/** What starts a plan that has no run yet, or resumes one that has halted. */
function commandFor({ flags, sharedFlags, later, isDown }, runs) {
  const lacks = (plan) => !runs.some(({ name }) => name === plan);
  if (lacks(PLAN)) return later ? ['queue', 'add', PLAN, ...flags] : ['run', PLAN, '--detach', ...flags];
  if (later && lacks(later.path))
    return ['queue', 'add', later.path, ...sharedFlags, ...(later.isStacked ? ['--stack'] : [])];
  const halted = runs.find(({ mode }) => mode === 'paused' || (isDown && mode !== 'finished'));
  return halted && ['run', halted.name, '--detach'];
}

async function start(round, command) {
  const kills = round.kills.length;
  round.isDown = false;
  if (!(await type(round, ...command))) round.isDown = true;
  else if (round.kills.length === kills) {
    const left = round.box.runs().flatMap(({ name, queue }) => (queue?.is_interrupted ? name : []));
    expect(left, 'the plans of the queue that were not resumed with the rest').toEqual([]);
  }
}

/** Says whether the command worked. It may fail only because of a kill, or because its question has closed. */
async function type(round, ...args) {
  const { code, stderr } = await round.box.klique(...args);
  if (code !== null && stderr) {
    expect(stderr).toMatch(
      /failed to answer|tmux failed: (?:its server has gone|no server running)|is not open|No question is open/,
    );
    expect(round.kills).not.toEqual([]);
  }
  return code !== null && !stderr;
}

function answerTo(round, { id, kind, text, task }, commented) {
  const wasKilled = (...victims) => round.kills.some(({ victim }) => victims.includes(victim));
  // A queued plan asks none of these.
  if (kind in ROUTINE && !round.later) return [ROUTINE[kind]];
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
  if (kind === 'alert' && task === round.guarded && !text.includes('ghp_')) {
    round.record('allowed', task);
    return ['accept'];
  }
  if (kind === 'fix' && text.includes('remark-stranger')) {
    round.record('judged');
    return [round.team.passesOn ? 'yes' : 'no'];
  }
  if (kind === 'blocked' && wasKilled('agent', 'pane', 'tmux', 'engine+tmux', 'everything')) return ['retry'];
  // Nobody can know whether a pr_command that was killed had opened its pull request.
  if (kind === 'error' && text.includes('ended without a result') && wasKilled('everything')) {
    round.record('retried', 'open-pr');
    return ['retry'];
  }
  throw new Error(`No kill is a reason for this ${kind} question:\n${text}`);
}
