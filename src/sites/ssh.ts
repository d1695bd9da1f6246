import { posix } from 'node:path';
import type { SshHost } from '../project/config/hosts/ssh.ts';
import { ok, problem } from '../project/doctor/finding.ts';
import { findProgram } from '../system/environment/environment.ts';
import { oneLine } from '../text/printable.ts';
import { shellJoin, shellQuote } from '../text/shell-quote.ts';
import { lastLines } from '../text/words.ts';
import type { SiteIdentity, Transport } from './transport.ts';

const OPTIONS = [
  // A config's own command and forwarded ports are for the person's shell there.
  ...['RemoteCommand=none', 'ClearAllForwardings=yes'],
  // It shares a master connection that is open. As one itself, its end would be that of the person's sessions.
  'ControlMaster=no',
  ...['ServerAliveInterval=10', 'ServerAliveCountMax=3'],
];
const IN_BACKGROUND = ['BatchMode=yes', 'ConnectTimeout=15'];

/** The person's own ssh, with their own config. */
export function sshTransport(settings: SshHost, { host, id, first, env }: SiteIdentity): Transport {
  const { destination = host, path = [] } = settings;
  // In another folder its runs would seem lost, and be built twice.
  const { folder = '.klique-sites' } = first.kind === 'ssh' ? first : settings;
  return {
    sitePer: 'host',
    place: `${destination}, over ssh`,
    folder: posix.join(folder.replace(/^~(?:\/|$)/, ''), id),
    start: async () => {},
    argv: async (command, hasTerminal) => [
      'ssh',
      ...(hasTerminal ? ['-t', '-e', 'none', '-o', 'LogLevel=ERROR'] : ['-T']),
      ...[...OPTIONS, ...(hasTerminal ? [] : IN_BACKGROUND)].flatMap((option) => ['-o', option]),
      '--',
      destination,
      forAnyShell(inLoginShell(command, path)),
    ],
    explain: async ({ code, stderr }) => ({
      problem: `${oneLine(lastLines(stderr.trim(), 2)).replace(/\.$/, '') || (code ? `ssh ended with status ${code}` : 'The connection has ended')}.`,
      cure: `This has to work with no prompt: ssh ${shellQuote(destination)} true`,
      // A server may ban an address that keeps failing to log in.
      isLasting: /Permission denied|Host key verification failed|Too many authentication/.test(stderr),
    }),
    async examine() {
      const program = findProgram('ssh', env, '/');
      return [program ? ok('ssh', program) : problem('ssh', 'ssh is not on PATH.', 'Install an OpenSSH client.')];
    },
    remove: async () => {},
  };
}

/** sshd gives a command a bare PATH, and none of the profile's variables. csh takes no -l beside a -c. */
function inLoginShell(command: readonly string[], path: readonly string[]): string {
  const folders = path.map((folder) =>
    folder.startsWith('~/') ? `"$HOME"${shellQuote(folder.slice(1))}` : shellQuote(folder),
  );
  const script = `cd; PATH=${[...folders, '"$PATH"'].join(':')}; exec ${shellJoin(command)}`;
  const login = `exec "$SHELL" $login -c ${shellQuote(`exec ${forAnyShell(script)}`)}`;
  return `case $SHELL in *csh) login= ;; *) login=-l ;; esac; ${login}`;
}

/** sshd hands its command to the account's shell. What is left of a script here means the same to sh, fish and csh. */
function forAnyShell(script: string): string {
  const escaped = Buffer.from(script)
    .toString('latin1')
    .replace(/[^\w ./=:,]/g, (char) => `\\${char.charCodeAt(0).toString(8).padStart(3, '0')}`);
  return `/bin/sh -c 'eval "$(printf "${escaped}")"'`;
}
