import { spawnSync } from 'node:child_process';
import { oneLine } from '../text/printable.ts';
import { clip } from '../text/words.ts';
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
}

const PANE_FORMAT = '#{pane_id} #{pane_pid} #{pane_dead} #{session_attached} #{?@typed,1,0} #{@attempt}';

export function sessionName(runId: string, taskKey: string): string {
  return `${runId}-${taskKey}`;
}

/** One task's tmux session. Its agents follow each other in one pane. */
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
    for (const line of lines.split('\n')) {
      const [id = '', pid, dead, attached, typed, attempt] = line.split(' ');
      if (!attempt) continue;
      return {
        id,
        pid: Number(pid),
        attempt,
        isDead: dead === '1',
        isAttached: attached !== '0',
        wasTypedIn: typed === '1',
      };
    }
    return null;
  }

  /** Runs argv in the pane, in place of whatever was there. No shell reads it. */
  async spawn(argv: readonly string[], attempt: string, title: string): Promise<void> {
    const pane = await this.pane();
    if (!pane) await this.kill();
    const target = pane?.id ?? this.target;
    const start: Command[] = pane
      ? [
          ['respawn-pane', '-k', '-t', target, ...argv],
          ['clear-history', '-t', target],
        ]
      : [['new-session', '-d', '-s', this.name, ...argv]];
    await this.server.run(
      ...start,
      ['set', '-p', '-t', target, '@attempt', attempt],
      // The status line does not expand a value again, but it does read #[...] in it as a style.
      ['set', '-t', this.target, '@title', clip(oneLine(title), 78).replaceAll('#[', '# [')],
    );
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

  async forgetTyping(): Promise<void> {
    await this.server.ask(['set', '-u', '-t', this.target, '@typed'], ['set', '-u', '-t', this.target, 'key-table']);
  }

  async kill(): Promise<void> {
    await this.server.ask(['kill-session', '-t', this.target]);
  }

  /** Gives this terminal to the session until the person detaches. It works inside their own tmux too. */
  attach(): boolean {
    const { TMUX: _, ...env } = process.env;
    const args = ['-u', '-S', this.server.socket, 'attach-session', '-t', this.target];
    return spawnSync('tmux', args, { env, stdio: 'inherit' }).status === 0;
  }
}
