import { groupBy, uniqueBy } from '../lists.ts';
import { clip, count, someOf } from '../text/words.ts';
import type { Sign } from '../workflow/state.ts';
import { holdsTests, isTestFile } from './file-roles.ts';
import { findLosses, type Loss, lossSigns } from './lost-tests.ts';
import type { StepChange, TestChange } from './test-change.ts';
import { disarms, extentOf, followsRename } from './test-edits.ts';
import {
  type CheckRuns,
  fileOf,
  MAX_FILES,
  MAX_TRACED,
  namesOf,
  referenceOf,
  type TestFacts,
  weakened,
} from './test-facts.ts';
import { compareTests } from './test-names.ts';
import { textSigns } from './text-signs.ts';

// The signs that a task has weakened the tests, from what the runs showed and, failing that, from the files.

export function weakenedSigns(facts: TestFacts): Sign[] {
  const { change, runs, request } = facts;
  const lost = findLosses(facts);
  const signs = [
    ...lossSigns(lost, request),
    ...change.steps.map((step) => stepSign(step, facts)),
    ...runs.flatMap((run) => [...countSigns(run, facts), ...brokenSigns(run, lost, facts)]),
    ...textSigns(facts, lost),
  ];
  if (signs.length === 0) signs.push(...runs.flatMap(newlySkipped), ...onlyTestsMended(facts));
  return uniqueBy(signs, ({ id }) => id);
}

function stepSign({ command, path, script, before, after }: StepChange, { runs, request }: TestFacts): Sign {
  const quote = (lines: string[], others: string[]) =>
    clip(lines.filter((line) => !others.includes(line)).join('; '), 200);
  const [removed, added] = [quote(before, after), quote(after, before)];
  const how = [removed && `no longer runs \`${removed}\``, added && `now runs \`${added}\``]
    .filter(Boolean)
    .join(', and ');
  const text = `What \`${command}\` runs was changed: ${script ? `"${script}" in ${path}` : path} ${how}.`;
  const wasBroken = runs.some(
    (run) =>
      run.command === command &&
      run.base?.passed === false &&
      run.oldTests?.passed !== true &&
      (run.base.results?.failed ?? 0) === 0,
  );
  return weakened(path, text, request.changesScript(path, script) || wasBroken);
}

/** What the numbers show where names do not. */
function countSigns(run: CheckRuns, { request }: TestFacts): Sign[] {
  const [now, base] = [run.now.results, run.base?.results];
  const hasNames = Boolean(now?.tests && referenceOf(run));
  const known = new Set((run.base?.results?.tests ?? referenceOf(run) ?? []).map(({ name }) => name));
  const failing = now?.tests?.filter(({ name, status }) => status === 'failed' && !known.has(name));
  const failed = failing?.length ?? (now?.failed ?? 0) - (base?.failed ?? 0);
  const signs: Sign[] = [];
  if (failed > 0) {
    const text = `\`${run.command}\` passes although ${count(failed, 'test')} failed${failing ? `: ${namesOf(failing)}` : ''}.`;
    signs.push(weakened(failing?.[0]?.file ?? null, text, false));
  }
  if (!hasNames && base && base.passed > (now?.passed ?? 0)) {
    const text = `\`${run.command}\` passed ${count(base.passed, 'test')} on the base, and now ${now ? `passes ${now.passed}` : 'tells of none'}.`;
    signs.push(weakened(null, text, now !== null && request.removedAmong([{ name: '', file: null }]).length > 0));
  }
  return signs;
}

