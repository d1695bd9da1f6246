import type { Plan } from './model.ts';

/** What `klique plan show --json` prints. Scripts rely on these keys: add to them, rename none. */
export function planJson({ title, goal, format, groups, tasks, warnings }: Plan) {
  return {
    title,
    goal,
    format,
    groups: groups.map(({ kind, id, title, line, prTitle }) => ({ kind, id, title, line, pr_title: prTitle })),
    tasks: tasks.map((task) => ({
      id: task.id,
      address: task.address,
      title: task.title,
      line: task.line,
      group: task.group,
      done: task.done,
      done_because: task.doneBecause ?? null,
      optional: task.optional ?? false,
      parallel: task.parallel ?? false,
      depends_on: task.dependsOn,
      files: task.files.map(({ action, path, lines }) => ({ action, path, lines })),
      steps: task.steps,
      checks: task.checks,
      left_out: task.leftOut,
      ends_red: task.endsRed,
      outward: task.outward,
      acceptance: task.acceptance,
      to_verify: task.toVerify ?? [],
      reviews: task.reviews ?? null,
      commit_message: task.commitMessage,
      text: task.text,
    })),
    warnings: warnings.map(({ line, message }) => ({ line, message })),
  };
}
