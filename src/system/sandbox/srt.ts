import { mkdirSync, writeFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { KliqueError } from '../../errors.ts';
import { shellJoin, shellQuote } from '../../text/shell-quote.ts';
import { isWithin } from '../paths.ts';
import { accessAround, withoutRepeats } from './nesting.ts';
import type { Request, Rule } from './sandbox.ts';

/** srt exits with 0 when a SIGTERM ends its command, so only a status that was written inside counts. */
const TRUE_STATUS =
  'status=$1; shift; trap : INT QUIT TERM; "$@"; code=$?; [ $code = 0 ] && { [ -d "$status" ] || code=143; }; exit $code';
/** On Linux srt leaves its command no terminal of its own, so `script` makes one, and this tells it of each resize. */
const FOLLOW_SIZE =
  '(last=; while sleep 0.5; do size=$(stty size <&3); [ "$size" = "$last" ] || kill -s WINCH 0; last=$size; done) 3<&1 2>/dev/null &';

/** Anthropic's sandbox runtime, which has a proxy for a list of hosts, and uses Seatbelt on macOS. */
export function inSrt(program: string, { rules: given, network, argv, env, folder, hasTerminal }: Request): string[] {
  const temporary = join(folder, 'tmp');
  mkdirSync(temporary);
  const hosts = typeof network === 'string' ? [] : network;
  const settings = join(folder, 'srt.json');
  writeFileSync(
    settings,
    JSON.stringify({
      network: { allowedDomains: hosts, deniedDomains: [], allowLocalBinding: true },
      filesystem: filesystemOf(given, temporary),
      allowPty: true,
    }),
  );
  const passed = join(temporary, '.passed');
  const command = shellJoin(argv);
  const inTerminal = `${FOLLOW_SIZE} SHELL=/bin/sh script -qefc ${shellQuote(`SHELL=${shellQuote(env.SHELL ?? '/bin/sh')} exec ${command}`)} /dev/null`;
  // srt sends no request for an address of this machine or network to its proxy, the one way out.
  const hasAddress = hosts.some((host) => isIP(host.replace(/:\d+$|[[\]]/g, '')));
  const script = [
    `export TMPDIR=${shellQuote(temporary)}${hasAddress ? ' NO_PROXY=localhost no_proxy=localhost' : ''}`,
    `${hasTerminal && process.platform === 'linux' ? inTerminal : command} && mkdir -p ${shellQuote(passed)}`,
  ].join('\n');
  return ['/bin/sh', '-c', TRUE_STATUS, 'klique', passed, program, '--settings', settings, '-c', script];
}

/** srt blocks every unix socket, and has neither private folders nor stand-ins for files. */
function filesystemOf(given: readonly Rule[], temporary: string) {
  const rules = withoutRepeats([...given.flatMap(plainRule), { path: temporary, access: 'write' }]);
  const pathsOf = (test: (rule: Rule, around: Rule['access']) => boolean) =>
    rules.flatMap((rule) => (test(rule, accessAround(rules, rule.path)) ? rule.path : []));
  const hidden = pathsOf(({ access }) => access === 'hide');
  // srt shows a folder within a hidden one read-only throughout, unless a writable part is hidden and shown again too.
  const nested = pathsOf(
    ({ path, access }, around) => access === 'write' && around === 'read' && hidden.some((one) => isWithin(path, one)),
  );
  return {
    denyRead: [...hidden, ...nested],
    allowRead: [...pathsOf(({ access }, around) => access !== 'hide' && around === 'hide'), ...nested],
    allowWrite: pathsOf(({ access }) => access === 'write'),
    denyWrite: pathsOf(({ access }, around) => access !== 'write' && around === 'write'),
  };
}

function plainRule(rule: Rule): Rule[] {
  const { path, access, content, isRewritten, isFolder } = rule;
  if (content !== undefined && isRewritten) {
    const cure = 'Give the token to a credential helper instead, or list the file in sandbox.readable to show it.';
    throw new KliqueError(`${path} holds a token, and srt can hide no part of a file that git needs.`, cure, 1);
  }
  if (isFolder) mkdirSync(path, { recursive: true, mode: 0o700 });
  if (access === 'private' || access === 'state') return [{ path, access: 'read' }];
  return [access === 'fresh' ? { path, access: 'write' } : rule];
}
