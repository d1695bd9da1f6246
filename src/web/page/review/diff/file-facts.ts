import { count } from '../../../../text/words.ts';
import type { ChangedFile } from './hunks.ts';
import { hasInvisible, revealed } from './revealed.tsx';

const MODES: Record<string, string> = {
  '100644': 'a plain file',
  '100755': 'an executable file',
  '120000': 'a symbolic link',
  '160000': 'a submodule',
};

export const CHANGES = { A: 'added', M: 'modified', D: 'deleted', R: 'renamed' };

/** What has happened to a file that its lines do not show. */
export function factsOf(file: ChangedFile): string[] {
  const { from, old_mode: before, new_mode: after, lines } = file;
  const named = (mode: string) => `${MODES[mode] ?? 'a file'} (${mode})`;
  const mode = after ?? before;
  const isBare = lines.length === 0 && !gapOf(file);
  return [
    from !== null && `Renamed from ${revealed(from)}${isBare ? ', with the same content' : ''}.`,
    before && after && before !== after
      ? `Mode changed from ${named(before)} to ${named(after)}.`
      : mode && mode !== '100644' && `This is ${named(mode)}.`,
    isBare && (file.change === 'A' || file.change === 'D') && 'The file is empty.',
  ].flatMap((fact) => fact || []);
}

/** What of a file's change cannot be read on the page, or null if all of it can. */
export function gapOf({ content, bytes, more_lines: more, cut_lines: cut }: ChangedFile): string | null {
  const size = `${bytes.toLocaleString('en')} byte${bytes === 1 ? '' : 's'}`;
  if (content === 'binary') return `A binary file of ${size}. Its content is not shown.`;
  if (content === 'encrypted') return `An encrypted file of ${size}. Its content is not shown.`;
  if (content === 'pointer') return 'This is a Git LFS pointer. The content that it stands for is not shown.';
  if (content === 'huge') return `Too large to show, at ${size}. klique diff prints it.`;
  const parts = [
    more > 0 && `the last ${count(more, 'line')}`,
    cut.length > 0 && `the end of ${count(cut.length, 'long line')}`,
  ];
  const left = parts.filter(Boolean).join(' and ');
  return left ? `Cut short. Not shown: ${left}. klique diff prints all of it.` : null;
}

/** The return of a Windows line end is no trick. */
export function addsInvisible({ lines }: ChangedFile): boolean {
  return lines.some((line) => line.startsWith('+') && hasInvisible(line.replace(/\r$/, '')));
}
