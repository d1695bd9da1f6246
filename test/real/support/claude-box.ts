import { until } from '../../support/until.ts';
import claude from '../clis/claude.ts';
import { cliBox } from './cli-box.ts';

/** A sandbox whose default program is the real Claude Code with no flags, so that the person's `settings` decide. */
export function claudeBox({ settings, trusted, ...options } = {}) {
  return cliBox(claude, { flags: [], person: { settings, trusted }, ...options });
}

/** An Enter that comes just after the dialog has appeared puts its cursor back, so this tries until it has gone. */
export function trust(screen, press) {
  const answer = async () => {
    press('Down');
    await until('the cursor to move', () => screen().includes('❯ Yes'), screen);
    press('Enter');
    await until('the answer to be read', () => !screen().includes('❯ Yes'), screen);
    return !screen().includes('❯ No, exit');
  };
  return until('the trust dialog to close', answer, screen);
}
