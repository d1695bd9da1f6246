import type { Adapter, Advice } from '../adapter.ts';
import { copilotState, kimiState, qwenState } from './state.ts';

/** What klique knows of an ACP agent beyond the protocol. */
export interface KnownAgent {
  name: string;
  /** The argument that starts it as an ACP agent. */
  word: string;
  advice?: Advice;
  /** Where it keeps its own files. */
  state?: Adapter['sandbox'];
  /** Its other names for `--yolo`. */
  allowAll?: string[];
  /** Its other flags that let it act unasked, which a reviewer does not get. */
  grants?: { flags: string[]; options: string[] };
  /** It saves the end of a turn only after it has answered, and takes this long over it. */
  savesWithinMs?: number;
  /** The tokens that it gives with a turn are those of all turns since it started. */
  countsSinceStart?: true;
  /** For an agent that ends a failed turn like any other: the error, by the last piece of text since its last tool. */
  errorIn?(lastWords: string): { text: string; status: number | null } | null;
}

/** klique takes this flag for itself, since it can refuse only what an agent asks about. */
export const ALLOW_ALL = '--yolo';

const ONLY_EDITS = 'edits; it asks before commands';

const anything = (word: string) => ({
  flags: [word, ALLOW_ALL],
  allows: 'anything but pushing, merging and steering klique',
  isBypass: true,
});

export const KNOWN_AGENTS = {
  copilot: {
    name: 'copilot',
    word: '--acp',
    advice: {
      testedVersion: '1.0.102',
      unattended: [
        { flags: ['--acp', '--allow-tool=write'], allows: ONLY_EDITS, isBypass: false, mayAsk: true },
        anything('--acp'),
      ],
    },
    state: copilotState,
    allowAll: ['--allow-all'],
    grants: { flags: ['--allow-all-tools'], options: ['--allow-tool'] },
    countsSinceStart: true,
    errorIn(lastWords) {
      if (!lastWords.startsWith('Error: ')) return null;
      const status = /(?:^Error:|HTTP|Last error:|CAPIError:) (\d{3})\b/.exec(lastWords)?.[1];
      return { text: lastWords.slice('Error: '.length), status: status ? Number(status) : null };
    },
  },
  qwen: {
    name: 'qwen',
    word: '--acp',
    advice: {
      testedVersion: '0.24.4',
      unattended: [
        { flags: ['--acp', '--approval-mode', 'auto-edit'], allows: ONLY_EDITS, isBypass: false, mayAsk: true },
        {
          flags: ['--acp', '--approval-mode', 'auto'],
          allows: 'edits, and what its own classifier takes for safe; klique cannot refuse a push among that',
          isBypass: false,
          mayAsk: true,
        },
        anything('--acp'),
      ],
    },
    state: qwenState,
    allowAll: ['-y'],
    grants: { flags: [], options: ['--allowed-tools'] },
  },
  kimi: {
    name: 'kimi',
    word: 'acp',
    advice: {
      testedVersion: '2.1.0',
      unattended: [{ flags: ['acp'], allows: ONLY_EDITS, isBypass: false, mayAsk: true }, anything('acp')],
    },
    state: kimiState,
    savesWithinMs: 500,
    // It says nothing of what went wrong, so this counts as a fault of the API that may pass.
    errorIn: (lastWords) => (lastWords ? null : { text: 'its model gave no answer', status: 500 }),
  },
} satisfies Record<string, KnownAgent>;

export function knownAgent(name: string): KnownAgent | undefined {
  return Object.values(KNOWN_AGENTS).find((agent) => agent.name === name);
}
