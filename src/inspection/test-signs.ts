import type { TestCase, TestResults } from '../test-results/results.ts';
import { clip, count, someOf } from '../text/words.ts';
import type { Sign } from '../workflow/state.ts';
import { holdsTests } from './file-roles.ts';
import type { Request } from './request.ts';
import type { StepChange, TestChange } from './test-change.ts';
import { addedSkips, countAssertions, declaredTests, extentOf, hunksOf } from './test-edits.ts';
import { compareTests, isLike, type LostTest, passing, titleOf } from './test-names.ts';

// The signs that a task has weakened the tests, from what the runs showed and, failing that, from the files.

const MAX_FILES = 8;
/** Bounds the search for a test's file, and for its new name. */
const MAX_TRACED = 500;

/** One run of a check's command on some tree. */
export interface Outcome {
  passed: boolean;
  results: TestResults | null;
}

/** All that is known of one check that has passed on the task's tree. */
export interface CheckRuns {
  command: string;
  now: Outcome;
  base?: Outcome;
  /** With the base's tests and test settings on the task's code. */
  oldTests?: Outcome;
  /** With the task's tests on the base's code. */
  oldCode?: Outcome;
}

export interface TestFacts {
  change: TestChange;
  runs: readonly CheckRuns[];
  /** The tests that failed in the task's earlier rounds. */
  failedBefore: readonly TestCase[];
  request: Request;
}

/** `isHarmless`: the test still passes in its old form, and another has taken its place. */
type Loss = LostTest & { isHarmless: boolean; passedOn: 'base' | 'never' | 'unknown' };

export function weakenedSigns(facts: TestFacts): Sign[] {
  const { change, runs, request } = facts;
  const losses = uniqueBy([...runs.flatMap((run) => lossesIn(run, facts)), ...evaded(facts)], ({ name }) => name);
  const lost = [...losses, ...undeclared(facts, losses)];
  const signs = [
    ...lossSigns(lost, request),
    ...change.steps.map((step) => stepSign(step, facts)),
    ...runs.flatMap((run) => [...countSigns(run, facts), ...brokenSigns(run, lost, facts)]),
    ...textSigns(facts, lost),
  ];
  return uniqueBy(signs, ({ id }) => id);
}

/** The tests that should pass now. Where the base was not run, those of a mixed tree stand in. */
function referenceOf({ base, oldTests, oldCode }: CheckRuns): TestCase[] | null {
  const tests = (base ?? oldTests ?? oldCode)?.results?.tests;
  return tests ? passing(tests) : null;
}

function lossesIn(run: CheckRuns, facts: TestFacts): Loss[] {
  const [before, now] = [referenceOf(run), run.now.results?.tests];
  if (!before || !now) return [];
  const { lost, gained } = compareTests(before, now);
  // A test may have moved to another check.
  const elsewhere = new Set(facts.runs.flatMap((other) => (other === run ? [] : passingNames(other.now))));
  const stillPass = new Set(passingNames(run.oldTests));
  return lost
    .filter(({ name }) => !elsewhere.has(name))
    .map((test, index) => {
      const file = test.file ?? (index < MAX_TRACED ? fileOf(test, facts.change) : null);
      const isReplaced = stillPass.has(test.name) && gained.length >= lost.length;
      const isReworded =
        index < MAX_TRACED && facts.request.changesTests(file) && gained.some((one) => isLike(one, test));
      return { ...test, file, passedOn: 'base', isHarmless: test.fate === 'gone' && (isReplaced || isReworded) };
    });
}

/** The task's own tests that failed, and were then taken out and not mended. */
function evaded({ runs, failedBefore, change }: TestFacts): Loss[] {
  if (!runs.every(({ now }) => now.results?.tests)) return [];
  const now = uniqueBy(
    runs.flatMap((run) => run.now.results?.tests ?? []),
    ({ file, name }) => `${file} ${name}`,
  );
  const fresh = compareTests(
    runs.flatMap((run) => referenceOf(run) ?? []),
    now,
  ).gained;
  return compareTests(failedBefore, now)
    .lost.slice(0, MAX_TRACED)
    .filter((test) => test.fate === 'skipped' || (test.fate === 'gone' && !fresh.some((one) => isLike(one, test))))
    .map((test) => ({ ...test, file: test.file ?? fileOf(test, change), passedOn: 'never', isHarmless: false }));
}

