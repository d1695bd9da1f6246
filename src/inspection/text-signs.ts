import { clip, count } from '../text/words.ts';
import type { Sign } from '../workflow/state.ts';
import type { Loss } from './lost-tests.ts';
import { addedSkips, countAssertions, declaredTests, hunksOf } from './test-edits.ts';
import { MAX_FILES, referenceOf, type TestFacts, weakened } from './test-facts.ts';
import { titleOf } from './test-names.ts';

/** What only the text shows: a skip in a file that no run names, fewer assertions, and a CI job that tests less. */
export function textSigns({ change, runs, request }: TestFacts, lost: readonly Loss[]): Sign[] {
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
