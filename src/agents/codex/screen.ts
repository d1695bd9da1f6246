import { findDialog } from '../turn-states.ts';

const RULE = /^─{10,}/;
const CHOICE = /^[›> ] \d+\. /;

/** No hook fires before these are answered. A narrow pane wraps them, so only their beginnings are matched. */
const START_UP_DIALOGS: [RegExp, string][] = [
  [/Trust this folder\?|Trust and continue/, 'asks whether to trust this repository'],
  [/Hooks need review|Trust all and continue/, "asks you to review its hooks, which include klique's"],
  [/Try new model/, 'asks whether to move to a newer model'],
  [/Update now \(/, 'asks whether to install a newer version'],
  [/Sign in with/, 'is not logged in'],
];

/** What Codex's screen tells that its hooks and its rollout do not. */
export function readScreen(screen: string) {
  const lines = screen.split('\n').filter((line) => line.trim());
  // The conversation may quote anything, so only the last prompt mark counts: the input box's, or a dialog's choice.
  const at = lines.findLastIndex((line) => /^›( |$)|^> \d+\. /.test(line));
  const below = at < 0 ? [] : lines.slice(at + 1);
  const hasInput = RULE.test(lines[at - 1] ?? '') || /for (shortcuts|agents)/.test(below.at(-1) ?? '');
  const footer = below.slice(below.findLastIndex((line) => RULE.test(line)) + 1);
  return {
    hasInput,
    /** The input box shows before the start-up dialogs do. The status line under it comes only after them. */
    hasStatusLine: hasInput && footer.length > 1,
    isAsking: !hasInput && CHOICE.test(lines[at] ?? '') && lines.filter((line) => CHOICE.test(line)).length > 1,
    startUpDialog: findDialog(START_UP_DIALOGS, screen),
  };
}
