import type { SectionSelection, Selection } from '../selection.ts';

export interface Size {
  width: number;
  height: number;
}

export interface Content {
  lines: string[];
  /** Lines that `[` and `]` jump between. */
  stops?: number[];
  /** Live content is shown from its end, like a terminal. */
  isLive?: boolean;
  /** Only the end has been loaded. */
  hasMoreAbove?: boolean;
}

export interface Tab {
  name: string;
  /** It runs in the background, so no key waits for it. `wantsHistory` means that the person has scrolled back. */
  load(selection: Selection, size: Size, wantsHistory: boolean): Promise<Content>;
  /** A tab without it shows a section's overview. */
  loadSection?(selection: SectionSelection, size: Size): Promise<Content>;
  /** When to load again with no change of state, in ms. Null means never. */
  refreshMs(selection: Selection, stillMs: number): number | null;
}
