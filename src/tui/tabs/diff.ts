import type { FileDiff } from '../../client/views/index.ts';
import { clip, count } from '../../text/words.ts';
import { spread } from '../frame.ts';
import { isAtWork } from '../selection.ts';
import { wrapTextWithAnsi } from '../terminal-library.ts';
import { active, bad, bold, dim, good, plain, type Style } from '../theme.ts';
import type { Content, Tab } from './tab.ts';

const MAX_LINE_LENGTH = 500;
const STYLES: Record<string, Style> = { '@': active, '+': good, '-': bad, ' ': plain };

export const diffTab: Tab = {
  name: 'Diff',
  load: async ({ client, ref }, { width }) => diffContent(await client.diff(ref), width),
  loadSection: async ({ client, ref }, { width }) => diffContent(await client.diff(ref), width),
  refreshMs: (selection) =>
    isAtWork(selection) ? 2000 : selection.kind === 'instance' || selection.task.activity ? 30_000 : null,
};

/** A list of the files, then each file's change under its name. */
export function diffContent(files: readonly FileDiff[] | null, width: number): Content {
  if (!files?.length) return { lines: [dim(files ? 'No file has changed.' : 'There is no change yet.')] };
  const sum = (key: 'added' | 'removed') => files.reduce((total, file) => total + file[key], 0);
  const lines = [spread(bold(count(files.length, 'file')), tally(sum('added'), sum('removed')), width)];
  for (const file of files) lines.push(fileRow(file, width, plain));
  const stops = [0];
  for (const file of files) {
    lines.push('');
    stops.push(lines.length);
    lines.push(bold(file.path), dim('─'.repeat(width)), ...file.lines.flatMap((line) => paint(line, width)));
  }
  return { lines, stops };
}

/** Only each file's change, for a dialog, where a list of many files would fill the first page. */
export function changeRows(files: readonly FileDiff[], width: number): string[] {
  return files.flatMap((file, index) => [
    ...(index > 0 ? [''] : []),
    fileRow(file, width, bold),
    ...file.lines.flatMap((line) => paint(line, width)),
  ]);
}

function fileRow({ change, path, isBinary, added, removed }: FileDiff, width: number, style: Style): string {
  return spread(`${dim(change)} ${style(path)}`, isBinary ? dim('binary') : tally(added, removed), width);
}

function tally(added: number, removed: number): string {
  return `${good(`+${added}`)} ${bad(`-${removed}`)}`;
}

function paint(whole: string, width: number): string[] {
  const line = plain(clip(whole.replace(/\r$/, ''), MAX_LINE_LENGTH));
  const style = STYLES[line.charAt(0)] ?? dim;
  // Measuring would be most of a long diff's cost, and ASCII needs none.
  const rest = line.slice(1);
  const parts = /^[ -~]*$/.test(rest)
    ? (rest.match(new RegExp(`.{1,${width - 1}}`, 'g')) ?? [''])
    : wrapTextWithAnsi(rest, width - 1);
  return parts.map((part, index) => (index === 0 ? style(line.charAt(0) + part) : dim('↳') + style(part)));
}
