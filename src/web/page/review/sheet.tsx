import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';

interface Props {
  title: string;
  onClosed: () => void;
  children: (close: () => void) => ComponentChildren;
}

/** A modal dialog. The browser closes it, and so gives the focus back. */
export function Sheet({ title, onClosed, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class="confirm sheet" aria-labelledby={heading} onClose={onClosed}>
      <h2 id={heading}>{title}</h2>
      {children(() => dialog.current?.close())}
    </dialog>
  );
}
