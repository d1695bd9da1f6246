import { groupBy } from '../../lists.ts';
import { clip } from '../../text/words.ts';
import type { Task } from '../model.ts';
import type { Finding } from './lint.ts';

interface OldTask extends Pick<Task, 'id' | 'title' | 'done'> {
  /** A checklist's item, which may live on as a step of a larger task. */
  isItem: boolean;
}

/** What a restructured plan has lost of the old one. Ids change, so a task is known by its title. */
export function lostTasks(old: readonly OldTask[], tasks: readonly Task[]): Finding[] {
  const byTitle = groupBy(tasks, ({ title }) => wordsOf(title));
  const text = old.some(({ isItem }) => isItem) ? ` ${tasks.map((task) => wordsOf(task.text)).join(' ')} ` : '';
  return old.flatMap(({ id, title, done, isItem }): Finding[] => {
    const words = wordsOf(title);
    const kept = byTitle.get(words)?.shift();
    const name = `Task ${id} of the old plan, "${clip(title, 200)}",`;
    if (!kept) {
      if (words === '' || (isItem && text.includes(` ${words} `))) return [];
      const cure = 'Put it back, with the same title word for word.';
      return [{ line: 1, severity: 'error', message: `${name} is missing.`, cure }];
    }
    if (kept.done === done) return [];
    const [message, cure] = done
      ? [`${name} is done, and would be built again.`, 'End its heading with ✅.']
      : [`${name} is not done, and would never be built.`, 'Take the done mark off its heading.'];
    return [{ line: kept.line, severity: 'error', message, cure }];
  });
}

function wordsOf(text: string): string {
  return (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ');
}