/** Tests that have gone from the files, and that no run has told of. */
function undeclared({ change, runs, request }: TestFacts, known: readonly Loss[]): Loss[] {
  const edits = change.edits.filter(({ role }) => role === 'tests');
  const declared = (side: 'before' | 'after') =>
    edits.flatMap((edit) =>
      declaredTests(edit[side]).map((name): TestCase => ({ name, file: edit.path, status: 'passed' })),
    );
  const ran = runs.flatMap((run) => referenceOf(run) ?? []);
  const [files, titles] = [new Set([...ran, ...known].map(({ file }) => file)), new Set(ran.map(titleOf))];
  // A file of which a run knows one test is that run's to judge, since a title may be made at run time.
  for (const { name, file } of declared('before')) if (titles.has(name)) files.add(file);
  const { lost, gained } = compareTests(declared('before'), declared('after'));
  const isMoved = (text: string | null) => edits.some(({ before, after }) => before === null && after === text);
  const scripts = edits
    .filter(
      ({ path, before, after }) =>
        after === null && holdsTests(path) && declaredTests(before).length === 0 && !isMoved(before),
    )
    .map(({ path }): LostTest => ({ name: path, file: path, fate: 'gone' }));
  return [...lost, ...scripts]
    .filter(({ file }) => !files.has(file))
    .map((test, index) => {
      const isReplaced = request.changesTests(test.file) && gained.length >= lost.length + scripts.length;
      const isHarmless = isReplaced || (index < MAX_TRACED && gained.some((one) => isLike(one, test)));
      return { ...test, passedOn: 'unknown', isHarmless };
    });
}

