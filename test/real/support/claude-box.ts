import { until } from '../../support/until.ts';
import claude from '../clis/claude.ts';
import { cliBox } from './cli-box.ts';

/** A sandbox whose default program is the real Claude Code with no flags, so that the person's `settings` decide. */
export function claudeBox({ settings, trusted, ...options } = {}) {
  return cliBox(claude, { flags: [], person: { settings, trusted }, ...options });
}

/** The dialog ignores keys that come just after it has appeared, so this answers until it has gone. */
export function trust(screen, press) {
  const cursor = () => /❯ (No, exit|Yes, I trust)/.exec(screen())?.[1];
  const answer = async () => {
    const at = cursor();
    if (!at) return true;
    press(at === 'No, exit' ? 'Down' : 'Enter');
    await until('the key to be taken', () => cursor() !== at, screen, 3000).catch(() => null);
  };
  return until('the trust dialog to close', answer, screen);
}
