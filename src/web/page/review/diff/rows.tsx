import { useContext, useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { markChangedPart } from './changed-part.ts';
import { type Token, useTokens } from './highlight.ts';
import { type Hunk, type Line, positionOf, type Row, type Side } from './hunks.ts';
import { Margin, RemarksByLine } from './margin.tsx';
import { Revealed } from './revealed.tsx';

const ROW_PX = 20;
const AHEAD_PX = 1500;

interface Props {
  path: string;
  hunk: Hunk;
  rows: Row[];
  /** The one line of the file at which Tab stops. The arrow keys reach the others. */
  tabStop: Line | undefined;
  isWanted: boolean;
  comment: ((path: string, line: Line) => void) | null;
}

/** Some rows of a hunk. Only their height is kept until they come near the screen, or something is said of one. */
export function Rows(props: Props) {
  const byLine = useContext(RemarksByLine);
  const [wasSeen, setSeen] = useState(false);
  const gap = useRef<HTMLButtonElement>(null);
  const { rows, isWanted } = props;
  const isDrawn = wasSeen || isWanted || rows.some((row) => row.some((line) => line && byLine.has(line)));
  useEffect(() => {
    if (!gap.current) return setSeen(true);
    const observer = new IntersectionObserver((seen) => seen.some((one) => one.isIntersecting) && setSeen(true), {
      rootMargin: `${AHEAD_PX}px`,
    });
    observer.observe(gap.current);
    return () => observer.disconnect();
  }, [isDrawn]);
  const drawn = useMemo(() => <DrawnRows {...props} />, [rows, props.comment]);
  if (isDrawn) return drawn;
  // A screen reader may get here without scrolling.
  return (
    <button
      type="button"
      class="undrawn"
      ref={gap}
      tabIndex={-1}
      style={{ height: `${rows.length * ROW_PX}px` }}
      onClick={() => setSeen(true)}
    >
      Show the next lines
    </button>
  );
}

function DrawnRows({ path, hunk, rows, tabStop, comment }: Props) {
  const tokensOf = useTokens(path, hunk);
  const cell = (line: Line | null, side: Side | 'both') =>
    line ? (
      <Cell
        {...{ line, side }}
        tokens={tokensOf(line)}
        isTabStop={line === tabStop}
        comment={comment ? () => comment(path, line) : undefined}
      />
    ) : (
      <div class="line absent" />
    );
  return (
    <div>
      {rows.map((row) => (
        <div class={row.length > 1 ? 'diff-row split' : 'diff-row'}>
          {row.map((line, index) => cell(line, row.length === 1 ? 'both' : index === 0 ? 'old' : 'new'))}
          <Margin row={row} />
        </div>
      ))}
    </div>
  );
}

interface CellProps {
  line: Line;
  side: Side | 'both';
  tokens: Token[];
  isTabStop: boolean;
  comment: (() => void) | undefined;
}

function Cell({ line, side, tokens, isTabStop, comment }: CellProps) {
  const number = side === 'old' ? line.old : positionOf(line).line;
  const isCopy = side === 'old' && line.kind === 'kept';
  const parts = markChangedPart(line, tokens).filter(({ text }) => text);
  // A finger cannot hit the number alone, and a mouse on the code means to select.
  const tap = () => matchMedia('(pointer: coarse)').matches && getSelection()?.isCollapsed && comment?.();
  return (
    <div class={`line ${line.kind}`} aria-hidden={isCopy || undefined}>
      <button
        type="button"
        class={isCopy ? 'number copy' : 'number'}
        tabIndex={isTabStop && !isCopy ? 0 : -1}
        aria-label={`Comment on ${line.kind === 'kept' ? '' : `${line.kind} `}line ${number}`}
        disabled={!comment}
        onClick={comment}
      >
        {number}
      </button>
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: the number beside it takes the keys */}
      <code onClick={tap}>
        {parts.map(({ text, classes }, index) => (
          <span class={classes}>
            <Revealed text={index === parts.length - 1 ? text.replace(/\r$/, '') : text} />
          </span>
        ))}
        {line.text.endsWith('\r') && <span class="line-end">CR</span>}
        {line.hasNoNewline && <span class="line-end">no newline</span>}
        {line.isCut && <span class="invisible">the rest of this line is not shown</span>}
      </code>
    </div>
  );
}