function lossSigns(losses: readonly Loss[], request: Request): Sign[] {
  const asked = new Set(request.removedAmong(losses));
  const files = [...new Set(losses.map(({ file }) => file))];
  const groups = new Map<string, Loss[]>();
  for (const loss of losses) {
    const place = files.length > MAX_FILES ? '' : loss.file;
    const key = JSON.stringify([place, loss.fate, loss.passedOn, loss.isHarmless, asked.has(loss)]);
    groups.set(key, groups.get(key) ?? []);
    groups.get(key)?.push(loss);
  }
  return [...groups.values()].flatMap(([first, ...others]) => {
    if (!first) return [];
    const tests = [first, ...others];
    const paths = [...new Set(tests.flatMap(({ file }) => file ?? []))];
    const is = tests.length === 1 ? 'is' : 'are';
    const which = {
      base: ' that passed on the base',
      never: ' that failed in an earlier round',
      unknown: ' of the base',
    };
    const fate = {
      gone: `${is} gone or not run`,
      skipped: `${is} now skipped`,
      failed: `${is} now failing, yet the check passes`,
    };
    const why = asked.has(first) ? ', as the task asks' : first.isHarmless ? ', perhaps renamed' : '';
    const where = paths.length > 0 ? ` in ${someOf(paths, 3)}` : '';
    const text = `${count(tests.length, 'test')}${where}${which[first.passedOn]} ${fate[first.fate]}${why}: ${namesOf(tests)}.`;
    return weakened(first.file, text, asked.has(first) || first.isHarmless);
  });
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
function brokenSigns(run: CheckRuns, lost: readonly Loss[], { change, request }: TestFacts): Sign[] {
  const { command, base, oldTests } = run;
  if (!base || !oldTests || oldTests.passed) return [];
  const [before, then] = [base.results?.tests, oldTests.results?.tests];
  const told = new Set(lost.map(({ name }) => name));
  const broken = before && then ? compareTests(passing(before), then).lost : [];
  if (broken.length > 0) {
    const byFile = new Map<string | null, LostTest[]>();
    for (const test of broken.filter(({ name }) => !told.has(name)).slice(0, MAX_TRACED)) {
      const file = test.file ?? fileOf(test, change);
      byFile.set(file, [...(byFile.get(file) ?? []), test]);
    }
    // Where a test file does not load or compile, the runner's other tests go down with it.
    const touched = [...byFile].filter(([file]) => file !== null && change.paths.has(file));
    const groups = touched.length > 0 ? touched : [...byFile];
    return groups.slice(0, MAX_FILES).map(([file, tests]) => {
      const [path, others] = file !== null && change.paths.has(file) ? [file, [file]] : [null, editedPaths(change)];
      const text = `${count(tests.length, 'test')} of the base ${tests.length === 1 ? 'passes' : 'pass'} on the new code only because ${someOf(others, 3)} changed: ${namesOf(tests)}.`;
      return weakened(
        path ?? others[0] ?? null,
        text,
        others.every((one) => request.changesTests(one)),
      );
    });
  }
  // With every old test passing, what fails is such as a floor on coverage, which the new tests are there to meet.
  const isExplained =
    before &&
    then &&
    then.length > 0 &&
    !change.redefined.has(command) &&
    change.edits.every(({ role }) => role === 'tests');
  if (!base.passed || isExplained) return [];
  const paths = editedPaths(change);
  const text = `\`${command}\` fails on the new code with the base's ${someOf(paths, 5)}, which the task changed.`;
  const gone = new Set(request.removedAmong(lost).map(({ file }) => file));
  const isAsked = (path: string) =>
    gone.has(path) || request.changesTests(path) || (!holdsTests(path) && request.mentions(path));
  return [weakened(paths[0] ?? null, text, paths.every(isAsked))];
}

/** What only the text shows: a skip in a file that no run names, fewer assertions, and a CI job that tests less. */
function textSigns({ change, runs, request }: TestFacts, lost: readonly Loss[]): Sign[] {
  const titles = new Set(runs.flatMap((run) => (run.now.results?.tests && referenceOf(run)) || []).map(titleOf));
  const edits = change.edits.filter(({ path, role }) => role === 'tests' && !lost.some(({ file }) => file === path));
  const signs = edits.flatMap((edit) => {
    const [skip] = declaredTests(edit.before).some((title) => titles.has(title)) ? [] : addedSkips(edit);
    if (!skip) return [];
    const isAsked = request.removedAmong([{ name: declaredTests(skip)[0] ?? '', file: edit.path }]).length > 0;
    return weakened(edit.path, `${edit.path} now skips tests: \`${clip(skip, 120)}\`.`, isAsked);
  });
  const thinned = edits.filter(
    ({ before, after }) => after !== null && countAssertions(before) > countAssertions(after),
  );
  const total = (side: 'before' | 'after') => edits.reduce((sum, edit) => sum + countAssertions(edit[side]), 0);
  for (const { path, before, after } of total('before') > total('after') ? thinned.slice(0, MAX_FILES) : []) {
    const text = `${path} had ${count(countAssertions(before), 'assertion')}, and now has ${countAssertions(after)}.`;
    signs.push(weakened(path, text, true));
  }
  for (const edit of change.ci.filter(({ before }) => before !== null)) {
    const hunks = hunksOf(edit);
    const runsTests = (line: string) =>
      /^\s*(?:- )?(?:run:)?\s*(?:npm|pnpm|yarn|make|go|cargo|uv|python3?|pytest)\b.*test/.test(line) ||
      /run:.*test/.test(line);
    const [removed = [], added = []] = (['removed', 'added'] as const).map((side) =>
      hunks.flatMap((hunk) => hunk[side]),
    );
    const lenient = added.find(
      (line) =>
        /(?:continue-on-error|allow_failure): true|\bif: false/.test(line) || (runsTests(line) && line.includes('||')),
    );
    const dropped = removed.filter(runsTests).length > added.filter(runsTests).length && removed.find(runsTests);
    if (!lenient && !dropped) continue;
    const how = lenient
      ? `now has \`${clip(lenient.trim(), 120)}\``
      : `no longer has \`${clip(String(dropped).trim(), 120)}\``;
    signs.push(weakened(edit.path, `CI may test less: ${edit.path} ${how}.`, request.mentions(edit.path)));
  }
  return signs;
}

/** The files that can have changed what an old test does. */
function editedPaths({ edits, steps }: TestChange): string[] {
  const edited = edits.filter((edit) => extentOf(edit) !== 'additions');
  return [...new Set([...steps, ...edited].map(({ path }) => path))];
}

function fileOf(test: Pick<TestCase, 'name'>, { edits }: TestChange): string | null {
  // A subtest's name may be made at run time, so its parents' are tried too.
  for (const part of test.name.split(' > ').reverse()) {
    const edit = edits.find(
      ({ role, before, after }) => role === 'tests' && declaredTests(before ?? after).includes(part),
    );
    if (edit) return edit.path;
  }
  return null;
}

function passingNames(outcome: Outcome | undefined): string[] {
  return passing(outcome?.results?.tests ?? []).map(({ name }) => name);
}

export function namesOf(tests: readonly Pick<TestCase, 'name'>[]): string {
  return someOf(
    tests.map(({ name }) => `"${clip(name, 100)}"`),
    5,
  );
}

function weakened(path: string | null, text: string, isMinor: boolean): Sign {
  return { kind: 'tests_weakened', path, text, id: text, is_minor: isMinor };
}

function uniqueBy<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  const seen = new Set<string>();
  return items.filter((item) => !seen.has(keyOf(item)) && seen.add(keyOf(item)));
}
