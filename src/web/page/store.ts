import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that lives outside the components, and redraws those that use it. */
export class Store<Value> {
  private readonly listeners = new Set<() => void>();

  constructor(public value: Value) {}

  set(value: Value): void {
    this.value = value;
    for (const listener of this.listeners) listener();
  }

  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }
}

export function useStore<Value>(store: Store<Value>): Value {
  const [, keep] = useState({ value: store.value });
  useLayoutEffect(() => {
    const redraw = () => keep((kept) => (kept.value === store.value ? kept : { value: store.value }));
    // A child's effect runs before this one, and may have set the value.
    redraw();
    return store.listen(redraw);
  }, [store]);
  return store.value;
}
