import { messageOf } from '../errors.ts';
import { clamp, position, wrap } from './frame.ts';
import type { Selection, TabSelection } from './selection.ts';
import { agentTab } from './tabs/agent.ts';
import { diffTab } from './tabs/diff.ts';
import { gitTab } from './tabs/git.ts';
import { loadPlanner, plannerRefreshMs } from './tabs/planner.ts';
import type { Content, Size, Tab } from './tabs/tab.ts';
import { taskTab } from './tabs/task.ts';
import { bad, dim } from './theme.ts';

export const TABS: readonly Tab[] = [agentTab, diffTab, taskTab, gitTab];

// A key that is held down loads nothing for the rows that it passes.
const SETTLE_MS = 50;
const MAX_REMEMBERED = 20;

/** The right side: the chosen tab of the selected row, loaded in the background and kept fresh. */
export class Pane {
  tab: Tab = agentTab;
  private selection: Selection | TabSelection | undefined;
  private size: Size = { width: 0, height: 0 };
  /** How many lines are scrolled from the top, or for live content from the end. */
  private offset = 0;
  /** Scrolling that was asked for before there was anything to scroll. */
  private earlyScroll = 0;
  private changedAt = 0;
  private readonly contents = new Map<string, Content>();
  private timer: NodeJS.Timeout | undefined;
  private dueAt = Number.POSITIVE_INFINITY;
  private isLoading = false;
  private isOutdated = false;
  private isSuspended = false;

  constructor(private readonly onChange: () => void) {}

  /** Every frame and key calls this, so it starts no process, and only notes what is wanted. */
  show(selection: Selection | TabSelection | undefined, size = this.size): void {
    const [key, before] = [this.key, this.size];
    const isNews = selection !== this.selection;
    this.selection = selection;
    this.size = size;
    if (key !== this.key) {
      this.startOver();
      this.dueAt = Number.POSITIVE_INFINITY;
    }
    if ((isNews && !this.isReadingBack) || before.width !== size.width || before.height !== size.height)
      this.loadIn(SETTLE_MS);
  }

  /** The index wraps around at both ends. */
  choose(index: number): void {
    this.tab = TABS.at(index % TABS.length) ?? this.tab;
    this.startOver();
    this.loadIn(0);
  }

  /** While an agent has the terminal, its pane is neither read nor resized. */
  suspend(isSuspended: boolean): void {
    this.isSuspended = isSuspended;
    if (!isSuspended) this.loadIn(0);
  }

  scroll(by: number): void {
    const { lines, isLive, hasMoreAbove } = this.content;
    if (!this.contents.has(this.key)) this.earlyScroll += by;
    const wasAtEnd = this.offset === 0;
    // What lies above a live screen is loaded only now, so the first steps back cannot be measured against it.
    // A jump to the last file or section goes further than scrolling does.
    const most = hasMoreAbove
      ? Number.POSITIVE_INFINITY
      : Math.max(isLive ? 0 : this.offset, lines.length - this.size.height, 0);
    this.offset = clamp(this.offset + (isLive ? -by : by), 0, most);
    if (isLive && wasAtEnd !== (this.offset === 0)) this.loadIn(0);
  }

  page(direction: number): void {
    this.scroll(direction * Math.max(1, this.size.height - 2));
  }

  get hasStops(): boolean {
    return (this.content.stops?.length ?? 0) > 1;
  }

  jump(direction: number): void {
    const { stops = [] } = this.content;
    const next = direction > 0 ? stops.find((at) => at > this.offset) : stops.findLast((at) => at < this.offset);
    this.offset = next ?? this.offset;
  }

  render(): { lines: string[]; corner: string } {
    const { lines, isLive } = this.content;
    const { height } = this.size;
    if (isLive) {
      const top = Math.max(0, lines.length - height - this.offset);
      return {
        lines: lines.slice(top, top + height),
        corner: this.offset > 0 ? dim('scrolled back; PgDn returns') : '',
      };
    }
    this.offset = clamp(this.offset, 0, lines.length - 1);
    return {
      lines: lines.slice(this.offset, this.offset + height),
      corner: position(this.offset, height, lines.length),
    };
  }

  /** Scrolled back, a live screen stands still. */
  private get isReadingBack(): boolean {
    const { isLive, hasMoreAbove } = this.content;
    return this.offset > 0 && isLive === true && !hasMoreAbove;
  }

  private get key(): string {
    return `${this.tab.name} ${JSON.stringify(this.selection?.ref)}`;
  }

  private get content(): Content {
    return this.contents.get(this.key) ?? { lines: [] };
  }

  private startOver(): void {
    [this.offset, this.earlyScroll, this.changedAt] = [0, 0, performance.now()];
  }

  private loadIn(delayMs: number): void {
    this.isOutdated ||= this.isLoading;
    if (this.isLoading || performance.now() + delayMs >= this.dueAt) return;
    clearTimeout(this.timer);
    this.dueAt = performance.now() + delayMs;
    this.timer = setTimeout(() => void this.load(), delayMs);
  }

  private async load(): Promise<void> {
    const { selection, tab, size, key } = this;
    this.dueAt = Number.POSITIVE_INFINITY;
    if (!selection || this.isSuspended) return;
    const wantsHistory = this.offset > 0;
    const loading = load(tab, selection, size, wantsHistory);
    if (!loading) return;
    this.isLoading = true;
    const before = this.contents.get(key);
    const content = await loading.catch((error) => ({ lines: wrap(messageOf(error), size.width, bad) }));
    const hasChanged = before?.lines.join('\n') !== content.lines.join('\n');
    this.contents.delete(key);
    this.contents.set(key, content);
    if (this.contents.size > MAX_REMEMBERED) this.contents.delete(this.contents.keys().next().value ?? '');
    if (key === this.key) {
      this.scroll(this.earlyScroll);
      this.earlyScroll = 0;
    }
    if (hasChanged) this.changedAt = performance.now();
    if (hasChanged || wantsHistory) this.onChange();

    this.isLoading = false;
    const isStill = this.isReadingBack && size.width === this.size.width;
    const delayMs = this.isOutdated ? SETTLE_MS : refreshMs(tab, selection, performance.now() - this.changedAt);
    this.isOutdated = false;
    if (delayMs !== null && !isStill) this.loadIn(delayMs);
  }
}

function load(tab: Tab, selection: Selection | TabSelection, size: Size, wantsHistory: boolean) {
  if (selection.kind === 'planner') return loadPlanner(selection, size, tab === agentTab, wantsHistory);
  return selection.kind === 'section' ? tab.loadSection?.(selection, size) : tab.load(selection, size, wantsHistory);
}

function refreshMs(tab: Tab, selection: Selection | TabSelection, stillMs: number): number | null {
  if (selection.kind === 'planner') return tab === agentTab ? plannerRefreshMs(selection) : null;
  return selection.kind === 'section' ? null : tab.refreshMs(selection, stillMs);
}
