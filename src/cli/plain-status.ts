import { status } from './commands/status.ts';
import { runTyped } from './run-typed.ts';

/** `klique status` with no arguments. */
export function showStatus(): Promise<void> {
  return runTyped(() => status(undefined, {}));
}
