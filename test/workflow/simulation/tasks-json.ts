import type { OutlineDelivery } from '../../../src/workflow/events.ts';
import type { Random } from './random.ts';

type Entry = NonNullable<OutlineDelivery['tracked']>;

/** The file that both klique and the person write. It is missing until one of them does. */
export class TasksJson {
  /** Sections whose `completed` the person has taken back. */
  readonly reopened = new Set<string>();
  private readonly entries = new Map<string, Entry>();

  /** A section that the file lacks is pending, and blocked by the one before. */
  read(ids: readonly string[]): Entry[] | null {
    if (this.entries.size === 0) return null;
    return ids.map((id, index) => {
      const before = ids.slice(Math.max(0, index - 1), index);
      const { marked, blocked_by: blockers } = this.entries.get(id) ?? { marked: 'pending', blocked_by: before };
      return { marked, blocked_by: blockers.filter((other) => ids.includes(other)) };
    });
  }

  statusOf(id: string): Entry['marked'] {
    return this.entries.get(id)?.marked ?? 'pending';
  }

  mark(ids: readonly string[], id: string, marked: Entry['marked']): void {
    if (!ids.includes(id)) return;
    ids.forEach((each, index) => {
      const entry = this.entries.get(each) ?? {
        marked: 'pending',
        blocked_by: ids.slice(Math.max(0, index - 1), index),
      };
      this.entries.set(each, each === id ? { ...entry, marked } : entry);
    });
  }

  toggle(ids: readonly string[], id: string): void {
    const wasCompleted = this.statusOf(id) === 'completed';
    if (wasCompleted) this.reopened.add(id);
    this.mark(ids, id, wasCompleted ? 'pending' : 'completed');
  }

  /** Any order without a cycle: chains, diamonds, independent sections, and one that waits for a later one. */
  rewire(ids: readonly string[], random: Random): void {
    const order = random.chance(0.25) ? ids.toReversed() : ids;
    order.forEach((id, index) => {
      const blockers = order.slice(0, index).filter(() => random.chance(0.6));
      this.entries.set(id, { marked: this.statusOf(id), blocked_by: blockers });
    });
  }
}
