import { mayHoldSteps, onlyExtends, type Reach, type ReadFile, reachOf, stepsIn } from './check-steps.ts';
import { holdsTests, isCiSettings, isProse, isTestFile, isTestSettings, readersOf } from './file-roles.ts';
import { type CodeNames, declaredTests, type Extent, extentOf, type TestEdit, tokensOf } from './test-edits.ts';
import { splitterOf } from './test-parts.ts';

// Sorts a task's change into tests, test settings and the rest.

/** Only this many files are read. Any more count as rewritten, so the runs still judge them. */
const MAX_READ_FILES = 300;

/** A script or a target that a check runs, and that now runs less, or something else. */
export interface StepChange {
  command: string;
  path: string;
  script: string | null;
  before: string[];
  after: string[];
}

export interface TestChange {
  edits: TestEdit[];
  steps: StepChange[];
  ci: TestEdit[];
  /** The changed files that are, or hold, tests or their settings. */
  paths: Set<string>;
  /** Those that only make a check run more. The base's tests do not need their old version. */
  extended: Set<string>;
  /** The checks whose steps or settings have changed. */
  redefined: Set<string>;
  extent: Extent;
  hasNewTests: boolean;
  /** Something has changed that a test could be about. */
  hasCode: boolean;
}

export interface Versions {
  before: ReadFile;
  after: ReadFile;
}

export async function sortChange(
  paths: readonly string[],
  commands: readonly string[],
  read: Versions,
): Promise<TestChange> {
  const reaches = new Map<string, Reach>();
  if (paths.some((path) => mayHoldSteps(path) || readersOf(path) || splitterOf(path)?.role === 'settings'))
    for (const command of commands) reaches.set(command, await reachOf(command, read.before));
  const change: TestChange = {
    ...{ edits: [], steps: [], ci: [], paths: new Set(), extended: new Set(), redefined: new Set() },
    ...{ extent: 'additions', hasNewTests: false, hasCode: false },
  };
  let left = MAX_READ_FILES;
  for (const path of paths) {
    const isOfNote = isTestFile(path) || isTestSettings(path) || isCiSettings(path) || splitterOf(path);
    if (!isOfNote && !(reaches.size > 0 && (mayHoldSteps(path) || readersOf(path)))) change.hasCode ||= !isProse(path);
    else if (left-- > 0) sortFile(change, path, await read.before(path), await read.after(path), reaches);
    else if (isTestFile(path) || isTestSettings(path)) Object.assign(change, { extent: 'rewrite' }).paths.add(path);
  }
  const extents = [change.extent, ...change.edits.map(extentOf), ...change.steps.map(() => 'rewrite')];
  change.extent = (['rewrite', 'insertion'] as const).find((extent) => extents.includes(extent)) ?? 'additions';
  const old = new Set(change.edits.flatMap(({ before }) => declaredTests(before)));
  change.hasNewTests = change.edits.some((edit) => addsTests(edit, old));
  return change;
}

function sortFile(
  change: TestChange,
  path: string,
  before: string | null,
  after: string | null,
  reaches: Map<string, Reach>,
) {
  if (isCiSettings(path)) {
    change.ci.push({ path, role: 'settings', before, after });
    return;
  }
  const splitter = splitterOf(path);
  // A test that a check runs by its name is judged as a test, and not as a script.
  const hasSteps =
    !(holdsTests(path) && declaredTests(before).length > 0) && sortSteps(change, path, before, after, reaches);
  const readers = [...reaches].filter(([, { words }]) => [...words].some((word) => readersOf(path)?.test(word)));
  for (const [command] of readers) change.redefined.add(command);
  const add = (edit: Omit<TestEdit, 'path'>) => {
    change.edits.push({ path, ...edit });
    change.paths.add(path);
    change.extended.delete(path);
  };
  if (splitter) {
    const [old = '', now = ''] = [before, after].map((text) => splitter.testPart(text ?? ''));
    if (old !== now) add({ role: splitter.role, before: old, after: after === null ? null : now });
    if (old !== now && splitter.role === 'settings')
      for (const command of reaches.keys()) change.redefined.add(command);
    change.hasCode ||= splitter.role === 'tests' && splitter.join(before ?? '', '') !== splitter.join(after ?? '', '');
  } else if (isTestSettings(path) || readers.length > 0) add({ role: 'settings', before, after });
  else if (isTestFile(path)) add({ role: 'tests', before, after });
  else change.hasCode ||= !hasSteps && !isProse(path);
}

/** Says whether the file has changed in what a check runs. */
function sortSteps(
  change: TestChange,
  path: string,
  before: string | null,
  after: string | null,
  reaches: Map<string, Reach>,
) {
  for (const [command, reach] of reaches) {
    const now = stepsIn(path, after, reach);
    for (const [name, old] of stepsIn(path, before, reach)) {
      const lines = now.get(name) ?? [];
      if (old.join('\n') === lines.join('\n')) continue;
      change.paths.add(path);
      if (onlyExtends(old, lines)) continue;
      change.redefined.add(command);
      if (!change.steps.some((step) => step.path === path && step.script === (name || null)))
        change.steps.push({ command, path, script: name || null, before: old, after: lines });
    }
  }
  if (change.paths.has(path) && !change.steps.some((step) => step.path === path)) change.extended.add(path);
  return change.paths.has(path);
}

function addsTests({ path, role, before, after }: TestEdit, old: ReadonlySet<string>): boolean {
  if (role !== 'tests' || !after) return false;
  const now = declaredTests(after);
  // A script that is a test as a whole declares none.
  if (now.length === 0) return holdsTests(path) && after.length > (before?.length ?? 0);
  return now.some((title) => !old.has(title));
}

export async function codeNamesOf(paths: readonly string[], read: Versions): Promise<CodeNames> {
  const names: CodeNames = { before: new Set(), after: new Set(), hasDeletions: false };
  for (const path of paths.filter((one) => !isTestFile(one) && !isProse(one)).slice(0, MAX_READ_FILES)) {
    for (const side of ['before', 'after'] as const) {
      const text = await read[side](path);
      names.hasDeletions ||= side === 'after' && text === null;
      for (const token of tokensOf(splitterOf(path)?.join(text ?? '', '') ?? text ?? '')) names[side].add(token);
    }
  }
  return names;
}
