import { Fragment } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { addsInvisible, CHANGES, factsOf, gapOf } from './file-facts.ts';
import { type Line, type ShownFile, sideBySide } from './hunks.ts';
import { Path, Revealed, revealed } from './revealed.tsx';
import { Rows } from './rows.tsx';

const ROWS_AT_ONCE = 50;

interface Props {
  file: ShownFile;
  index: number;
  isWide: boolean;
  drawsAll: boolean;
  comment: ((path: string, line: Line) => void) | null;
}

export function File({ file, index, isWide, drawsAll, comment }: Props) {
  const [isOpen, setOpen] = useState(true);
  // Half of a new or a deleted file's width would be empty.
  const isSplit = isWide && file.change !== 'A' && file.change !== 'D';
  const hunks = useMemo(
    () =>
      file.hunks.map((hunk) => ({
        hunk,
        parts: inParts(isSplit ? sideBySide(hunk) : hunk.lines.map((line) => [line])),
      })),
    [file, isSplit],
  );
  const [gap, path, tabStop] = [gapOf(file), file.path, file.hunks[0]?.lines[0]];
  return (
    <article class="file" id={`file-${index}`} aria-label={revealed(path)}>
      <h3>
        <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <Path path={path} />
          {file.change !== 'M' && <span class="file-change">{CHANGES[file.change]}</span>}
          <Counts {...file} />
        </button>
      </h3>
      {factsOf(file).map((fact) => (
        <p class="file-fact">{fact}</p>
      ))}
      {addsInvisible(file) && (
        <p class="file-fact caution">It adds invisible characters. Each is shown by its number.</p>
      )}
      {gap && <p class="file-fact caution">{gap}</p>}
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the buttons in it */}
      <div hidden={!isOpen} onKeyDown={moveBetweenLines}>
        {hunks.map(({ hunk, parts }) => (
          <Fragment>
            <div class="hunk-heading">
              <Revealed text={hunk.heading} />
            </div>
            {parts.map((rows) => (
              <Rows
                {...{ path, hunk, rows, tabStop, comment }}
                isWanted={drawsAll || (index === 0 && rows === hunks[0]?.parts[0])}
              />
            ))}
          </Fragment>
        ))}
        {file.more_lines > 0 && hunks.length > 0 && (
          <p class="file-fact caution">The file's change goes on, unshown.</p>
        )}
      </div>
    </article>
  );
}

export function Counts({ added, removed }: { added: number; removed: number }) {
  return (
    <span class="counts">
      {added > 0 && <span class="plus">+{added}</span>} {removed > 0 && <span class="minus">−{removed}</span>}
    </span>
  );
}

function inParts<Item>(items: Item[]): Item[][] {
  const length = Math.ceil(items.length / ROWS_AT_ONCE);
  return Array.from({ length }, (_, index) => items.slice(index * ROWS_AT_ONCE, (index + 1) * ROWS_AT_ONCE));
}

function moveBetweenLines(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !(event.target instanceof HTMLElement) || !event.target.matches('.number')) return;
  const numbers = [...document.querySelectorAll<HTMLElement>('.file > :not([hidden]) .number:not(.copy)')];
  event.preventDefault();
  numbers[numbers.indexOf(event.target) + step]?.focus();
}
