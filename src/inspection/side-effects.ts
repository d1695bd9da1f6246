// Whether added test code may reach other tests. A wrong yes only changes which further run is made.

/** This bounds the cost of the patterns. */
const MAX_LINE_LENGTH = 500;

/** An assignment to a member, and a call that replaces one. `owner` is missing when it is what a call returned. */
const WRITES = [
  /(?:(?<![\w$.]|: )(?<owner>[\w$]+)|\))(?<members>(?:\.[\w$]+|\[[^\]]+\])+)\s*(?:\|\||\?\?)?=(?![=>])/g,
  /(?:\b(?:Object|Reflect)\.(?:assign|set\w*|define\w+)|(?<![\w.])setattr|\.(?:stub|overwrite\w+))\(\s*(?<owner>[\w$]+)?/g,
  /\bpatch.*\)\.start\(\)/g,
];
/** A name that is given a new object, and not one that exists already. */
const NEW_OBJECT =
  /(?<![\w$.])([\w$]+)(?:: [^=]+?)?\s*:?=\s*(?:await )?(?:new |[[{&]|(?!require\b|import|getattr\b)[\w.]+[({])/g;

/** At the top of a file, these run before or around the tests of other files too. */
const SET_UP = /^(?:(?:await )?[\w$.]+\(|func (?:TestMain|init)\()/;
const TEST_OR_ASSERTION = /^(?:await )?(?:[xf]?(?:test|it|describe)|suite|context|assert\w*|expect|console|print)\b/;
/** These runners give each file its own modules and hooks. */
const ISOLATING_RUNNER = /(?:from |require\()['"](?:vitest|node:test|@jest\/globals)['"]|^\s*(?:jest|vi)\.\w+\(/m;

/** Whether the lines, which are part of `file`, change an object that the file did not make: a module, a global or the runner. */
export function patchesSharedObject(lines: readonly string[], file: string): boolean {
  const own = new Set(matchesIn(file.split('\n'), NEW_OBJECT).map(([, name]) => name));
  return WRITES.flatMap((pattern) => matchesIn(lines, pattern)).some(({ groups: { owner, members = '' } = {} }) => {
    if (owner === 'exports' || (owner === 'module' && members.startsWith('.exports'))) return false;
    // In mocha, `this.test` and `this.currentTest` lead to every other test.
    if (owner === 'this' || owner === 'self') return members.lastIndexOf('.') > 0;
    return !own.has(owner);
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
