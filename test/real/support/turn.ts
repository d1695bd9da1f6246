import { join } from 'node:path';

/** One turn of a scripted model. Each action is one reply, and resolves to the { text, failed } that the CLI sends back. */
export class Turn {
  constructor({ name, brief, prompts, history, ownReport, model }, play) {
    Object.assign(this, { name, brief, prompts, history, ownReport, model, play });
    this.prompt = prompts.at(-1);
    this.results = [];
    /** What the model had said in this conversation before the turn. */
    this.said = history.filter(({ from }) => from === 'model').map(({ text }) => text);
    /** The tokens of this turn's replies. */
    this.served = { input: 0, cached: 0, output: 0 };
    this.lastWords = `End of ${name}.`;
  }

  get worktree() {
    return this.find(/in the git worktree (.+?)\.\s/);
  }

  run(command) {
    return this.act({ kind: 'run', command });
  }

  read(path) {
    return this.act({ kind: 'read', path });
  }

  ask(question, ...labels) {
    return this.act({ kind: 'ask', question, labels });
  }

  write(name, content) {
    return this.act({ kind: 'write', path: join(this.worktree, name), content });
  }

  /** Creates the file that the task asks for. */
  work() {
    return this.write(this.find(/^- Create: `(.+)`/m), `made by ${this.name}\n`);
  }

  report(status, text = `said by ${this.name}`) {
    return this.ownReport ? this.ownReport(this, status, text) : this.reportByCommand(status, text);
  }

  /** Runs the brief's own line for this status, with `text` in place of its sample. */
  async reportByCommand(status, text) {
    const command = `${this.find(new RegExp(`^(.+ report ${status} --\\w+) '.*'$`, 'm'))} '${text}'`;
    const result = await this.run(command);
    if (result.failed) throw new Error(`${command} failed: ${result.text}`);
  }

  fail(status, message) {
    return this.act({ kind: 'error', status, message });
  }

  /** The first group of a pattern, in the newest prompt that has it. */
  find(pattern) {
    const found = this.prompts.map((text) => pattern.exec(text)?.[1]).findLast(Boolean);
    if (!found) throw new Error(`No prompt of ${this.name} matches ${pattern}.`);
    return found;
  }

  /** Lets the script go on to its next action. When the script ends, so does the turn. */
  next(messages, result) {
    const isFirst = !this.messages;
    this.messages = messages;
    return new Promise((resolve, reject) => {
      Object.assign(this, { send: resolve, abandon: reject });
      if (isFirst) {
        this.play(this).then(
          () => this.send({ kind: 'say', text: this.lastWords }),
          (error) => this.abandon(error),
        );
      } else {
        this.results.push(result);
        this.receive(result);
      }
    });
  }

  act(action) {
    return new Promise((resolve) => {
      this.receive = resolve;
      this.send(action);
    });
  }
}
