import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { DraftCard } from '../comments/draft-card.tsx';
import type { Draft } from '../comments/drafts.ts';
import type { Finding } from '../findings.ts';
import { FindingCard } from '../reviews.tsx';
import type { Line, Row } from './hunks.ts';

export interface Remarks {
  findings: Finding[];
  drafts: Draft[];
}

/** What has been said of each line. It is a context, so that typing a comment draws no line again. */
export const RemarksByLine = createContext(new Map<Line | null, Remarks>());

/** The findings and comments under one row. */
export function Margin({ row }: { row: Row }) {
  const byLine = useContext(RemarksByLine);
  const remarks = [...new Set(row)].flatMap((line) => (line && byLine.get(line)) ?? []);
  if (remarks.length === 0) return null;
  return (
    <div class={row.at(-1) && byLine.has(row.at(-1) ?? null) ? 'margin of-new' : 'margin'}>
      {remarks.flatMap(({ findings }) => findings.map((finding) => <FindingCard finding={finding} />))}
      {remarks.flatMap(({ drafts }) => drafts.map((draft) => <DraftCard key={draft.id} draft={draft} />))}
    </div>
  );
}
