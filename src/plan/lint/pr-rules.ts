import { isOpenPrLine } from '../layout/headings.ts';
import type { RawTask } from '../layout/raw-task.ts';
import { indexOfLine, type Line } from '../markdown/lines.ts';
import { errorAt, type Group, type Plan, type Task, type Warning, warningAt } from '../model.ts';

const PR_LINE = '→ Open PR: "Title"';

/** Where a plan with `## PR N:` sections breaks their form. */
export function prWarnings({ plan, rawTasks, lines }: { plan: Plan; rawTasks: RawTask[]; lines: Line[] }): Warning[] {
  const prs = plan.groups.filter(({ kind }) => kind === 'pr');
  const prLines = lines.filter(isOpenPrLine).map(({ number }) => number);
  if (prs.length === 0) {
    const cure = 'Put the tasks under "## PR 1: Title", or remove the line.';
    return prLines.map((line) => warningAt(line, 'This line is in no PR section, so it opens no pull request.', cure));
  }
  const sections = [...numbering(prs, 'PR'), ...closingLines(prs, plan, prLines)];
  // A checklist's items have ids of their own kind, and no steps.
  if (!lines[indexOfLine(lines, plan.tasks[0]?.line ?? 0)]?.heading) return sections;
  const aboutIds = plan.warnings.filter(({ message }) => message.startsWith('Task id'));
  const reported = new Set(aboutIds.map(({ line }) => line));
  return [
    ...sections,
    ...numbering(plan.tasks, 'Task').filter(({ line }) => !reported.has(line)),
    ...plan.tasks.flatMap((task, index) => stepWarnings(task, rawTasks[index])),
  ];
}

/** An id is also right if it follows the one before it, so that one slip gives one finding. */
function numbering(entries: readonly { id: string; line: number }[], word: 'PR' | 'Task' | 'Step'): Warning[] {
  const rule = {
    PR: 'PR sections from 1',
    Task: 'tasks from 1, counting on across PR sections',
    Step: 'the steps of each task from 1',
  }[word];
  return entries.flatMap(({ id, line }, index) => {
    const follows = index > 0 && Number(id) === Number(entries[index - 1]?.id) + 1;
    if (/^\d+$/.test(id) && (follows || Number(id) === index + 1)) return [];
    return [errorAt(line, `${word} ${id} is out of sequence: ${word} ${index + 1} belongs here.`, `Number ${rule}.`)];
  });
}

function closingLines(prs: readonly Group[], { tasks, groups }: Plan, prLines: readonly number[]): Warning[] {
  const lastTasks = new Map(tasks.map((task) => [groups[task.group ?? -1], task]));
  let next = 0;
  return prs.flatMap((pr, index) => {
    const own: number[] = [];
    for (let line = prLines[next]; line && line < (prs[index + 1]?.line ?? Infinity); line = prLines[++next]) {
      if (line > pr.line) own.push(line);
    }
    const last = own.pop();
    if (!last) return [errorAt(pr.line, `PR ${pr.id} has no "→ Open PR" line.`, `End the section with: ${PR_LINE}`)];
    const warnings = own.map((line) =>
      errorAt(line, `PR ${pr.id} has another "→ Open PR" line below.`, 'Keep one, at the end of the section.'),
    );
    if (last < (lastTasks.get(pr)?.line ?? 0)) {
      const cure = "Move it below the section's last task, or start a new PR section after it.";
      warnings.push(errorAt(last, `This "→ Open PR" line is not at the end of PR ${pr.id}.`, cure));
    }
    if (pr.prTitle === null)
      warnings.push(errorAt(last, 'This "→ Open PR" line has no title.', `Write it as: ${PR_LINE}`));
    return warnings;
  });
}

function stepWarnings({ address, line, commitMessage }: Task, rawTask: RawTask | undefined): Warning[] {
  const steps = (rawTask?.passages() ?? []).filter(({ number, isNamed }) => number !== null && isNamed);
  const [verify, commit] = [steps.at(-2), steps.at(-1)];
  const cure = 'End the task with "**Step N: Verify**" and then "**Step N+1: Commit**".';
  const numbers = steps.map(({ number, line }) => ({ id: String(number), line }));
  const warnings = numbering(numbers, 'Step');
  if (!commit) return [errorAt(line, `Task ${address} has no Verify and Commit steps.`, cure)];
  if (!/\bcommit\b/i.test(commit.title) || /^verif/i.test(commit.title)) {
    warnings.push(errorAt(line, `Task ${address} does not end with a Verify step and then a Commit step.`, cure));
  } else if (!verify || !/\bverif/i.test(verify.title)) {
    warnings.push(errorAt(line, `Task ${address} has no Verify step right before its Commit step.`, cure));
  } else if (commitMessage === null) {
    const message = `Task ${address} gives no commit message, so klique will make one.`;
    warnings.push(warningAt(commit.line, message, 'Add a shell fence with: git commit -m "feat: ..."'));
  }
  return warnings;
}
