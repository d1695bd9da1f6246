import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Reading, ReadingName } from '../server/routes.ts';
import { useConnection } from './connection.ts';
import { asRefusal, type Refusal, read } from './server.ts';

/** `data` is undefined until the first answer. A later failure leaves the last answer beside it. */
export interface Loaded<Data> {
  data: Data | undefined;
  failure: Refusal | null;
}

/** Reads from the server, and again after each change, or each `everyMs`. One request is out at a time. */
export function useReading<Name extends ReadingName>(
  name: Name,
  query: Record<string, string> = {},
  everyMs = 0,
): Loaded<Reading<Name>> {
  const { changes } = useConnection();
  const [, redraw] = useState({});
  const reader = useMemo(
    () =>
      new Reader(
        () => read(name, query),
        () => redraw({}),
      ),
    [name, JSON.stringify(query)],
  );
  useEffect(() => void reader.readAgain(), [reader, changes]);
  useEffect(() => {
    const timer = everyMs ? setInterval(() => document.hidden || reader.readAgain(), everyMs) : undefined;
    return () => clearInterval(timer);
  }, [reader, everyMs]);
  return reader.loaded;
}

class Reader<Data> {
  loaded: Loaded<Data> = { data: undefined, failure: null };
  private isReading = false;
  private isStale = false;

  constructor(
    private readonly fetchData: () => Promise<Data>,
    private readonly tell: () => void,
  ) {}

  async readAgain(): Promise<void> {
    this.isStale = true;
    if (this.isReading) return;
    this.isReading = true;
    while (this.isStale) {
      this.isStale = false;
      const startMs = performance.now();
      this.loaded = await this.fetchData().then(
        (data) => ({ data, failure: null }),
        (error: unknown) => ({
          ...this.loaded,
          failure: asRefusal(error),
        }),
      );
      this.tell();
      // A long run's page must not keep the machine that builds it busy.
      if (this.isStale) await new Promise((resolve) => setTimeout(resolve, performance.now() - startMs));
    }
    this.isReading = false;
  }
}
