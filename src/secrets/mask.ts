import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { orElse } from '../errors.ts';
import { readPlain } from '../system/files.ts';
import { entriesOf, statsOf } from '../system/folders.ts';
import { findSecrets, isEnvFile, PRIVATE_KEY } from './find.ts';

// Keeps credentials out of what klique stores and shows.

const MASK = '[masked]';
const MAX_REMEMBERED = 200;
const MAX_ENV_BYTES = 2 ** 20;

/** Values that were seen in files. A password has no shape to know it by, once it is quoted without its name. */
const remembered = new Set<string>();

/** The text with each credential cut to its first characters. It keeps its lines. `path` is the file that it is from. */
export function maskSecrets(text: string, path = ''): string {
  let [masked, done] = ['', 0];
  for (const { kind, value, start, end } of findSecrets(text, path)) {
    const shown = kind === PRIVATE_KEY ? maskKeyLines(text.slice(start, end)) : startOf(value) + MASK;
    masked += text.slice(done, start) + shown;
    done = end;
  }
  masked += text.slice(done);
  for (const value of remembered) masked = masked.replaceAll(value, () => startOf(value) + MASK);
  return masked;
}

/** As much of a credential as may be shown: 4 characters, and fewer of a short one. */
export function startOf(value: string): string {
  return value.slice(0, Math.min(4, Math.floor(value.length / 5)));
}

export function remember(value: string): void {
  remembered.delete(value);
  remembered.add(value);
  const [oldest = ''] = remembered;
  if (remembered.size > MAX_REMEMBERED) remembered.delete(oldest);
}

/** An agent or a check may quote a .env file that no inspection has seen yet, or that git ignores. */
export function rememberEnvFiles(folder: string): void {
  for (const { name } of entriesOf(folder).filter((entry) => isEnvFile(entry.name))) rememberEnvFile(folder, name);
}

/** Returns the credentials that the file has. */
export function rememberEnvFile(folder: string, path: string): string[] {
  const text = orElse(() => readPlain(join(folder, path), MAX_ENV_BYTES), null)?.toString('latin1') ?? '';
  const values = findSecrets(text, path).map(({ value }) => value);
  for (const value of values) remember(value);
  return values;
}

/** Masks the log of a command that has ended in `folder`. The runner has bounded its size. */
export function maskLog(log: string, folder: string): void {
  rememberEnvFiles(folder);
  const text = statsOf(log) ? readFileSync(log, 'latin1') : '';
  const masked = maskSecrets(text);
  if (masked !== text) writeFileSync(log, masked, 'latin1');
}

/** The mark that starts a line of a patch stays, and so does a line end that is written as `\n`. */
function maskKeyLines(block: string): string {
  return block.replace(/(?<!\\)[A-Za-z0-9/][A-Za-z0-9+/=]{15,}/g, MASK);
}
