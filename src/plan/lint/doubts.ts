import { roleOver } from '../captions.ts';
import { givesOrder } from '../checklist/roles.ts';
import { genreOf } from '../layout/genre.ts';
import type { RawTask } from '../layout/raw-task.ts';
import { areOrders, type Series } from '../layout/series.ts';
import type { Section } from '../markdown/sections.ts';
import { type Warning, warningAt } from '../model.ts';

/** Warns when only the numbering says that a series is work, since a history or a pipeline has phases too. */
export function doubtsAbout(series: Series, sections: readonly Section[], tasks: readonly RawTask[]): Warning[] {
  if (isPlanned(series, sections) || tasks.some(({ boxes, done }) => done || boxes.length > 0)) return [];
  const message = 'Nothing shows that the sections taken as tasks are work to do. The document may be no plan.';
  return [warningAt(series[0].line.number, message, 'If it is one, put "Plan" in its title.')];
}

function isPlanned(series: Series, sections: readonly Section[]): boolean {
  const { parent, word } = series.at(-1) ?? series[0];
  const genre = genreOf(sections);
  if (genre === 'plan' || /^us$|story$/.test(word)) return true;
  const over = roleOver(parent)?.section.name;
  // A workflow or a guide has "Steps" too, and they are orders.
  if (genre === 'doubtful') return /implementation|changes|plan|tasks|^build order/.test(over ?? '');
  const starts = new Set(series.map(({ line }) => line));
  const orders = sections.filter(({ parent, name }) => parent && starts.has(parent.line) && givesOrder(name));
  return over !== undefined || areOrders(series) || orders.length * 2 >= series.length;
}
