import { useLayoutEffect, useRef } from 'preact/hooks';
import { Store, useStore } from '../store.ts';
import { Button } from './button.tsx';
import { Prose } from './text.tsx';

interface Request {
  title: string;
  text: string;
  /** What the button that agrees says. */
  verb: string;
  isGrave?: boolean;
}

const asked = new Store<(Request & { resolve: (isAgreed: boolean) => void }) | null>(null);

/** Asks for a second step. Cancel has the focus, so a repeated Enter agrees to nothing. */
export function confirm(request: Request): Promise<boolean> {
  asked.value?.resolve(false);
  return new Promise((resolve) => asked.set({ ...request, resolve }));
}

export function Confirmation() {
  const request = useStore(asked);
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    if (request) dialog.current?.showModal();
  }, [request]);
  if (!request) return null;
  const end = (isAgreed: boolean) => {
    dialog.current?.close();
    request.resolve(isAgreed);
    asked.set(null);
  };
  return (
    <dialog ref={dialog} class="confirm" aria-labelledby="confirm-title" onCancel={() => end(false)}>
      <h2 id="confirm-title">{request.title}</h2>
      <Prose>{request.text}</Prose>
      <div class="buttons">
        <Button onPress={() => end(false)}>Cancel</Button>
        <Button look={request.isGrave ? 'danger' : 'primary'} onPress={() => end(true)}>
          {request.verb}
        </Button>
      </div>
    </dialog>
  );
}
