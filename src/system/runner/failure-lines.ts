// What one line of a test runner's, a compiler's or a linter's output says.

/**
 * `failure` names a test or a place that failed. `error` may give its cause, but passing tests print such lines too.
 * `mention` only has a word for failing in it. `unrelated` is a test that did not fail, whatever its title.
 */
export type LineKind = 'unrelated' | 'failure' | 'error' | 'mention' | 'other';

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'));

const UNRELATED = anyOf(
  /^\s*(?:ok\s|[✓✔√▶↓○﹣]|PASS\b|# Subtest:|--- (?:PASS|SKIP)|=== (?:RUN|PAUSE|CONT)|\(pass\)|std(?:out|err) \| )/,
  /^\s*not ok\b.*# (?:TODO|SKIP)/,
  / \.\.\. (?:ok|ignored|skipped)\b/,
  /\s(?:PASSED|SKIPPED|XFAIL)\b/,
);

const FAILURE = anyOf(
  /^\s*(?:not ok\b|FAIL(?:ED)?\b|--- FAIL|\(fail\)|[✖✗✘✕×] |● (?!Console))/,
  /\S (?:\.\.\. (?:FAIL|ERROR)|FAILED\b)/,
  // The headings of pytest, unittest, cargo, and mocha or RSpec.
  /^_{3,} .+ _{3,}$|^ERROR: \w+ \(|^---- .+ ----$|^ {2}\d+\) \S/,
  /^(?:panic|fatal error): |^thread .* panicked at/,
  // Compilers, then ESLint, Biome and Prettier.
  /\berror TS\d+|^error(?:\[\w+\])?: |^\S+:\d+(?::\d+)?: (?:fatal )?error\b|^\S+\.\w+:\d+:\d+: (?!warning|note)/,
  /^\s+\d+:\d+\s+error\s|^\S+ .*━{5}|^\[warn\] \S+$/,
);

const ERROR = anyOf(
  /(?:Error|Exception)(?: \[\w+\])?(?::|$)|^\s*(?:error|fatal):|\bERROR\b/,
  /^E {2,}\S|^Traceback \(|Segmentation fault|(?:command|: ) ?not found/,
);

const MENTION = /\b(?:errors?|fail(?:s|ed|ures?)?)\b/i;

export function kindOfLine(line: string): LineKind {
  if (UNRELATED.test(line)) return 'unrelated';
  if (FAILURE.test(line)) return 'failure';
  if (ERROR.test(line)) return 'error';
  return MENTION.test(line) ? 'mention' : 'other';
}

/** A stack frame of the runtime or of a library. What follows it is seldom worth reading. */
export function isForeignFrame(line: string): boolean {
  return /^\s+.*(?:[( ]node:[\w/]+|\/node_modules\/\S+):\d+:\d+\)?$/.test(line);
}
