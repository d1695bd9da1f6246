import { MAX_SHELL_LINES, MAX_TASK_SHELL_LINES } from '../limits.ts';
import { errorAt, type Task, type Warning } from '../model.ts';

/** How much shell text is still to be read. Reading it is the costly part of a plan. */
export class ShellBudget {
  private plan = MAX_SHELL_LINES;
  private task = MAX_TASK_SHELL_LINES;
  /** Some script of the current task was not read. */
  isExceeded = false;

  nextTask(): void {
    this.task = MAX_TASK_SHELL_LINES;
    this.isExceeded = this.isSpent;
  }

  get isSpent(): boolean {
    return this.plan <= 0;
  }

  /** Takes the script's lines off the budget, or says false if too few are left. A long line counts as several. */
  spendOn(script: string): boolean {
    const left = Math.min(this.plan, this.task);
    const cost = Math.max(script.length >> 6, script.includes('\n') ? script.split('\n', left + 1).length : 1);
    if (cost > left) {
      this.isExceeded = true;
      return false;
    }
    this.plan -= cost;
    this.task -= cost;
    return true;
  }
}

export function unreadCommands({ id, line }: Pick<Task, 'id' | 'line'>): Warning {
  const message = `Task ${id} is too long, or the plan has too many commands, for all of its commands to be read.`;
  return errorAt(line, message, 'Split the task, or the plan.');
}
