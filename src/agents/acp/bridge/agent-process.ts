import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { constants } from 'node:os';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { ndJsonStream, type Stream } from '@agentclientprotocol/sdk';
import { orElse } from '../../../errors.ts';
import { plainOutput, withoutEscapes } from '../../../text/printable.ts';
import { clip, lastLines } from '../../../text/words.ts';

const KEPT_LENGTH = 4000;
const LAST_WORDS_MS = 200;
const LEAVE_MS = 2000;
/** How the SDK starts its reply to a line that is no message. */
const COMPLAINT = Buffer.from('{"jsonrpc":"2.0","id":null,');

/** The agent's program, and its pipes as a stream of messages. */
export class AgentProcess {
  readonly stream: Stream;
  /** `how` completes "The agent ...", and `code` is as a shell gives it. */
  readonly ended: Promise<{ how: string; code: number }>;
  private readonly child: ChildProcessWithoutNullStreams;
  private firstOutput = '';
  private errors = '';

  /** `onNoise` is called for each line of its output that is no message. */
  constructor([program = '', ...args]: readonly string[], onNoise: () => void) {
    // In a session of its own it has no terminal, so nothing that it starts can draw on the pane or read from it.
    const child = spawn(program, args, { detached: true });
    this.child = child;
    process.on('exit', () => child.pid && orElse(() => process.kill(-Number(child.pid), 'SIGTERM'), false));
    this.ended = new Promise((resolve) => {
      child.on('error', ({ message }) => resolve({ how: `could not be started (${message})`, code: 127 }));
      // Its pipes may stay open for as long as something that it started lives.
      child.on('exit', (code, signal) => {
        const how = signal ? `was killed by ${signal}` : `exited with status ${code}`;
        setTimeout(resolve, LAST_WORDS_MS, { how, code: signal ? 128 + constants.signals[signal] : (code ?? 1) });
      });
    });
    // A broken pipe means that it has gone, which `ended` tells better.
    child.stdin.on('error', () => {});
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.errors = (this.errors + text).slice(-KEPT_LENGTH);
    });
    const input = new WritableStream<Uint8Array>({
      write(line) {
        if (COMPLAINT.equals(line.subarray(0, COMPLAINT.length))) return onNoise();
        // What is sent together arrives together. Kimi forgets a call if its turn is cancelled ahead of the refusal.
        child.stdin.cork();
        child.stdin.write(line);
        setImmediate(() => child.stdin.uncork());
      },
    });
    // An escape sequence ends no line, so it would spoil the message after it. JSON never has one as it is.
    const plain = new TransformStream<Uint8Array, Uint8Array>({
      transform: (bytes, next) =>
        next.enqueue(Buffer.from(withoutEscapes(Buffer.from(bytes).toString('latin1')), 'latin1')),
    });
    this.stream = ndJsonStream(input, Readable.toWeb(child.stdout).pipeThrough(plain));
    child.stdout.on('data', (chunk: Buffer) => {
      this.firstOutput += chunk.toString('utf8', 0, Math.max(0, KEPT_LENGTH - this.firstOutput.length));
    });
  }

  /** What it printed that was no message: the start of its output, and the end of its errors. */
  get otherOutput(): string {
    const noise = this.firstOutput.split('\n').filter((line) => line.trim() && !line.startsWith('{'));
    return plainOutput(
      [...noise.slice(0, 3).map((line) => clip(line, 200)), lastLines(this.errors.trim(), 7)].join('\n'),
    ).trim();
  }

  /** Gives it a moment to save its conversation and go. */
  async close(): Promise<void> {
    this.child.stdin.end();
    await Promise.race([this.ended, sleep(LEAVE_MS)]);
  }
}
