import { endWithOutput, reportingFailure } from '../startup/exit.ts';
import { status } from './commands/status.ts';
import { fitted } from './wrap.ts';

/** `klique status` with no arguments. */
export function showStatus(): Promise<void> {
  endWithOutput();
  return reportingFailure(
    () => status(undefined, {}),
    (text) => fitted(text, process.stderr),
  );
}
