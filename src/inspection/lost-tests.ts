import { groupBy, uniqueBy } from '../lists.ts';
import type { TestCase } from '../test-results/results.ts';
import { count, someOf } from '../text/words.ts';
import type { Sign } from '../workflow/state.ts';
import { holdsTests } from './file-roles.ts';
import type { Request } from './request.ts';
import { declaredTests, retitled } from './test-edits.ts';
import {
  type CheckRuns,
  fileOf,
  MAX_FILES,
  MAX_TRACED,
  namesOf,
  type Outcome,
  referenceOf,
  type TestFacts,
  weakened,
} from './test-facts.ts';
import { compareTests, isLike, type LostTest, passing, titleOf } from './test-names.ts';

// The tests that ran before the task and no longer do.

/** `isHarmless`: another test has taken its place, and the old one still passes or the task may change it. */
export type Loss = LostTest & { isHarmless: boolean; passedOn: 'base' | 'never' | 'unknown' };

export function findLosses(facts: TestFacts): Loss[] {
  // Two checks may run the same test, and one check two tests of the same name.
  const losses = [...facts.runs.map((run) => lossesIn(run, facts)), evaded(facts)].reduce((all, more) => {
    const known = new Set(all.map(({ name }) => name));
    return all.concat(more.filter(({ name }) => !known.has(name)));
  });
  return [...losses, ...undeclared(facts, losses)];
}

function lossesIn(run: CheckRuns, facts: TestFacts): Loss[] {
  const [before, now] = [referenceOf(run), run.now.results?.tests];
  if (!before || !now) return [];
  const { lost, gained } = compareTests(before, now);
  // A test may have moved to another check.
  const elsewhere = new Set(facts.runs.flatMap((other) => (other === run ? [] : passingNames(other.now))));
  const renamed = new Set(lost.length > 0 ? facts.change.edits.flatMap(retitled) : []);
  const wasRed = new Set(before.filter(({ status }) => status === 'failed').map(({ name }) => name));
  const stillPass = new Set(passingNames(run.oldTests));
  return lost
    .filter(({ name, fate }) => !elsewhere.has(name) && !(fate === 'failed' && wasRed.has(name)))
    .map((test, index) => {
      const file = test.file ?? (index < MAX_TRACED ? fileOf(test, facts.change) : null);
      const hasHeir = renamed.has(titleOf(test)) || (index < MAX_TRACED && gained.some((one) => isLike(one, test)));
      const mayChange = stillPass.has(test.name) || facts.request.changesTests(file);
      return {
        ...test,
        file,
        passedOn: wasRed.has(test.name) ? 'unknown' : 'base',
        isHarmless: test.fate === 'gone' && gained.length > 0 && hasHeir && mayChange,
      };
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
  const renamed = new Set(lost.length > 0 ? edits.flatMap(retitled) : []);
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
      const isHarmless =
        isReplaced || renamed.has(test.name) || (index < MAX_TRACED && gained.some((one) => isLike(one, test)));
      return { ...test, passedOn: 'unknown', isHarmless };
    });
}

export function lossSigns(losses: readonly Loss[], request: Request): Sign[] {
  const asked = new Set(request.removedAmong(losses));
  const files = [...new Set(losses.map(({ file }) => file))];
  const groups = groupBy(losses, (loss) => {
    const place = files.length > MAX_FILES ? '' : loss.file;
    return JSON.stringify([place, loss.fate, loss.passedOn, loss.isHarmless, asked.has(loss)]);
  });
  return [...groups.values()].flatMap((tests) => {
    const [first] = tests;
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

function passingNames(outcome: Outcome | undefined): string[] {
  return passing(outcome?.results?.tests ?? []).map(({ name }) => name);
}
