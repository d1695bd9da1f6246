import type { Environment } from '../system/environment/environment.ts';
import type { StateFolder } from '../system/sandbox/sandbox.ts';

/** What klique needs to know about one agent CLI. To add one, write a folder like pi/ and list it in adapters.ts. */
export interface Adapter {
  name: string;
  /** File names of the programs that this adapter drives. */
  programs: readonly string[];
  /** It speaks the Agent Client Protocol, so it fits a program only when that is started as an ACP agent. */
  isAcp?: true;
  /** The CLI tells its state through hooks, and can be told to approve permission requests. */
  hasHooks: boolean;
  /** What to type before pasting this text, so that the CLI takes it as a plain message. */
  leadIn(text: string): string;
  /** What to paste after any text, so that Enter submits it. */
  leadOut?: string;
  /** For a CLI that can lose the Enter after a paste: text waits in its input, and no dialog is up. */
  holdsText?(screen: string): boolean;
  /** May write files of its own into `request.folder`. */
  launch(request: LaunchRequest): Launch | Promise<Launch>;
  /** Reads where the agent's turn stands. Cheap and free of side effects: it runs on every tick. */
  observe(seen: Observed): Turn;
  /** Hands over the person's answer to a dialog's `request`. It must be safe to do twice, and too late. */
  respond?(folder: string, answer: { request: string; choice: string; text: string | null }): void;
  /** What this attempt used, without the earlier turns of a resumed conversation. Called once the agent has exited. */
  usage?(record: AttemptRecord): Usage | null;
  advice?: Advice;
  /** In the sandbox, where the CLI keeps its login and conversations. Without this, it can write to none of its own files. */
  sandbox?(request: LaunchRequest): StateFolder[];
}

/** What `klique init` and `klique doctor` tell about a CLI. */
export interface Advice {
  testedVersion: string;
  /** Ways to let the CLI work with nobody there, the safest first. With `mayAsk`, a command can wait for the person. */
  unattended: { flags: string[]; allows: string; isBypass: boolean; mayAsk?: boolean }[];
  /** Other ways to say what a bypass of `unattended` says. */
  otherBypasses?: string[][];
  /** What to do if the CLI would ask whether to trust the checkout, else null. It may throw on a broken CLI config. */
  trustProblem?(checkout: string, env: Environment, argv: readonly string[]): string | null;
  /** Why the CLI would not start with this command line here, else null. */
  refusal?(argv: readonly string[], env: Environment): { text: string; cure: string } | null;
}

export interface LaunchRequest {
  /** The profile's program and flags. */
  argv: string[];
  readOnly: boolean;
  /** The person's checkout, for a relative path among the flags. */
  checkout: string;
  worktree: string;
  /** The agent's environment, for finding its config. It holds secrets, so none of it may be written down. */
  env: Environment;
  /** Use the CLI's non-interactive mode, in which it has no terminal and exits when its turn ends. */
  headless: boolean;
  /** It runs in klique's sandbox, where the attempt's folder is read-only but for the inbox. */
  isSandboxed: boolean;
  /** That sandbox is srt, in which the CLI cannot start one of its own. */
  isInSrt?: boolean;
  /** The attempt's folder. */
  folder: string;
  /** The one folder outside the worktree that the agent may write to. It holds the report. */
  inbox: string;
  /** Folders outside the worktree that the brief points to. */
  readable: string[];
  /** Folders of the worktree that the agent may edit, whatever its own settings allow. */
  writable?: string[];
  /** Null when the agent starts with nothing to do. */
  briefPath: string | null;
  /** What a resumed conversation needs to hear: only what is new. */
  followUpPath: string | null;
  /** The person directs the agent, and the brief is their own words. klique forbids it nothing. */
  isAdHoc: boolean;
  /** Approve the agent's permission requests. */
  autoyes: boolean;
  /** The klique command, as an absolute path. `<bin> hook` saves the JSON on its stdin as a hook event. */
  bin: string;
  /** The conversation to continue, from an earlier `Turn.session`. */
  resume: string | null;
}

export interface Launch {
  argv: string[];
  /** A file to give the program as standard input, instead of the terminal. */
  stdin: string | null;
  /** More environment variables for the program. */
  env?: Environment;
  /** A file with a prompt that can only be pasted. That is done once, when `observe` first says `ready`. */
  paste?: string;
  /**
   * Files that the CLI reads only from the worktree, as contents by relative path. They replace the worktree's own until
   * a hook runs `<bin> hook --give-back` there, or the agent is stopped. No snapshot holds them.
   * In the sandbox that is `--ask-back`, which has the engine do it.
   */
  lend?: Record<string, string>;
}

export interface Observed {
  /** The attempt's folder, with whatever `launch` wrote there. */
  folder: string;
  /** Hook events, oldest first. Of thousands, the latest of each kind are kept. The agent can write them, so parse them. */
  events: readonly unknown[];
  /** When headless, the first and last lines of its standard output that are JSON, parsed, oldest first. Otherwise null. */
  output: readonly unknown[] | null;
  /** The visible text of the pane. Empty once the program has exited, and when headless. */
  screen: string;
  /** How long the screen and the events have stayed the same. */
  stillMs: number;
  /** How long since the last event, whatever the screen does. */
  sinceEventMs: number;
  /** A report file exists, valid or not. */
  reported: boolean;
  /** The agent was started with a prompt. */
  prompted: boolean;
}

export interface Turn {
  state:
    | { kind: 'working' }
    | { kind: 'ended' }
    | Dialog
    /** The agent was launched with `paste`, has had no prompt yet, and would take one now. */
    | { kind: 'ready' }
    | Failure;
  /** The conversation's id, once there is one that can be resumed. */
  session: string | null;
  /** What the person typed to the agent, or null when the CLI cannot tell. */
  typed: string[] | null;
  /** The agent has had no prompt. Its hooks fire before it can take one, so only an idle screen shows that it listens. */
  isStarting?: boolean;
}

/** A dialog waits for the person. `what` completes "The agent ...", as in "asks whether to trust the folder". */
export interface Dialog {
  kind: 'dialog';
  what: string;
  /** Given when `respond` can answer it. `id` is this one request's, and `label` is the agent's word for a choice. */
  request?: { id: string; action: string; subject: string; options: { choice: string; label: string }[] };
}

/** The turn broke off. `why` completes "The agent ...". The rest never comes from what a model wrote. */
export interface Failure {
  kind: 'failed';
  why: string;
  /** A usage or rate limit; a fault of the API or the network that may pass; a refused login. Unset for anything else. */
  cause?: 'limit' | 'api' | 'login';
  /** When the limit ends, in milliseconds since 1970, if the CLI says. */
  resetMs?: number;
}

export interface AttemptRecord extends Pick<Observed, 'output'> {
  /** Every hook event. There may be more than fit in memory. */
  events: Iterable<unknown>;
  /** The attempt's folder. */
  folder: string;
  startedMs: number;
}

export interface Usage {
  /** Input tokens that were read from a cache are not counted here. */
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  /** Null when the CLI gives no cost. */
  usd: number | null;
}
