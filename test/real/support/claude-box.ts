import { until } from '../../support/until.ts';
import claude from '../clis/claude.ts';
import { cliBox } from './cli-box.ts';

/** A box whose default program is the real Claude Code with no flags, so that the person's `settings` decide. */
export function claudeBox({ settings, trusted, ...options } = {}) {
  return cliBox(claude, { flags: [], person: { settings, trusted }, ...options });
}

/** Just after it has appeared, the dialog may drop a key or put its cursor back on "No", and nothing shows when that is over. */
export function trust(screen, press) {
  const cursor = () => /❯ (No, exit|Yes, I trust)/.exec(screen())?.[1];
  const leaves = (at) => until('the cursor to move', () => cursor() !== at, screen, 2000).catch(() => false);
  const answer = async () => {
    const at = cursor();
    if (!at) return true;
    if (at === 'No, exit') press('Down');
    else if (!(await leaves(at))) press('Enter');
    await leaves(at);
  };
  return until('the trust dialog to close', answer, screen);
}
