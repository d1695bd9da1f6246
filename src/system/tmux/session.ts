import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { oneLine } from '../../text/printable.ts';
import { clip } from '../../text/words.ts';
import { poll } from '../wait.ts';
import type { Command, TmuxServer } from './server.ts';

export interface Pane {
  id: string;
  pid: number;
  /** Which attempt was last started in it. A new server hands out the same pane ids again, so they cannot tell. */
  attempt: string;
  isDead: boolean;
  isAttached: boolean;
  /** A person has typed since `forgetTyping`. */
  wasTypedIn: boolean;
  /** A person has attached since this attempt started, however briefly. */
  wasVisited: boolean;
  /** When this changes so does the screen, though the agent has done nothing. */
  size: string;
}

const PANE_FORMAT =
  '#{pane_id} #{pane_pid} #{pane_dead} #{session_attached} #{?@typed,1,0} #{==:#{@visited},#{@attempt}} #{pane_width}x#{pane_height} #{@attempt}';

const PASTE_MS = 150;
const SHOW_MS = 10_000;
const TAKE_MS = 2000;
const MAX_ENTERS = 4;

export function instanceSessionName(id: string): string {
  return `adhoc-${id}`;
}

/** Ends the name of the session in which a task's second reviewer reads. */
export const SECOND_SUFFIX = '-second';

export function sessionName(runId: string, taskKey: string): string {
  return `${runId}-${taskKey}`;
}

/** One instance's tmux session. Its agents follow each other in one pane. */
export class Session {
  private readonly target: string;

  constructor(
    private readonly server: TmuxServer,
    readonly name: string,
  ) {
    // Without `=`, tmux would take t1 to mean t10 as well.
    this.target = `=${name}:`;
  }

  /** The agent's pane, among any that the person has opened beside it. */
  async pane(): Promise<Pane | null> {
    const lines = (await this.server.ask(['list-panes', '-s', '-t', this.target, '-F', PANE_FORMAT])) ?? '';
    return lines.split('\n').flatMap((line) => parsePane(line.split(' ')))[0] ?? null;
  }

  /** Runs argv in the pane, in place of whatever was there. No shell reads it. */
  async spawn(argv: readonly string[], attempt: string, title: string, seen?: Pane | null): Promise<void> {
    const pane = seen === undefined ? await this.pane() : seen;
    const target = pane?.id ?? this.target;
    const commands: Command[] = [
      ...(pane
        ? [
            ['respawn-pane', '-k', '-t', target, ...argv],
            ['clear-history', '-t', target],
          ]
        : [['new-session', '-d', '-s', this.name, ...argv]]),
      ['set', '-p', '-t', target, '@attempt', attempt],
      // The status line does not expand a value again, but it does read #[...] in it as a style.
      ['set', '-t', this.target, '@title', clip(oneLine(title), 78).replaceAll('#[', '# [')],
    ];
    if (pane) await this.server.run(...commands);
    else if ((await this.server.ask(...commands)) === null) {
      // A session may be left that has only the person's panes.
      await this.kill();
      await this.server.run(...commands);
    }
    if (pane?.wasTypedIn && !pane.isAttached) await this.forgetTyping();
  }

  async screen(pane: Pane): Promise<string> {
    return ((await this.server.ask(['capture-pane', '-p', '-J', '-t', pane.id])) ?? '').trimEnd();
  }

  async scrollback(pane: Pane): Promise<string> {
    const text = (await this.server.ask(['capture-pane', '-p', '-J', '-S', '-', '-t', pane.id])) ?? '';
    return text
      .replace(/ +$/gm, '')
      .replace(/\n{3,}/g, '\n\n')
      .trim();
  }

  /** `key` is tmux's name for it. */
  async press({ id }: Pane, key: string): Promise<void> {
    await this.server.run(
      ['if', '-F', '-t', id, '#{pane_in_mode}', `send-keys -X -t ${id} cancel`],
      ['send-keys', '-t', id, '--', key],
    );
  }

  async forgetTyping(): Promise<void> {
    await this.server.ask(['set', '-u', '-t', this.target, '@typed'], ['set', '-u', '-t', this.target, 'key-table']);
  }

  async kill(): Promise<void> {
    await this.server.ask(['kill-session', '-t', this.target]);
  }

