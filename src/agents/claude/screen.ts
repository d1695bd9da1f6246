import { findDialog } from '../turn-states.ts';

// A narrow pane wraps some of Claude Code's texts and cuts others short, so only their beginnings are matched.

const RULE = /^─{10,}.*$/m;
// Matches "✻ Crafting… (3s)", but not the line that a finished turn leaves: "✻ Crafted for 3s".
const SPINNER = /^[·✢✳✶✻✽*] (?!\S+ for \d).*…/m;

/** No hook fires before these are answered. */
const START_UP_DIALOGS: [RegExp, string][] = [
  [/Trust this (folder|repository)\?|Do you trust the files/, 'asks whether to trust this repository'],
  [/Adding a new directory:/, 'asks whether to trust another folder'],
  [/Bypass Permissions mode/, 'asks you to accept Bypass Permissions mode'],
  [/Detected a custom API key/, 'asks whether to use the API key in your environment'],
  [/Choose the text style|Select login method/, 'has not been set up yet'],
];

/** What Claude Code's screen tells that its hooks do not. */
export function readScreen(screen: string) {
  // The conversation above the input box's horizontal lines may quote anything.
  const [footer = '', input = '', above] = screen.split(RULE).reverse();
  const hasInput = above !== undefined && input.startsWith('\n❯') && !/^\s*(❯ )?\d\. /m.test(input);
  return {
    /** The box to type in is showing. A dialog would take its place. */
    hasInput,
    isBusy: footer.includes('esc to interru') || (hasInput && SPINNER.test(above)),
    isAsking: /esc\s+to\s+cancel/.test(footer),
    wasInterrupted: screen.includes('Interrupted · What'),
    startUpDialog: findDialog(START_UP_DIALOGS, screen),
  };
}
