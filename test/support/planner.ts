import { execSync } from 'node:child_process';
import { testBox } from './box.ts';
import { plan, planOf, task } from './plans.ts';

export const NEW = 'docs/plans/parts/plan.md';
export const GOOD = plan('## PR 1: First', task(1), '→ Open PR: "One"', '## PR 2: Second', task(2), '→ Open PR: "Two"');
export const SHORT = plan('## PR 1: First', task(1), '→ Open PR: "One"');
export const FLAT = plan(task(1), task(2));

// It knows only what its brief tells it.
const PUT = `put() { cp "$BOX/$1.md" "$(sed -n 's/^Write the plan to .*, which is //p' "$KLIQUE_BRIEF")"; }`;

export function plannerBox(lines, options = {}) {
  const box = testBox({ plan: null, agent: { planner: `${PUT}\n${lines}` }, ...options });
  for (const [name, text] of Object.entries({ good: GOOD, short: SHORT, flat: FLAT })) box.write(`../${name}.md`, text);
  return box;
}

export const briefOf = (box, attempt) => box.brief(`planner  ${attempt}`);
export const draftIn = (output) => /draft(?: is kept)?: (.+)/.exec(output)[1];

export function leftBehind(box) {
  const worktrees = box.git('worktree', 'list').split('\n').slice(1);
  const refs = box.git('for-each-ref', '--format=%(refname)').split('\n');
  return [...worktrees, ...refs.filter((ref) => ref !== 'refs/heads/main'), box.tmux('list-sessions')].filter(Boolean);
}

/** Its planner has `edit SED-SCRIPT [FILE]`, which changes its copy of a plan of three tasks by default. */
export const reviserBox = (lines, options = {}) =>
  plannerBox(
    `COPY=$(sed -n 's/^Write the plan to .*, which is //p' "$KLIQUE_BRIEF")
    edit() { sed "$1" "\${2:-$COPY}" > "$BOX/edited"; cat "$BOX/edited" > "\${2:-$COPY}"; }
    ${lines}`,
    { plan: planOf(3), ...options },
  );
export const goBack = (box, stdout) => execSync(stdout.split('To go back:\n')[1], { cwd: box.repo, env: box.env });
