import { useLayoutEffect } from 'preact/hooks';
import { Button } from '../parts/button.tsx';
import { Sheet } from './sheet.tsx';

const KEYS = {
  a: 'Approve the task at its gate',
  c: 'Ask for changes, with your comments',
  n: 'Next task',
  p: 'Previous task',
  j: 'Next file',
  k: 'Previous file',
  r: 'Only what changed since the last round',
  '?': 'This help',
};

const ON_A_LINE = {
  Tab: "From a file's name to its lines",
  '↓ ↑': 'Next and previous line',
  Enter: 'Comment on the line',
  Esc: 'Keep the comment as a draft',
};

/** A key that is held down acts once. */
export function useKey(key: keyof typeof KEYS, act: () => unknown): void {
  useLayoutEffect(() => {
    const listen = (event: KeyboardEvent) => {
      if (event.key !== key || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
      const isTyping = event.target instanceof Element && event.target.matches('input, textarea');
      if (isTyping || document.querySelector('dialog[open]')) return;
      event.preventDefault();
      act();
    };
    addEventListener('keydown', listen);
    return () => removeEventListener('keydown', listen);
  });
}

export function KeyHelp({ onClosed }: { onClosed: () => void }) {
  return (
    <Sheet title="Keys" onClosed={onClosed}>
      {(close) => (
        <>
          <dl class="keys">
            {Object.entries({ ...KEYS, ...ON_A_LINE }).map(([key, does]) => (
              <div key={key}>
                <dt>
                  <kbd>{key}</kbd>
                </dt>
                <dd>{does}</dd>
              </div>
            ))}
          </dl>
          <div class="buttons">
            <Button onPress={close}>Close</Button>
          </div>
        </>
      )}
    </Sheet>
  );
}
