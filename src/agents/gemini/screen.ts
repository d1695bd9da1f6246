import { findDialog } from '../turn-states.ts';

/** These dialogs fire no hook, and none fires until the first of them is answered. */
const DIALOGS: [RegExp, string][] = [
  [/Do you trust the/, 'asks whether to trust this folder'],
  [/How would you like to authenticate|Enter Gemini API Key|Waiting for auth/, 'asks you to log in'],
];

/** What Gemini CLI's screen tells that its hooks do not. */
export function readScreen(screen: string) {
  const lines = screen.trimEnd().split('\n');
  // A dialog is a box that takes the place of the input and the footer. The conversation above may quote anything.
  const isAsking = /^\s*[╰│]/.test(lines.findLast((line) => !/^\s*$|^\s*(ℹ|Press |\()/.test(line)) ?? '');
  const bottom = lines.slice(-14).join('\n');
  const isEmpty = /^ ?[>*] +(Type your message|Press 'Esc' for NORMAL)/m.test(bottom);
  const rule = lines.findLastIndex((line) => line.startsWith('──'));
  const lastMessage =
    lines.findLast((line, at) => (rule < 0 || at < rule) && /^(✕|✦| > |ℹ Request cancelled)/.test(line)) ?? '';
  return {
    isAsking,
    knownDialog: isAsking ? findDialog(DIALOGS, screen) : undefined,
    foundLoop: isAsking && /^ ?│ +● 1\. Keep loop detection/m.test(bottom),
    /** The box to type in is showing, with nothing in it. */
    hasEmptyInput: !isAsking && isEmpty,
    holdsText: !isAsking && !isEmpty && /^─{10}/m.test(screen),
    isBusy: /\(esc to cancel|^ *Executing Hook|^ ?[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏] /m.test(bottom),
    showsError: lastMessage.startsWith('✕'),
    wasCancelled: lastMessage.startsWith('ℹ'),
  };
}
