import { useLayoutEffect } from 'preact/hooks';
import { Store, useStore } from './store.ts';

const SETTLE_MS = 500;

const isSettled = new Store(true);
let timer: ReturnType<typeof setTimeout> | undefined;

/**
 * False for a moment after any user of this hook has come, gone or changed its `subject`. Buttons may then have moved
 * under a finger that was on its way to another.
 */
export function useSettled(subject: string): boolean {
  useLayoutEffect(() => {
    unsettle();
    return unsettle;
  }, [subject]);
  return useStore(isSettled);
}

function unsettle(): void {
  clearTimeout(timer);
  isSettled.set(false);
  timer = setTimeout(() => isSettled.set(true), SETTLE_MS);
}
