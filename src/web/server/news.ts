import type { Client } from '../../client/client.ts';
import type { EngineState } from '../../client/views/index.ts';

/** A line of the event stream. A page reads its data again whenever `version` differs from the last. */
export interface Beat {
  version: number;
  engine: EngineState;
}

/** Tells every open page that something has changed. It keeps the engine up only while there is such a page. */
export class News {
  beat: Beat = { version: 0, engine: 'unknown' };
  private readonly listeners = new Set<() => void>();
  private watch: Promise<() => void> | null = null;

  constructor(private readonly client: Client) {}

  /** Returns what ends the listening. */
  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    this.watch ??= this.client.watchHome((engine) => this.tell(engine));
    return () => {
      if (!this.listeners.delete(listener) || this.listeners.size > 0) return;
      void this.watch?.then((end) => end());
      this.watch = null;
    };
  }

  tell(engine = this.beat.engine): void {
    this.beat = { version: this.beat.version + 1, engine };
    for (const listener of this.listeners) listener();
  }
}
