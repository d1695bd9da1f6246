import { useCallback, useMemo, useState } from 'preact/hooks';
import { type Draft, type Drafts, lineOf, newDraft } from './comments/drafts.ts';
import type { Line, ShownFile } from './diff/hunks.ts';
import type { Remarks } from './diff/margin.tsx';
import type { Finding } from './findings.ts';

/** Puts findings and drafts at their lines. The drafts whose lines are not shown are under null. */
export function useRemarks(files: ShownFile[], findings: Finding[], drafts: Drafts) {
  const [open, setOpen] = useState<Draft | null>(null);
  const comment = useCallback((path: string, line: Line) => setOpen(newDraft(path, line)), []);
  const byLine = useMemo(() => {
    const found = new Map<Line | null, Remarks>();
    const at = (line: Line | null) => {
      const remarks = found.get(line) ?? { findings: [], drafts: [] };
      found.set(line, remarks);
      return remarks;
    };
    const isNew = open && !drafts.comments.some(({ id }) => id === open.id);
    for (const finding of findings) at(finding.at).findings.push(finding);
    for (const draft of [...drafts.comments, ...(isNew ? [open] : [])]) at(lineOf(draft, files)).drafts.push(draft);
    return found;
  }, [files, findings, drafts.comments, open]);
  return { byLine, comment, editing: { drafts, open, setOpen } };
}
