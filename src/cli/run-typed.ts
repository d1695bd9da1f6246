import { endWithOutput, reportingFailure } from '../startup/exit.ts';
import { fitted } from './wrap.ts';

/** Runs a command that a person typed. Its failure is told in lines that fit their terminal. */
export function runTyped(command: () => Promise<void>): Promise<void> {
  endWithOutput();
  return reportingFailure(command, (text) => fitted(text, process.stderr));
}
