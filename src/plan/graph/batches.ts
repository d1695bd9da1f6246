import type { Plan } from '../model.ts';

const NEEDS_NOTHING =
  /^[\s>*_-]{0,12}(?:depends on|dependencies|blocked by)[*_]{0,2} ?[:：][*_]{0,2} ?(?:none|nothing|n\/a|[-—–])[\s.*_]*$/im;

/**
 * For each task, the batch in which the plan declares it independent of the others. `*` is for one that names all that
 * it needs. Sharing no file proves nothing, since a task often uses what an earlier one defines.
 */
export function batchesOf({ tasks, groups, format }: Plan): (string | null)[] {
  let run = 0;
  return tasks.map(({ group, parallel, dependsOn, text }, index) => {
    const before = tasks[index - 1];
    if (!before?.parallel || before.group !== group) run = index;
    if (groups[group ?? -1]?.kind === 'wave' || format === 'backlog-md') return `group ${group}`;
    if (parallel) return `run ${run}`;
    // In a checklist, "(depends on T012)" adds to the order of the list and does not replace it.
    const namesAll = format === null && (dependsOn.length > 0 || NEEDS_NOTHING.test(text));
    return namesAll ? '*' : null;
  });
}
