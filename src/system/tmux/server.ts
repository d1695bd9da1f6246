import { existsSync, writeFileSync } from 'node:fs';
import * as z from 'zod';
import { CutShort } from '../../errors.ts';
import type { Environment } from '../environment/environment.ts';
import { exec } from '../exec.ts';
import { readIfPresent } from '../files.ts';
import { basicShell, ResidentShell } from '../resident-shell.ts';
import { TYPING_KEYS } from './typing-keys.ts';

/** The mouse is on by default since tmux 3.8, and a turn of its wheel would count as typing. */
const CONFIG = `
set -s escape-time 10
set -gq remain-on-exit-format ''
set -g mouse off
set -g history-limit 20000
set -g default-terminal screen-256color
set -g default-size 160x48
set -g update-environment ''
set -g key-table watching
${TYPING_KEYS}
set-hook -g client-attached 'set -wu window-size ; set -F @visited "#{@attempt}"'
set -g @detach_key C-q
set -g @detach_label Ctrl-Q
bind -T watching C-q detach-client
bind -n C-q detach-client
set -g status-style reverse
set -g status-left ' #{@title} '
set -g status-left-length 80
set -g status-right '#{?pane_dead,the agent has ended | ,#{?#{&&:#{@typed},#{m:*-t*,#{session_name}}},held until you detach | ,}}#{@detach_label} detaches '
set -g status-right-length 60
set -g window-status-format ''
set -g window-status-current-format ''
`;

/** These come after the person's overrides. Without them a session would not outlast its agent, or its viewer. */
const NEEDED = `
set -s exit-empty off
set -s exit-unattached off
set -g destroy-unattached off
set -g remain-on-exit on
`;

const environmentSchema = z.record(z.string(), z.string());

export type Command = readonly string[];

/** klique's own tmux server. The person's server and config are never touched. */
export class TmuxServer {
  private readonly shell: ResidentShell;

  /** The server keeps the environment of whoever starts it, for good, so it gets one with no secrets. */
  constructor(
    readonly socket: string,
    env?: Environment,
  ) {
    this.shell = env ? new ResidentShell(env) : basicShell();
  }

  /** `overrides` is a file of the person's own tmux commands for this server. It need not exist. */
  async start(overrides: string): Promise<void> {
    writeFileSync(this.config, CONFIG + (readIfPresent(overrides) ?? '') + NEEDED);
    await this.feed('', ['start-server'], ['set', '-s', 'exit-empty', 'off']);
  }

  /** Lets the server exit as soon as it has no session. */
  async retire(): Promise<void> {
    await this.ask(['set', '-s', 'exit-empty', 'on']);
  }

  async run(...commands: Command[]): Promise<string> {
    const { code, stdout, stderr } = await this.exec(joinCommands(commands));
    if (code !== 0) throw failure(stderr);
    return stdout;
  }

  /** The output, or null when there is no such server, session or pane. */
  async ask(...commands: Command[]): Promise<string | null> {
    // Without a socket there is no server, and a machine without tmux needs none to learn that.
    if (!existsSync(this.socket)) return null;
    const { code, stdout } = await this.exec(joinCommands(commands));
    return code === 0 ? stdout : null;
  }

  /** Keeps an environment in the server's memory. It travels on standard input, so it is in no file and no argv. */
  async keepEnvironment(name: string, env: Environment): Promise<void> {
    const value = Buffer.from(JSON.stringify(env)).toString('base64');
    const { code, stderr } = await this.exec(['source-file', '-'], `set -s @env_${name} "${value}"\n`);
    if (code !== 0) throw failure(stderr.replaceAll(value, '…'));
  }

  async keptEnvironment(name: string): Promise<Environment | null> {
    const value = (await this.ask(['show', '-sqv', `@env_${name}`]))?.trim();
    return value ? environmentSchema.parse(JSON.parse(Buffer.from(value, 'base64').toString())) : null;
  }

  async dropEnvironment(name: string): Promise<void> {
    await this.ask(['set', '-squ', `@env_${name}`]);
  }

  /** Feeds text to a command that reads its standard input, such as `load-buffer -`. */
  async feed(input: string, ...commands: Command[]): Promise<void> {
    const { code, stderr } = await this.exec(joinCommands(commands), input);
    if (code !== 0) throw failure(stderr);
  }

  /** Takes keys as the config spells them, such as Ctrl-Q. They replace those that were set before. */
  async setDetachKeys(names: readonly string[]): Promise<void> {
    const parsed = names.map(parseKey);
    const keys = parsed.map(({ key }) => key);
    const before = (await this.run(['show', '-gqv', '@detach_key'])).split(/\s/).filter(Boolean);
    const binds = ['root', 'watching'].flatMap((table) => [
      ...before.filter((key) => !keys.includes(key)).map((key) => ['unbind', '-T', table, key]),
      ...keys.map((key) => ['bind', '-T', table, key, 'detach-client']),
    ]);
    const label = parsed.map(({ label }) => label).join(' or ');
    await this.run(...binds, ['set', '-g', '@detach_key', keys.join(' ')], ['set', '-g', '@detach_label', label]);
  }

  private get config(): string {
    return `${this.socket}.conf`;
  }

  /** A command with `input` gets streams of its own, as does a server that it starts. */
  private exec(args: readonly string[], input?: string) {
    // new-session starts a server too, if the last one has just died. That one must not read the person's config.
    const argv = ['-u', '-S', this.socket, '-f', this.config, ...args];
    return input === undefined
      ? this.shell.run('tmux', argv)
      : exec('tmux', argv, { env: this.shell.env, cwd: '/', input });
  }
}

function parseKey(name: string): { key: string; label: string } {
  const [, modifier, letter = ''] = /^(?:(\w)\w*[-+])?(.+)$/.exec(name) ?? [];
  const isCtrl = modifier?.toLowerCase() === 'c';
  const key = modifier ? `${isCtrl ? 'C' : 'M'}-${letter.toLowerCase()}` : letter.toUpperCase();
  return { key, label: modifier ? `${isCtrl ? 'Ctrl' : 'Alt'}-${letter.toUpperCase()}` : key };
}

/** tmux takes an argument that ends in a semicolon as the end of a command. */
function joinCommands(commands: readonly Command[]): string[] {
  return commands.flatMap((command, index) => [
    ...(index > 0 ? [';'] : []),
    ...command.map((arg) => arg.replace(/;$/, '\\;')),
  ]);
}

/** A client whose server dies says so in several ways, or says nothing. */
function failure(stderr: string): CutShort {
  const cause = `tmux failed: ${stderr.trim() || 'its server has gone'}`;
  return new CutShort(cause, 'Try again. If it keeps failing, see that tmux is 3.1 or later.', 1);
}
