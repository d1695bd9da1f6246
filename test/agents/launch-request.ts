import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A request that any adapter can launch. One scratch folder is its home, worktree, inbox and attempt. */
export function launchRequest(program, fields = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'kq-launch-')));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const briefPath = join(folder, 'brief.md');
  writeFileSync(briefPath, '# Brief');
  return {
    ...{ argv: [program], checkout: folder, worktree: folder, folder, inbox: folder, readable: [], bin: '/k/klique' },
    ...{
      readOnly: false,
      headless: false,
      isAdHoc: false,
      autoyes: false,
      briefPath,
      followUpPath: null,
      resume: null,
    },
    env: { HOME: folder, GEMINI_CLI_SYSTEM_SETTINGS_PATH: join(folder, 'system.json') },
    ...fields,
  };
}
