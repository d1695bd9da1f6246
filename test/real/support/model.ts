import { Turn } from './turn.ts';

const ROLES = { Implement: 'implementer', 'Spec review of': 'spec-reviewer', 'Quality review of': 'quality-reviewer' };
const HEADING = new RegExp(`^# (${Object.keys(ROLES).join('|')}) task (\\w+):`, 'm');
const PLANNER = /^# (?:Write the plan for|Revise the plan) /m;

const USUAL = {
  implementer: async (turn) => {
    await turn.work();
    await turn.report('complete');
  },
  reviewer: (turn) => turn.report('approved'),
};

/**
 * A model that plays a script, and knows only what its requests tell it. The script's keys are those of the scripted
 * shell agent ("ROLE", "ROLE TASK", "ROLE TASK N" for the Nth turn), and each value is an async function of a Turn.
 * A conversation with no brief has the role "chat" and the task 0, as a planner has.
 */
export class ScriptedModel {
  constructor(script, report) {
    this.script = script;
    this.report = report;
    /**
     * While this is a { status, message, headers } or { dropsConnection }, every request is refused in that way.
     * An { answer: { status, type, headers, body } } is sent as it is.
     */
    this.outage = null;
    this.refused = 0;
    this.turns = [];
    this.faults = [];
    this.awaited = new Map();
    this.replies = 0;
  }

  /** Every turn so far, as "ROLE TASK N". */
  calls() {
    return this.turns.map(({ name }) => name);
  }

  turn(name) {
    return this.turns.find((turn) => turn.name === name);
  }

  async reply({ messages, hasTools }) {
    const id = `call_${++this.replies}`;
    // No two replies cost the same, so a sum shows which were counted. `input` is without `cached`.
    const usage = { input: 1000 + 7 * this.replies, cached: 300 + 3 * this.replies, output: 20 + this.replies };
    if (this.outage) {
      if (hasTools) this.refused++;
      this.wasCut = true;
      return { id, kind: 'error', ...this.outage };
    }
    // The CLI asks for a title on the side. That is free, since it may be stopped before it has the answer.
    if (!hasTools) return { id, kind: 'say', text: 'Scripted', usage: { input: 0, cached: 0, output: 0 } };
    try {
      const latest = messages.slice(messages.findLastIndex(({ from }) => from === 'model') + 1);
      const result = latest.find((message) => this.awaited.has(message.id));
      // Words beside a result join the turn, unless they follow a call that was refused, or an outage.
      const isNewTurn = !result || ((result.failed || this.wasCut) && latest.some(({ from }) => from === 'user'));
      const turn = isNewTurn ? this.begin(messages) : this.awaited.get(result.id);
      this.wasCut = false;
      this.awaited.set(id, turn);
      const action = await turn.next(messages, result);
      if (action.kind !== 'error') for (const kind of Object.keys(usage)) turn.served[kind] += usage[kind];
      return { id, usage, ...action };
    } catch (error) {
      this.faults.push(error);
      return { id, kind: 'error', status: 400, message: `The script failed: ${error.message}` };
    }
  }

  begin(messages) {
    const prompts = messages.filter(({ from }) => from === 'user').map(({ text }) => text);
    const brief = prompts.findLast((text) => HEADING.test(text) || PLANNER.test(text));
    if (!brief && !this.script.chat) throw new Error(`No brief is in the conversation:\n${prompts.join('\n')}`);
    const [, heading, task = '0'] = HEADING.exec(brief) ?? [];
    const role = ROLES[heading] ?? (brief ? 'planner' : 'chat');
    const count = this.turns.filter(({ name }) => name.startsWith(`${role} ${task} `)).length + 1;
    const name = `${role} ${task} ${count}`;
    const play = this.script[name] ?? this.script[`${role} ${task}`] ?? this.script[role];
    const turn = new Turn(
      { name, brief, prompts, history: messages, ownReport: this.report, model: this },
      play ?? USUAL[role] ?? USUAL.reviewer,
    );
    this.turns.push(turn);
    return turn;
  }
}
