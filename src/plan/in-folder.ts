import { cd, wayUp } from './checks/allow-list.ts';
import type { Plan } from './model.ts';

/** Takes a plan that is written relative to a subfolder, and makes its files and checks relative to the root. */
export function fromRoot(plan: Plan, folder: string): Plan {
  const toRoot = `${cd(wayUp(folder))} && `;
  const tasks = plan.tasks.map((task) => ({
    ...task,
    files: task.files.map((file) => ({ ...file, path: pathFromRoot(file.path, folder) })),
    checks: task.checks.map((command) =>
      command.startsWith(toRoot) ? command.slice(toRoot.length) : inFolder(command, folder),
    ),
  }));
  return { ...plan, tasks };
}

/** The shell command that runs this one in a subfolder. */
export function inFolder(command: string, folder: string): string {
  if (folder === '') return command;
  // "cd a && b || c" would run c at the root if the folder is missing.
  return /[;|&\n]/.test(command.replaceAll('&&', ''))
    ? `${cd(folder)} || exit; ${command}`
    : `${cd(folder)} && ${command}`;
}

function pathFromRoot(path: string, folder: string): string {
  if (/^[/~]/.test(path)) return path;
  const names: string[] = [];
  for (const name of `${folder}/${path}`.split('/')) {
    if (name === '..' && names.length > 0 && names.at(-1) !== '..') names.pop();
    else if (name !== '.') names.push(name);
  }
  return names.join('/');
}
