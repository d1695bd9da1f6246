import { readablePath } from './diff.ts';

/** What a changed file holds. For `encrypted` and `pointer`, git stores something else than the worktree shows. */
export type Content = 'text' | 'binary' | 'encrypted' | 'pointer' | 'huge';

// A compiler or a shell reads these, whatever junk a comment holds.
const SOURCE_NAME =
  /\.(?:[cm]?js|[jt]sx|[cm]?ts|py|rb|php|pl|lua|(?:ba|z)?sh|ps1|[ch](?:pp)?|cc|cs|go|rs|java|kt|swift|sql|html|css|ya?ml)$|(?:^|\/)(?:Make|Docker)file$/;
// A script's "#!", or the byte-order mark of UTF-16.
const TEXT_START = /^.(?:#!|\xff\xfe|\xfe\xff)/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what tells data from text
const ODD = /[\x01-\x08\x0e-\x1a\x1c-\x1f\ufffd]/g;

/**
 * Judges a file by the lines of its hunks, in latin1. git's own verdict would not do: an attribute or a setting
 * overrules it, and one NUL makes it call a program binary.
 */
export function contentOf(path: string, hunks: readonly string[]): Content {
  const body = hunks.filter((line) => /^[-+ ]/.test(line));
  const kept = body.filter((line) => !line.startsWith('-'));
  const lines = kept.length > 0 ? kept : body;
  const [first = ''] = lines;
  if (first.startsWith('\0GITCRYPT\0', 1) && !readsAsText(lines)) return 'encrypted';
  if (first.startsWith('version https://git-lfs.github.com/spec/', 1)) return 'pointer';
  if (!lines.some((line) => line.includes('\0')) || SOURCE_NAME.test(path) || TEXT_START.test(first)) return 'text';

  const context = lines.filter((line) => line.startsWith(' '));
  return readsAsText(lines) || readsAsText(context) ? 'text' : 'binary';
}

/** Nearly all of the lines can be read, once their NULs are taken out. */
function readsAsText(lines: readonly string[]): boolean {
  const texts = lines.map((line) => readablePath(line.slice(1).replaceAll('\0', '')).trim()).filter(Boolean);
  const clear = texts.filter((text) => (text.length - text.replace(ODD, '').length) * 10 <= text.length);
  const garbled = texts.length - clear.length;
  if (garbled === 0) return clear.length > 0;
  // Random bytes make a short line now and then.
  return garbled <= Math.max(1, texts.length / 5) && clear.some((text) => text.length > 7);
}
