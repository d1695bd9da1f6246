import type { Environment } from '../environment/environment.ts';

export type Network = 'open' | 'off' | readonly string[];

/** The terms that the config gives, and klique's own places. */
export interface Sandbox {
  network: Network;
  agent_network: Network;
  writable: readonly string[];
  readable: readonly string[];
  hidden: readonly string[];
  variables: readonly string[];
  wrapper: string | null;
  home: {
    /** klique's state and sockets. */
    hidden: readonly string[];
    /** A folder of which no sandbox shows anything. */
    unseen: string;
    /** The klique command that agents call. */
    bin: string;
  };
}

/**
 * A folder in which an agent CLI keeps its own files. What it holds is read-only, since settings there can run commands
 * in the person's next session. What the CLI adds to it is thrown away. The name of a folder ends in a slash.
 */
export interface StateFolder {
  path: string;
  /** Writable, and kept: the login and the conversations. */
  kept: readonly string[];
  /** Writable, but the CLI starts without them and they are thrown away. */
  fresh: readonly (string | RegExp)[];
}

/** What one command may use, beyond what all may. */
export interface Needs {
  /** Its working folder is writable, unless this is set. */
  isReadOnly?: boolean;
  isAgent?: boolean;
  write?: readonly string[];
  read?: readonly string[];
  /** A command line that it runs, or scripts that it may start, wherever they lie. */
  programs?: readonly string[];
  state?: readonly StateFolder[];
}

export interface Command {
  argv: readonly string[];
  cwd: string;
  env: Environment;
}

/**
 * What a command can do with a path, and with all below it that has no rule of its own. Whatever no rule covers can be read.
 * - `private`: an empty temporary folder stands in for it.
 * - `state` and `fresh`: a `StateFolder`, and one of its fresh names.
 */
export interface Rule {
  path: string;
  access: 'write' | 'read' | 'hide' | 'private' | 'state' | 'fresh';
  /** A file with this content is shown in its place. */
  content?: string;
  /** The path is a link to this one, which has a rule of its own. */
  link?: string;
  /** Its program renames a new file over it as a matter of routine, which would remove a mount on it. */
  isRewritten?: boolean;
  /** It needs a mount even where its parent has the same access. */
  isPinned?: boolean;
  /** It is for this machine's programs, and a container brings its own. */
  isOfHost?: boolean;
  /** Of a fresh name, which need not exist. */
  isFolder?: boolean;
}

/** What a tool is asked to run. Its own working folder and variables lead nowhere that project code can write to. */
export interface Request {
  /** Parents come before what they hold. */
  rules: readonly Rule[];
  network: Network;
  argv: readonly string[];
  env: Environment;
  /** An empty folder for this command's files. */
  folder: string;
  hasTerminal: boolean;
}
