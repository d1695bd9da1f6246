import { expect, test } from 'vitest';
import { onlyReadsOrReports, refuseOutward } from '../../src/agents/command-guard.ts';

const BIN = '/my home/klique';

test.each([
  'git push',
  'npm test && git push -u origin HEAD',
  'cd x\ngit -C . -c a=b --no-pager push',
  'GIT_TRACE=1 /usr/bin/git "push"',
  "bash -lc 'git merge main'",
  'url=$(gh pr create --fill)',
  'if true; then gh pr merge 1; fi',
  'cat <<EOF > a\ntext\nEOF\ngit push',
])('%j goes outward', (line) => expect(refuseOutward(line)).toContain('is denied'));

test.each([
  'git merge-base HEAD main',
  'git stash push',
  "klique report complete --summary 'left out; git push'",
  'grep "git push" README.md',
  "cat <<'EOF' > release.sh\ngit push\nEOF",
  'gh pr view',
  '',
])('%j does not', (line) => expect(refuseOutward(line)).toBeNull());

test.each([
  `'${BIN}' report needs-changes --issue 'a.js:3: \`x\` > $y; it'\\''s (wrong)' --note "a; b"`,
  `cd /w && '${BIN}' report approved`,
  'git --no-pager diff HEAD~1 -- src; git status',
])('a reviewer may run %j', (line) => expect(onlyReadsOrReports(line, BIN)).toBe(true));

test.each([
  'touch x',
  'git diff > x',
  'git diff --output=x',
  'git status; touch x',
  'git status | tee x',
  'git checkout .',
  'git -c core.pager=x log',
  `'${BIN}' report approved --summary "$(touch x)"`,
  `'${BIN}' report approved --summary "\`touch x\`"`,
  `'${BIN}' report approved --summary 'not closed`,
  `'${BIN}' task done 1`,
])('a reviewer may not run %j', (line) => expect(onlyReadsOrReports(line, BIN)).toBe(false));
