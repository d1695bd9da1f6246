import { clip } from '../../text/words.ts';
import type { FileRef, Plan, Task } from '../model.ts';
import type { Finding } from './lint.ts';
import { isMissing, scriptsRunBy } from './missing-scripts.ts';
import { type Checkout, isPlainPath, joinPath, Made } from './missing-work.ts';

const MODIFIES =
  /^(?:modif|edit|update|change|rewrite|extend|append|refactor|rework|fix|ändern|изменить|修改|変更|修正|수정)/;
const MAY_BE_NEW =
  /\b(?:creat(?:e|ed|ing)|new file|generated|(?:if|when) (?:it )?(?:is )?(?:missing|absent|exists|present))\b/i;
const OR_ANOTHER = /^[^ ]* ?[(（]?(?:or\b|或)/;
const NOBODY = 'and neither this task nor an earlier one';

/**
 * Warns of the files that a plan modifies and the scripts that it runs, where they neither exist nor are made in time.
 * What is in doubt gets no warning. `plan` is as written, and `folder` is the package that it speaks from.
 */
export function missingFindings(
  { plan, text, folder = '' }: { plan: Plan; text: string; folder?: string },
  checkout: Checkout,
): Finding[] {
  const lines = text.split(/\r\n?|\n/);
  const homes = [...new Set([folder, '', ...foldersNamedIn(plan.header, checkout)])];
  const made = new Made();
  const warned = new Set<string>();
  return plan.tasks.flatMap((task) => {
    const modified = task.files.filter((file) => mustExist(file, task));
    made.begin(
      task,
      task.files.filter((file) => !modified.includes(file)),
    );
    const missing = task.done ? [] : missingIn(task, modified, { homes, made, checkout });
    made.end(task);
    return missing
      .filter(({ name }) => !warned.has(name) && warned.add(name))
      .map(({ name, message, cure }): Finding => {
        const own = lines.slice(task.line - 1, task.line + task.text.split('\n').length);
        const line =
          task.line +
          Math.max(
            0,
            own.findIndex((one) => one.includes(name)),
          );
        return { line, severity: 'warning', message: `Task ${task.address} ${message}`, cure };
      });
  });
}

function missingIn(
  task: Task,
  modified: FileRef[],
  { homes, made, checkout }: { homes: string[]; made: Made; checkout: Checkout },
) {
  const commands = [
    ...task.checks,
    ...task.leftOut.flatMap(({ command, reason }) => (/\bfolder\b/.test(reason) ? [] : command)),
  ];
  const scripts = commands.flatMap(scriptsRunBy);
  const isAbsent = (path: string, folders: string[]) =>
    !made.has(path) &&
    folders.every((folder) => {
      const place = joinPath(folder, path);
      return place !== null && !checkout.has(place) && !made.has(place);
    });
  // A task that runs its checks in a package may well name its files from there.
  const entered = commands.flatMap((command) => /^cd ([\w./@-]+) /.exec(command)?.[1] ?? []);
  const ofFiles = modified
    .map(({ path }) => path.replace(/[:#].*/, ''))
    .filter((path) => isPlainPath(path) && isAbsent(path, [...homes, ...entered]))
    .map((name) => ({
      name,
      message: `modifies ${clip(name, 200)}, which does not exist, ${NOBODY} creates it.`,
      cure: 'Correct the path, or list the file under "Create:".',
    }));
  const ofScripts = scripts
    .filter((script) => {
      const folders = homes
        .map((home) => joinPath(home, script.folder))
        .filter((one) => one !== null)
        .filter(checkout.has);
      if (folders.length === 0) return false;
      if (script.runner === null) return isAbsent(script.name, folders);
      return folders.every((one) => isMissing(script, one, checkout, made));
    })
    .map(({ name, runner }) => ({
      name,
      message: runner
        ? `runs the ${runner.program} ${runner.noun} "${clip(name, 200)}", which does not exist, ${NOBODY} adds it.`
        : `runs ${clip(name, 200)}, which does not exist, ${NOBODY} creates it.`,
      cure: `Correct the command, or have a task ${runner ? `add the ${runner.noun} and list ${runner.files.at(-1)}` : 'list the script'} under "Files:".`,
    }));
  return [...ofFiles, ...ofScripts];
}

function mustExist({ action, path, optional }: FileRef, { text }: Task): boolean {
  if (optional || !MODIFIES.test(action) || /creat|new|add/.test(action)) return false;
  const item = text
    .split('\n')
    .find((line, index) => index > 0 && line.includes(path) && line.toLowerCase().includes(action));
  const [before = '', after = ''] = item?.split(path) ?? [];
  // In "`lib/en.js`, `ko.js`" the second name is short for a path, and after an arrow comes a file's new name.
  const isShort = !path.includes('/') && /`[^`]+`/.test(`${before.replace(/`$/, '')}${after.replace(/^[^`]*`/, '')}`);
  return !isShort && !/→|->/.test(before) && !MAY_BE_NEW.test(before + after) && !OR_ANOTHER.test(after);
}

/** A plan's opening may say that all paths are from `apps/web`. */
function foldersNamedIn(header: string, checkout: Checkout): string[] {
  const names = [...header.matchAll(/`(?:cd )?([\w@-][\w./@-]{0,200})`/g)].map(([, name = '']) => name);
  return names.filter((name) => checkout.has(`${name}/`)).slice(0, 20);
}
