import { oneLine } from '../text/printable.ts';
import type { Need } from '../workflow/state.ts';

/** Why a task needs an earlier one, as a phrase that follows its id: "task 2 (both change src/crate.ts)". */
export function describeNeed({ kind, via }: Pick<Need, 'kind' | 'via'>): string {
  switch (kind) {
    case 'stated':
      return 'the plan says so';
    case 'file':
      return `both change ${oneLine(via ?? 'a file')}`;
    case 'name':
      return `it adds ${oneLine(via ?? 'a name')}`;
    case 'mention':
      return 'the text refers to it';
    case 'order':
      return "the plan's order";
  }
}
