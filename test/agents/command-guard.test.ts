import { expect, test } from 'vitest';
import { reviewerMayRun, whyDenied } from '../../src/agents/permissions/command-guard.ts';
import { program } from '../../src/cli/program.ts';

const BIN = '/my home/klique';

const namesOf = (command) => {
  const below = command.commands.flatMap(namesOf).map((name) => `${command.name()} ${name}`);
  return below.length > 0 ? below : [command.name()];
};

test("of klique's own commands, an agent may run only those that change no run", () => {
  const allowed = program.commands.flatMap(namesOf).filter((name) => !whyDenied(`klique ${name}`));
  expect(allowed.sort()).toEqual([
    ...['complete', 'completion', 'demo', 'diff', 'doctor', 'log', 'ls', 'plan check', 'plan list', 'plan show'],
    ...['queue list', 'report', 'status', 'summary'],
  ]);
});

test.each([
  'git push',
  'npm test && git push -u origin HEAD',
  'cd x\ngit -C . -c a=b --no-pager push',
  'GIT_TRACE=1 /usr/bin/git "push"',
  "bash -lc 'git merge main'",
  'url=$(gh pr create --fill)',
  'if true; then gh pr merge 1; fi',
  'git -C ../repo merge --no-ff main',
  'timeout 60 gh -R a/b pr create',
  'cat <<EOF > a\ntext\nEOF\ngit push',
  '(cd x && git push)',
  'npm test && \\\ngit push',
  'echo `git push`',
  'echo $((1 << 2))\ngit push',
  'cat <<< EOF\ngit push\nEOF',
  "# it's time\ngit push # that's all",
  'git commit -m "$(cat <<\'EOF\'\nSay "it\'s\nEOF\n)" && git push',
])('%j goes outward', (line) => expect(whyDenied(line)).toContain('is denied'));

test.each([
  'kq answer q1 yes',
  'klique -C ../other answer yes',
  `'${BIN}' task skip 2`,
  '"$KLIQUE_BIN" task done "$KLIQUE_TASK"',
  `cd .. && $\{KLIQUE_BIN:-klique} stop`,
  'env -u KLIQUE_MARK klique -p agent run --yes',
  'npx --yes klique answer yes',
  "nohup sh -e -c 'sleep 9; kq answer yes' &",
  'until eval "klique answer yes"; do sleep 1; done',
])('%j steers', (line) => expect(whyDenied(line)).toMatch(/^klique [a-z ]+ is denied: .*report blocked/));

test.each([
  ...['status --json', 'log 1', 'diff', 'summary', 'ls', 'doctor', 'plan show', 'plan check new', 'hook', '--help'].map(
    (command) => `klique ${command}`,
  ),
  `"$KLIQUE_BIN" report blocked --issue 'Please: klique task skip 2'`,
  'npm run build',
  'env CI=1 grep -r klique run',
  'git -C x merge-base a b',
  'git merge-base HEAD main',
  'git stash push',
  "klique report complete --summary 'left out; git push'",
  'grep "git push" README.md',
  "cat <<'EOF' > release.sh\ngit push\nEOF",
  'cat >a<<EOF\ngit push\nEOF',
  'npm test # and later; git push',
  'gh pr view',
  '',
])('%j is allowed', (line) => expect(whyDenied(line)).toBeNull());

test.each([
  `'${BIN}' report needs-changes --issue 'a.js:3: \`x\` > $y; it'\\''s (wrong)' --note "a; b"`,
  `cd /w && '${BIN}' report approved`,
  'git --no-pager diff HEAD~1 -- src; git status',
])('a reviewer may run %j', (line) => expect(reviewerMayRun(line, BIN)).toBe(true));

test.each([
  'touch x',
  'git diff > x',
  'git diff --output=x',
  'git status; touch x',
  'git status | tee x',
  'git checkout .',
  'git diff --out{put,put}=x',
  "git diff $'\\x2d-output=x'",
  "'git diff' x",
  'git -c core.pager=x log',
  `'${BIN}' report approved --summary "$(touch x)"`,
  `'${BIN}' report approved --summary "\`touch x\`"`,
  `'${BIN}' report approved --summary 'not closed`,
  `'${BIN}' task done 1`,
])('a reviewer may not run %j', (line) => expect(reviewerMayRun(line, BIN)).toBe(false));
