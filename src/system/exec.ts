import { spawn } from 'node:child_process';
import { hasCode, KliqueError } from '../errors.ts';
import type { Environment } from './environment/environment.ts';

export interface ExecOptions {
  env: Environment;
  cwd?: string;
  input?: string;
  /** A descriptor that the program gets as number 3. */
  descriptor?: number;
  encoding?: BufferEncoding;
  /** Ends the program, and rejects. */
  abort?: AbortSignal;
  /** Keeps only about this much of the end of standard output. */
  tailBytes?: number;
}

export interface ExecResult {
  /** Null when a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
}

/** Runs a short-lived program with no shell, and collects its output. */
export function exec(program: string, args: readonly string[], options: ExecOptions): Promise<ExecResult> {
  const { env, cwd, input, descriptor, encoding = 'utf8', abort, tailBytes = Infinity } = options;
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      env,
      cwd,
      signal: abort,
      stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe', descriptor ?? 'ignore'],
    });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    let bytes = 0;
    child.stdout?.on('data', (chunk: Buffer) => {
      stdout.push(chunk);
      bytes += chunk.length;
      while (bytes - (stdout[0]?.length ?? 0) >= tailBytes) bytes -= stdout.shift()?.length ?? 0;
    });
    child.stderr?.on('data', (chunk: Buffer) => stderr.push(chunk));
    // A program may exit without reading its input; its exit status tells the rest.
    child.stdin?.on('error', () => {}).end(input, encoding);
    child.on('error', (error) => reject(hasCode(error, 'ENOENT') ? missingProgram(program) : error));
    child.on('close', (code) =>
      resolve({ code, stdout: Buffer.concat(stdout).toString(encoding), stderr: Buffer.concat(stderr).toString() }),
    );
  });
}

export function missingProgram(program: string): KliqueError {
  const installer = process.platform === 'darwin' ? 'brew' : 'sudo apt-get';
  const cure = `Install it, for example with: ${installer} install ${program}`;
  return new KliqueError(`klique needs ${program}, which is not on PATH.`, cure, 1);
}
