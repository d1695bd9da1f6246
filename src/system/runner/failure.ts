import { KliqueError } from '../../errors.ts';
import { indent } from '../../text/words.ts';
import { failureExcerpt } from './failure-excerpt.ts';
import type { Finished } from './process-group.ts';

export class CommandFailed extends KliqueError {
  constructor(
    readonly what: string,
    { ending, log }: Finished,
    cure = '',
  ) {
    super(
      `${what} failed (${ending}):`,
      `${indent(tailOf(log), '    ')}\nLog: ${log}${cure && `\n${cure}`}`.replace(/^\n/, ''),
      1,
    );
  }
}

export function requireSuccess(what: string, result: Finished, cure?: string): void {
  if (!result.passed) throw new CommandFailed(what, result, cure);
}

/** What failed, by a command's log, short enough for the state and for a question. */
export function tailOf(logPath: string): string {
  return failureExcerpt(logPath, 2000, 20).text;
}
