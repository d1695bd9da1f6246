import { useRef, useState } from 'preact/hooks';
import type { PanePlace } from '../../server/places.ts';
import { DIALOG_KEYS } from '../../shared.ts';
import { refresh } from '../connection.ts';
import { Button } from '../parts/button.tsx';
import { asRefusal, Refusal, send } from '../server.ts';
import { useSettled } from '../use-settled.ts';

type Key = (typeof DIALOG_KEYS)[number];

const FACES: Partial<Record<Key, string>> = { Up: '↑', Down: '↓', Left: '←', Right: '→', BTab: '⇧Tab', Escape: 'Esc' };
const NAMES: typeof FACES = { BTab: 'Shift Tab', Escape: 'Esc' };
const TOO_SOON = new Refusal(0, "The agent's screen has just changed, so the key was not pressed.", 'Read it again.');

/** Keys go in order, and none follows one that was refused: Enter without its Down would pick another option. */
export function useKeys(pane: PanePlace, dialog: string | null) {
  const [refusal, setRefusal] = useState<Refusal | null>(null);
  const waiting = useRef<{ key: Key; dialog: string }[]>([]);
  const isSettled = useSettled(dialog ?? '');
  async function press(key: Key): Promise<void> {
    setRefusal(isSettled ? null : TOO_SOON);
    if (!dialog || !isSettled || waiting.current.push({ key, dialog }) > 1) return;
    try {
      for (const pressed of waiting.current) await send({ kind: 'key', pane, ...pressed });
    } catch (error) {
      setRefusal(asRefusal(error));
    }
    waiting.current = [];
    refresh();
  }
  return { press, isSettled, refusal };
}

export function Keypad({ isOff, press }: { isOff: boolean; press: (key: Key) => void }) {
  return (
    <fieldset class="keypad" aria-label="Keys">
      {DIALOG_KEYS.map((key) => (
        <Button
          key={key}
          look={key === 'Enter' ? 'primary' : ''}
          label={NAMES[key] ?? key}
          isOff={isOff}
          onPress={() => press(key)}
        >
          {FACES[key] ?? key}
        </Button>
      ))}
    </fieldset>
  );
}

/** Tab stays the browser's, so that the focus can leave. So do Enter and Space on a button. */
export function keyOf({ key, ctrlKey, metaKey, altKey, target }: KeyboardEvent): Key | undefined {
  const name = key === ' ' ? 'Space' : key.replace(/^Arrow/, '');
  const pressesButton = target instanceof HTMLButtonElement && (name === 'Enter' || name === 'Space');
  if (ctrlKey || metaKey || altKey || name === 'Tab' || pressesButton) return undefined;
  return DIALOG_KEYS.find((known) => known === name);
}