  /**
   * Pastes a message and submits it. The lead-in is typed first. `beforeEnter` can throw to leave it unsent. With
   * `holdsText`, Enter is pressed once the screen shows the message, and again while the message stays there.
   */
  async submit(
    pane: Pane,
    leadIn: string,
    text: string,
    beforeEnter: () => Promise<void>,
    holdsText?: (screen: string) => boolean,
  ): Promise<void> {
    const target = ['-t', pane.id];
    const buffer = ['-b', this.name];
    await this.server.feed(
      text,
      ['load-buffer', ...buffer, '-'],
      // In copy mode a paste is not bracketed, and Enter is lost.
      ['if', '-F', ...target, '#{pane_in_mode}', `send-keys -X -t ${pane.id} cancel`],
      ...(leadIn ? [['send-keys', ...target, '-l', leadIn]] : []),
      ['paste-buffer', '-dp', ...buffer, ...target],
    );
    if (holdsText) await this.shows(pane, holdsText, SHOW_MS);
    for (let presses = 0; presses < MAX_ENTERS; presses++) {
      // Some CLIs take an Enter that follows at once as part of the paste.
      await sleep(PASTE_MS);
      await beforeEnter();
      const before = holdsText && (await this.screen(pane));
      if (presses > 0 && !holdsText?.(before ?? '')) return;
      await this.server.run(['send-keys', ...target, 'Enter']);
      // A program that has not drawn since may not have read it, and two at once would submit the message twice.
      if (!holdsText || !(await this.shows(pane, (screen) => screen !== before, SHOW_MS))) return;
      if (await this.shows(pane, (screen) => !holdsText(screen), TAKE_MS)) return;
    }
  }

  private async shows(pane: Pane, isWanted: (screen: string) => boolean, limitMs: number): Promise<boolean> {
    return (await poll(limitMs, PASTE_MS, undefined, async () => isWanted(await this.screen(pane)))) !== null;
  }

  /** What the session shows, and whether its window is free for a preview to size. Null when there is no session. */
  async look(hasColour: boolean, scrollback: number) {
    const output = await this.server.ask(
      ['capture-pane', hasColour ? '-pe' : '-p', '-S', String(-scrollback), '-t', this.target],
      ['display', '-p', '-t', this.target, '#{session_attached} #{window-size}'],
    );
    if (output === null) return null;
    const end = output.lastIndexOf('\n', output.length - 2);
    const [attached, sizing] = output.slice(end).trim().split(' ');
    return { screen: output.slice(0, end).trimEnd(), isAttached: attached !== '0', isSized: sizing === 'manual' };
  }

  /** It lasts until somebody attaches. */
  async resize(width: number, height: number): Promise<void> {
    await this.server.ask(['resize-window', '-t', this.target, '-x', String(width), '-y', String(height)]);
  }

  /** Gives this terminal to the session until the person detaches. It works inside their own tmux too. */
  async attach(detachKey: string): Promise<boolean> {
    // VS Code and its forks keep Ctrl-Q for themselves.
    const isTaken = process.env.TERM_PROGRAM === 'vscode' && /^c\w*[-+]q$/i.test(detachKey);
    await this.server.setDetachKeys(isTaken ? ['Ctrl-]', detachKey] : [detachKey]);
    const { TMUX: _, ...env } = process.env;
    const args = ['-u', '-S', this.server.socket, 'attach-session', '-t', this.target];
    const client = spawn('tmux', args, { env, stdio: 'inherit' });
    // Left behind, it would fight the person's shell for the terminal.
    const end = () => client.kill();
    process.once('exit', end);
    const [code] = await once(client, 'exit').finally(() => process.off('exit', end));
    return code === 0;
  }
}

/** The agent's pane of every session, by session name, from one call. `activity` changes with each second of output. */
export async function allPanes(server: TmuxServer): Promise<Map<string, Pane & { activity: string }>> {
  const output = await server.ask(['list-panes', '-a', '-F', `#{session_name} #{window_activity} ${PANE_FORMAT}`]);
  const entries = (output ?? '').split('\n').flatMap((line) => {
    const [name = '', activity = '', ...fields] = line.split(' ');
    return parsePane(fields).map((pane) => [name, { ...pane, activity }] as const);
  });
  return new Map(entries);
}

/** The visible text of several panes, from one call. Null if one of them has just gone. */
export async function screensOf(server: TmuxServer, panes: readonly Pane[]): Promise<string[] | null> {
  const divider = randomUUID();
  const output = await server.ask(
    ...panes.flatMap(({ id }) => [
      ['capture-pane', '-pJ', '-t', id],
      ['display', '-p', divider],
    ]),
  );
  return output?.split(`${divider}\n`).map((screen) => screen.trimEnd()) ?? null;
}

/** A pane that the person opened has no attempt, and is left out. */
function parsePane([id = '', pid, dead, attached, typed, visited, size = '', attempt]: string[]): Pane[] {
  if (!attempt) return [];
  return [
    {
      id,
      pid: Number(pid),
      attempt,
      isDead: dead === '1',
      isAttached: attached !== '0',
      wasTypedIn: typed === '1',
      wasVisited: visited === '1',
      size,
    },
  ];
}
