import { createReadStream } from 'node:fs';
import { isatty } from 'node:tty';
import type { DoSource } from '../../client/views/index.ts';
import { KliqueError, orElse } from '../../errors.ts';
import { client } from '../../startup/local-client.ts';
import { plain, print } from '../output.ts';
import { type RunOptions, runPlan } from './run.ts';

/** More than the longest text can take, so that reading an endless input stops. */
const MAX_INPUT_BYTES = 300_000;

export async function doTask(words: string[], { issue, ...options }: RunOptions & { issue?: string }): Promise<void> {
  const { base, yes, json } = options;
  const { plan, name, isNew } = await client.prepareDo(await sourceOf(words, issue), { base, yes });
  try {
    if (!isNew && !json) print(plain(`You have asked for this before, and ${name} is not finished.`));
    await runPlan(plan, options);
  } finally {
    await client.dropUnusedPlan(plan);
  }
}

async function sourceOf(words: string[], issue: string | undefined): Promise<DoSource> {
  const text = words.join(' ');
  if (issue === undefined) return { text: text === '-' ? await readInput() : text };
  if (words.length === 0) return { issue };
  throw new KliqueError('Give a text or --issue, not both.', 'Once it runs, klique note adds your own words.');
}

async function readInput(): Promise<string> {
  const isTyped = isatty(0);
  if (isTyped) console.error('Type the task, and end it with Ctrl-D on a line of its own.');
  // Ctrl-D would end process.stdin for good, and the run's questions need it.
  const input: AsyncIterable<Buffer> = isTyped ? createReadStream('', { fd: 0, autoClose: false }) : process.stdin;
  let bytes = Buffer.alloc(0);
  for await (const chunk of input) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > MAX_INPUT_BYTES) return bytes.toString('latin1');
  }
  const text = orElse(() => new TextDecoder('utf-8', { fatal: true }).decode(bytes), null);
  if (text !== null && !text.includes('\0')) return text;
  throw new KliqueError('The standard input is not UTF-8 text.', 'Convert it, for example with iconv.');
}
