import claude from '../clis/claude.ts';
import { cliBox } from './cli-box.ts';

/** A sandbox whose default program is the real Claude Code with no flags, so that the person's `settings` decide. */
export function claudeBox({ settings, trusted, ...options } = {}) {
  return cliBox(claude, { flags: [], person: { settings, trusted }, ...options });
}
