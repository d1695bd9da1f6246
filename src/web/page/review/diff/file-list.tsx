import { count } from '../../../../text/words.ts';
import { Counts } from './file.tsx';
import { CHANGES, gapOf } from './file-facts.ts';
import type { ShownFile } from './hunks.ts';
import { Path } from './revealed.tsx';

/** On a narrow screen, a longer list starts folded. */
const MAX_OPEN = 6;

export function FileList({ files, isWide }: { files: ShownFile[]; isWide: boolean }) {
  return (
    <nav class="file-list" aria-label="Files">
      <details open={isWide || files.length <= MAX_OPEN}>
        <summary>{count(files.length, 'file')}</summary>
        <ul>
          {files.map((file, index) => (
            <li>
              <button type="button" onClick={() => goTo(document.getElementById(`file-${index}`))}>
                <span class={`change-letter ${CHANGES[file.change]}`} role="img" aria-label={CHANGES[file.change]}>
                  {file.change}
                </span>
                <Path path={file.path} />
                {gapOf(file) && <span class="gap-mark">{file.content === 'binary' ? 'binary' : 'cut'}</span>}
                <Counts {...file} />
              </button>
            </li>
          ))}
        </ul>
      </details>
    </nav>
  );
}

/** Goes on from the file that has the focus, if that is on the screen, and else from the top of the screen. */
export function stepToFile(step: 1 | -1): void {
  const files = [...document.querySelectorAll('.file')];
  const shown = files.filter((file) => {
    const { top, bottom } = file.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  });
  const focused = shown.find((file) => file.contains(document.activeElement));
  const current = focused ?? shown.find((file) => file.getBoundingClientRect().top < 0);
  goTo(current ? files[files.indexOf(current) + step] : (shown[0] ?? files[0]));
}

function goTo(file: Element | null | undefined): void {
  file?.scrollIntoView();
  file?.querySelector('button')?.focus({ preventScroll: true });
}
