// Whether added test code may reach other tests. A wrong yes costs the run that shows whether its tests prove anything.

/** This bounds the cost of the patterns. */
const MAX_LINE_LENGTH = 500;

/** An assignment to a member, and a call that replaces one. `owner` is missing when it is what a call returned. */
const WRITES = [
  /(?:(?<![\w$.]|: )(?<owner>[\w$]+)|\))(?<members>(?:\.[\w$]+|\[[^\]]+\])+)\s*(?:\|\||\?\?)?=(?![=>])/g,
  /(?:\b(?:Object|Reflect)\.(?:assign|set\w*|define\w+)|(?<![\w.])setattr|\.(?:stub|overwrite\w+)|\bmock\.method)\(\s*(?<owner>[\w$]+)?/g,
  /\bpatch.*\)\.start\(\)|\bfixture\(.*\bscope\s*=\s*['"](?:session|package)/g,
];
/** A name that is given a new object, and not one that exists already. */
const NEW_OBJECT =
  /(?<![\w$.])([\w$]+)(?:: [^=:]+| *:?)=\s*(?:await )?(?:new |[[{&]|(?!require\b|import|getattr\b)[\w.]+[({])/g;

/** At the top of a file a call may return a module, so only these count as new there. */
const TOP_LITERAL = /^(?:const |let |var )?([\w$]+) = (?:new |[[{])/g;
/** A line that may name a module. */
const LOADS = /\b(?:import|require|getattr|importlib)\b/;
const ALIAS = /(?<![\w$.])(?<name>[\w$]+) = (?<of>[\w$]+)(?:\.[\w$]+)*;?$/g;
const GLOBAL = /^(?:global(?:This)?|window|process|console|module|require|[A-Z]\w*)$/;
/** In mocha, these lead to every other test. */
const OTHER_TESTS = /\bthis\.(?:test|currentTest|parent|runnable|suites|tests)\b/;

/** At the top of a file, these run before or around the tests of other files too. */
const SET_UP = /^(?:(?:await )?[\w$.]+\(|func (?:TestMain|init)\()/;
const TEST_OR_ASSERTION = /^(?:await )?(?:[xf]?(?:test|it|describe)|suite|context|assert\w*|expect|console|print)\b/;
/** These runners give each file its own modules and hooks. */
const ISOLATING_RUNNER = /(?:from |require\()['"](?:vitest|node:test|@jest\/globals)['"]|^[ \t]*(?:jest|vi)\.\w+\(/m;

/** Whether the lines, which are part of `file`, change a module, a global or the runner. */
export function patchesSharedObject(lines: readonly string[], file: string): boolean {
  const writes = WRITES.flatMap((pattern) => matchesIn(lines, pattern));
  // This is asked of each hunk, and the rest reads the whole file.
  if (writes.length === 0) return false;
  const all = file.split('\n');
  const own = new Set(matchesIn(all, NEW_OBJECT).map(([, name]) => name));
  const literals = new Set(matchesIn(all, TOP_LITERAL).map(([, name]) => name));
  const loading = all.filter((line) => LOADS.test(line));
  const loaded = new Set(matchesIn(loading, /[\w$]+/g).map(([name]) => name));
  for (const { groups = {} } of matchesIn(all, ALIAS)) if (loaded.has(groups.of ?? '')) loaded.add(groups.name ?? '');
  const holdsTests = OTHER_TESTS.test(file);
  return writes.some(({ input, groups: { owner, members = '' } = {} }) => {
    if (!owner) return true;
    if (owner === 'exports' || (owner === 'module' && members.startsWith('.exports'))) return false;
    if (owner === 'this') return OTHER_TESTS.test(owner + members);
    // Many an honest test sets a variable such as TZ.
    if (/^(?:process\.env|os\.environ)\b/.test(owner + members)) return false;
    if (/^\S/.test(input) && !literals.has(owner)) return true;
    // Inside a test, most other names are parameters and local variables.
    return !own.has(owner) && (loaded.has(owner) || GLOBAL.test(owner) || holdsTests);
  });
}

/** Whether loading the file does more than declare tests, where that may outlast the file. */
export function setsUpOtherFiles(file: string): boolean {
  return (
    !ISOLATING_RUNNER.test(file) && file.split('\n').some((line) => SET_UP.test(line) && !TEST_OR_ASSERTION.test(line))
  );
}

function matchesIn(lines: readonly string[], pattern: RegExp): RegExpExecArray[] {
  return lines.flatMap((line) => [...line.slice(0, MAX_LINE_LENGTH).matchAll(pattern)]);
}
