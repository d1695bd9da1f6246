import { createContext } from 'preact';
import { useContext, useLayoutEffect, useRef } from 'preact/hooks';
import { Badge } from '../../parts/badge.tsx';
import { Button } from '../../parts/button.tsx';
import { Prose } from '../../parts/text.tsx';
import { Path, Revealed, revealed } from '../diff/revealed.tsx';
import type { Draft, Drafts } from './drafts.ts';

interface Editing {
  drafts: Drafts;
  /** The one draft that is open for typing. It is stored from its first letter. */
  open: Draft | null;
  setOpen: (draft: Draft | null) => void;
}

export const DraftEditing = createContext<Editing | null>(null);

/** With `showsPlace`, it stands away from its line, and so quotes it. */
export function DraftCard({ draft, showsPlace = false }: { draft: Draft; showsPlace?: boolean }) {
  const editing = useContext(DraftEditing);
  const card = useRef<HTMLDivElement>(null);
  const box = useRef<HTMLTextAreaElement>(null);
  const isOpen = editing?.open?.id === draft.id;
  useLayoutEffect(() => box.current?.focus(), [isOpen]);
  if (!editing) return null;
  const { drafts, setOpen } = editing;
  const close = () => {
    const numbers = card.current?.closest('.diff-row')?.querySelectorAll<HTMLElement>('.number:not(.copy)') ?? [];
    [...numbers].at(draft.side === 'old' ? 0 : -1)?.focus({ preventScroll: true });
    if (isOpen) setOpen(null);
  };
  const write = (text: string) => {
    setOpen({ ...draft, text });
    if (text.trim()) drafts.put({ ...draft, text });
    else drafts.remove(draft.id);
  };
  const remove = () => {
    drafts.remove(draft.id);
    close();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const ends = event.key === 'Escape' || (event.key === 'Enter' && (event.ctrlKey || event.metaKey));
    if (!ends || event.isComposing) return;
    event.preventDefault();
    close();
  };
  return (
    <div class="remark draft tone-busy" ref={card}>
      <div class="facts">
        <b>You</b>
        <Badge tone="busy">draft</Badge>
        <span class="buttons">
          <Button look="quiet" onPress={remove}>
            Delete
          </Button>
          <Button look="quiet" onPress={isOpen ? close : () => setOpen(draft)}>
            {isOpen ? 'Done' : 'Edit'}
          </Button>
        </span>
      </div>
      {showsPlace && <Quote draft={draft} />}
      {isOpen ? (
        <textarea
          ref={box}
          aria-label={`Your comment on ${revealed(draft.path)}`}
          placeholder="What should change here?"
          value={draft.text}
          onInput={(event) => write(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
      ) : (
        <Prose>{draft.text}</Prose>
      )}
    </div>
  );
}

export function Quote({ draft: { path, line, code } }: { draft: Draft }) {
  return (
    <div class="quote">
      <Path path={`${path}:${line}`} />
      <samp>
        <Revealed text={code.trim()} />
      </samp>
    </div>
  );
}
