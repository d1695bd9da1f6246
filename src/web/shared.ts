// The values that the server and the page both use.

export const KEY_HEADER = 'x-klique-key';

/** The server sends a line at least this often, so a page can tell a dead connection from a quiet one. */
export const HEARTBEAT_MS = 5000;

/** The only keys that reach an agent, by tmux's names. None of them can spell a command. */
export const DIALOG_KEYS = [
  ...(['Up', 'Down', 'Left', 'Right', 'Tab', 'BTab', 'Space', 'Enter', 'Escape'] as const),
  ...(['1', '2', '3', '4', '5', 'y', 'n', 'a'] as const),
] as const;

export const MAX_COMMENTS = 200;
export const MAX_TEXT_CHARS = 20_000;
