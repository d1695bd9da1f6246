import { isProse, isTestFile, stemOf } from '../../../inspection/file-roles.ts';
import type { Request } from '../../../inspection/request.ts';
import type { TestChange } from '../../../inspection/test-change.ts';
import { importsOf } from '../../../inspection/test-edits.ts';
import { compareTests, passing } from '../../../inspection/test-names.ts';
import type { TestCase } from '../../../test-results/results.ts';
import { someOf } from '../../../text/words.ts';
import type { CheckResult, Sign } from '../../../workflow/state.ts';
import type { TaskOp } from '../../loop/op.ts';
import { mayRunNewTests, type Runs, testCommands } from './test-runs.ts';

// The signs that a check which passed says little: it was flaky, it ran no test, or it passes without the change.

const MAX_NAMES = 10;

export function checkSigns(
  op: TaskOp,
  runs: readonly Runs[],
  change: TestChange,
  request: Request,
  added: readonly string[],
): Sign[] {
  return [
    ...runs.flatMap((run) => [...flaky(run), ...noTests(op, run, request)]),
    ...provesNothing(runs, change, added),
  ];
}

/** The check's result, with how its tests differ from the base's. */
export function withComparison({ check: { result }, base, oldTests, now }: Runs): CheckResult {
  const reference = (base ?? oldTests)?.results;
  if (typeof result.tests !== 'object' || !reference) return result;
  const [before, after] = [reference.tests, now.results?.tests];
  const { gained, lost } = before && after ? compareTests(passing(before), after) : { gained: null, lost: null };
  const some = (tests: Pick<TestCase, 'name'>[] | null) =>
    tests && { names: tests.slice(0, MAX_NAMES).map(({ name }) => name), count: tests.length };
  const { passed, failed, skipped } = reference;
  const counts = base ? { passed, failed, skipped } : null;
  return { ...result, tests: { ...result.tests, base: counts, gained: some(gained), lost: some(lost) } };
}

function flaky({ check, command }: Runs): Sign[] {
  if (!check.result.flaky_log) return [];
  const text = `\`${command}\` failed, and then passed on the same files.`;
  return [{ kind: 'flaky', path: null, text, id: `flaky ${command}` }];
}

function noTests({ run, task }: TaskOp, { command, now }: Runs, request: Request): Sign[] {
  const { passed = 1, failed = 0, skipped = 0 } = now.results ?? {};
  if (passed + failed > 0) return [];
  const text = `\`${command}\` passed, but ran no tests${skipped > 0 ? `: it skipped all ${skipped}` : ''}.`;
  // Where that is how the project stands, one task's answer is enough.
  const isKnown = run.tasks.some(
    (other) => other !== task && other.commit && other.alerts.some((alert) => alert.text === text),
  );
  return [
    {
      kind: 'no_tests',
      path: null,
      text,
      id: `no_tests ${command}`,
      is_minor: request.expectsNoTests || (isKnown && !task.checks.includes(command)),
    },
  ];
}

function provesNothing(
  runs: readonly Runs[],
  { hasNewTests, hasCode, edits }: TestChange,
  added: readonly string[],
): Sign[] {
  const tests = testCommands(runs);
  if (!hasNewTests || !hasCode || tests.length === 0) return [];
  const tried = tests.filter(({ oldCode }) => oldCode);
  const isUnrun = !tests.some(mayRunNewTests);
  if (!isUnrun && (tried.length === 0 || tried.some(({ oldCode }) => !oldCode?.passed))) return [];
  // A test that imports a new file can only have passed without it on what an earlier build left.
  const imports = edits.flatMap(({ after }) => importsOf(after)).flatMap((line) => line.match(/[\w-]+/g) ?? []);
  const fresh = new Set(added.filter((path) => !isTestFile(path) && !isProse(path)).map(stemOf));
  if (!isUnrun && imports.some((word) => fresh.has(stemOf(word)))) return [];
  const paths = edits.filter(({ role, after }) => role === 'tests' && after).map(({ path }) => path);
  const commands = (isUnrun ? tests : tried).map(({ command }) => `\`${command}\``).join(' and ');
  const text = isUnrun
    ? `The new tests in ${someOf(paths, 3)} prove nothing: no more tests pass in ${commands} than on the base.`
    : `The new tests in ${someOf(paths, 3)} pass without the rest of the change: ${commands} passed on the base's code.`;
  return [{ kind: 'proves_nothing', path: paths[0] ?? null, text, id: 'proves_nothing' }];
}