/** The base's tests fail on the new code, so the task passes only because it changed them. */
function brokenSigns(run: CheckRuns, lost: readonly Loss[], { change, request, code }: TestFacts): Sign[] {
  const { command, base, oldTests } = run;
  if (!base || !oldTests || oldTests.passed) return [];
  const edited = editedPaths(change);
  const mayChange = (path: string) => {
    const edit = change.edits.find((one) => one.path === path);
    if (edit && code && followsRename(edit, code)) return true;
    return edit && disarms(edit) ? request.saysToChangeTests(path) : request.changesTests(path);
  };
  const [before, then] = [base.results?.tests && referenceOf(run), oldTests.results?.tests];
  const failingNow = run.now.results?.tests?.filter(({ status }) => status === 'failed') ?? [];
  const told = new Set([...lost, ...failingNow].map(({ name }) => name));
  const broken = before && then ? compareTests(before, then).lost : [];
  if (broken.length > 0) {
    const untold = broken.filter(({ name }) => !told.has(name)).slice(0, MAX_TRACED);
    const byFile = groupBy(untold, (test) => test.file ?? fileOf(test, change));
    // Where a test file does not load or compile, the runner's other tests go down with it.
    const touched = [...byFile].filter(([file]) => file !== null && edited.includes(file));
    const groups = touched.length > 0 ? touched : [...byFile];
    return groups.slice(0, MAX_FILES).map(([file, tests]) => {
      const [path, others] = file !== null && edited.includes(file) ? [file, [file]] : [null, edited];
      const text = `${count(tests.length, 'test')} of the base ${tests.length === 1 ? 'passes' : 'pass'} on the new code only because ${someOf(others, 3)} changed: ${namesOf(tests)}.`;
      const isAsked = (one: string) => (isNewTestFile(one, change) ? request.saysToChangeTests(one) : mayChange(one));
      return weakened(path ?? others[0] ?? null, text, others.every(isAsked));
    });
  }
  // With every old test passing, what fails is such as a floor on coverage, which the new tests are there to meet.
  const isExplained =
    before &&
    then &&
    then.length > 0 &&
    !change.redefined.has(command) &&
    change.edits.every(({ role }) => role === 'tests');
  // A command that cannot work before the task says nothing of its settings, but an old test is still to pass.
  const paths = base.passed ? edited : edited.filter(holdsTests);
  if (paths.length === 0 || isExplained) return [];
  const text = `\`${command}\` fails on the new code with the base's ${someOf(paths, 5)}, which the task changed.`;
  const gone = new Set(request.removedAmong(lost).map(({ file }) => file));
  const isAsked = (path: string) => gone.has(path) || mayChange(path) || (!holdsTests(path) && request.mentions(path));
  return [weakened(paths[0] ?? null, text, paths.every(isAsked))];
}

function newlySkipped({ base, now }: CheckRuns): Sign[] {
  const known = new Set(base?.results?.tests?.map(({ name }) => name));
  const skipped = now.results?.tests?.filter(({ name, status }) => status === 'skipped' && !known.has(name)) ?? [];
  if (!base?.results?.tests || skipped.length === 0) return [];
  const text = `The task adds ${count(skipped.length, 'test')} that the runner skips: ${namesOf(skipped)}.`;
  return [weakened(skipped[0]?.file ?? null, text, true)];
}

/** The test may have been wrong, or may have been bent to the code. Only a reader can tell. */
function onlyTestsMended({ mended, failedBefore }: TestFacts): Sign[] {
  if (failedBefore.length === 0 || mended.length === 0 || !mended.every(isTestFile)) return [];
  const text = `Tests failed, and passed once only ${someOf(mended, 3)} had changed: ${namesOf(failedBefore)}.`;
  return [weakened(mended[0] ?? null, text, true)];
}

/** The files that can have changed what an old test does. */
function editedPaths({ edits, steps }: TestChange): string[] {
  const edited = edits.filter((edit) => extentOf(edit) !== 'additions');
  return [...new Set([...steps, ...edited].map(({ path }) => path))];
}

/** A task that lists such a file asks for new tests, and not for a change to what the old ones do. */
function isNewTestFile(path: string, { edits }: TestChange): boolean {
  return edits.some((edit) => edit.path === path && edit.role === 'tests' && edit.before === null);
}
