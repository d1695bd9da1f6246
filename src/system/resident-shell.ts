import { type ChildProcess, spawn } from 'node:child_process';
import { Socket } from 'node:net';
import { Semaphore } from 'async-mutex';
import { KliqueError } from '../errors.ts';
import { shellQuote } from '../text/shell-quote.ts';
import { basicEnvironment, type Environment, findProgram } from './environment/environment.ts';
import { type ExecResult, missingProgram } from './exec.ts';

/** Input travels inside the command, and bash reads its commands a byte at a time. */
export const MAX_INPUT_LENGTH = 4096;

interface ResidentOptions {
  /** On top of the shell's own. */
  variables?: Environment;
  /** At most `MAX_INPUT_LENGTH` characters. */
  input?: string;
  encoding?: BufferEncoding;
}

/** Two keep a second core busy. More would each cost a fork of this process, and gain little. */
const MAX_SHELLS = 2;

/**
 * Runs short programs from a shell that stays, or two at a time from two. Node takes longer to fork itself than git or
 * tmux takes to answer, and a shell forks in a fraction of that. It ends with this process, once its last program has.
 * What a program leaves running shares its output, so it is not for those that start servers.
 */
export class ResidentShell {
  private readonly idle = new Set<ChildProcess>();
  private isClosed = false;
  private readonly turns = new Semaphore(MAX_SHELLS);

  /** The shell holds `lock` for as long as it lives, and its programs do not inherit it. */
  constructor(
    readonly env: Environment,
    private readonly lock?: number,
  ) {}

  run(program: string, args: readonly string[], options: ResidentOptions = {}): Promise<ExecResult> {
    return this.turns.runExclusive(() => this.runNow(program, args, options));
  }

  /** Resolves once the shell has gone, and with it its hold on the lock. */
  close(): Promise<void> {
    return this.turns.runExclusive(async () => {
      this.isClosed = true;
      for (const child of this.idle) {
        keepAlive(child, true);
        await new Promise((resolve) => child.once('exit', resolve).stdin?.end());
      }
    }, MAX_SHELLS);
  }

  private async runNow(program: string, args: readonly string[], options: ResidentOptions): Promise<ExecResult> {
    // Its lock has been closed with it, and that descriptor may be another file's by now.
    if (this.isClosed) throw new Error(`${program} was asked of a shell that is closed.`);
    const { variables = {}, input, encoding = 'utf8' } = options;
    const assignments = Object.entries(variables).map(([name, value]) => `${name}=${shellQuote(value)}`);
    const command = [...assignments, ...[program, ...args].map(shellQuote)].join(' ');
    // A shell would drop it and run another command.
    if (command.includes('\0')) throw new KliqueError(`An argument for ${program} holds a NUL byte.`, '', 1);
    const fed = input ? `${printing(Buffer.from(input, encoding))} | ${command}` : `${command} </dev/null`;
    const marker = `end-${Math.random().toString(36).slice(2)}${Math.random().toString(36).slice(2)}`;
    const [child = this.start()] = this.idle;
    this.idle.delete(child);
    keepAlive(child, true);
    // The braces keep a command that a crash cuts short from running. The `&&` is for a bash that inherits `set -e`.
    child.stdin?.write(`{ ${fed} 3<&- && :; printf '%3d${marker}' $?; printf ${marker} >&2; }\n`);
    const [stdout, stderr] = await outputOf(child, marker).finally(() => keepAlive(child, false));
    if (child.exitCode === null && child.signalCode === null) this.idle.add(child);
    const code = Number(stdout.subarray(-3).toString());
    if (code === 127 && !findProgram(program, { ...this.env, ...variables }, '/')) throw missingProgram(program);
    return { code, stdout: stdout.subarray(0, -3).toString(encoding), stderr: stderr.toString() };
  }

  private start(): ChildProcess {
    const stdio = ['pipe', 'pipe', 'pipe', this.lock ?? 'ignore'] as const;
    const child = spawn('/bin/sh', ['-s'], { cwd: '/', env: this.env, stdio: [...stdio] });
    const forget = () => this.idle.delete(child);
    child.once('exit', forget).once('error', forget);
    // Its end is reported through the command that is under way.
    child.stdin?.on('error', () => {});
    return child;
  }
}

let shared: ResidentShell | undefined;

/** One shell that is shared by the programs that need no more than the basic environment. */
export function basicShell(): ResidentShell {
  shared ??= new ResidentShell(basicEnvironment());
  return shared;
}

/** A command that prints these bytes. All but letters are escaped, so that none means anything to the shell or to printf. */
function printing(bytes: Buffer): string {
  const escaped = (byte: string) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return `printf '${bytes.toString('latin1').replace(/[^a-z]/gi, escaped)}' 2>/dev/null`;
}

/** Both streams, up to the marker that ends each. */
async function outputOf(child: ChildProcess, marker: string): Promise<[Buffer, Buffer]> {
  const upToMarker = (stream: ChildProcess['stdout']) =>
    new Promise<Buffer>((resolve) => {
      const chunks: Buffer[] = [];
      let tail = Buffer.alloc(0);
      const take = (chunk: Buffer) => {
        chunks.push(chunk);
        // The marker may lie across two chunks.
        tail = Buffer.concat([tail.subarray(-marker.length), chunk]);
        const at = tail.indexOf(marker);
        if (at < 0) return;
        stream?.off('data', take);
        resolve(Buffer.concat(chunks).subarray(0, at - tail.length));
      };
      stream?.on('data', take);
    });
  let fail = (_: unknown) => {};
  const ended = new Promise<never>((_, reject) => {
    fail = (cause) =>
      reject(cause instanceof Error ? cause : new KliqueError("klique's shell was killed.", 'Retry.', 1));
  });
  child.once('exit', fail).once('error', fail);
  try {
    return await Promise.race([Promise.all([upToMarker(child.stdout), upToMarker(child.stderr)]), ended]);
  } finally {
    child.off('exit', fail).off('error', fail);
  }
}

/** An idle shell must not keep this process from ending. */
function keepAlive(child: ChildProcess, isBusy: boolean): void {
  for (const handle of [child, ...child.stdio.filter((stream) => stream instanceof Socket)]) {
    if (isBusy) handle.ref();
    else handle.unref();
  }
}
