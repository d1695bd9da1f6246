import type { Session } from '../../system/tmux/session.ts';

/** Where a series of agents runs, one after another: a tmux `Session`, or `Headless`. */
export type Host = Pick<Session, 'pane' | 'spawn' | 'screen' | 'scrollback' | 'forgetTyping' | 'kill' | 'submit'>;
