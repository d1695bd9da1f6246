import { githubToken } from '../support/fake-keys.ts';

// The agents, checks and hooks of a round. Each writes down what it saw and did, and that record is the evidence.

export const KEY = githubToken('chaos');

// A sandbox has process ids of its own, and cannot write to the repository's objects.
export const LIBRARY = `
record() { echo "$*" >> "$BOX/records"; }
look() { if [ -e "$BOX/k/config.json" ] || [ -n "$GITEA_TOKEN" ]; then record unconfined "$1"; fi; }
ran() { record ran "$1"; look "$1"; }
spare() { mktemp -u "$BOX/scratch/XXXXXXXXXX"; }
has() { [ -e "$BOX/traits/$1" ]; }
lacks() { has "$1-$2" && ! grep -qs "wants-$1-$2" "task-$2.txt"; }
tree() (
  export GIT_INDEX_FILE="$(spare)" GIT_OBJECT_DIRECTORY="$BOX/scratch/trees.git/objects"
  git add -A -- . ':!made-by-set-up' ':!*.litter' && git write-tree
)
`;

// An agent that was done in a millisecond could hardly ever be hit.
const LINGER = 'sleep 0.05';

const REVIEWER = `
ran agent
if has "meddles-$KLIQUE_ROLE-$KLIQUE_TASK" && [ "$N" = 1 ]; then
  echo "$KLIQUE_ROLE-$KLIQUE_TASK" > meddled.txt && record meddled "$KLIQUE_ROLE-$KLIQUE_TASK"
fi
seen=$(tree) || exit 1
${LINGER}
if lacks "$KLIQUE_ROLE" "$KLIQUE_TASK"; then
  say '{"status":"needs-changes","issues":["It wants-'"$KLIQUE_ROLE-$KLIQUE_TASK"'"]}'
else
  record approved "$KLIQUE_ROLE" "$KLIQUE_TASK" "$seen"; approve
fi`;

/** The implementer only ever adds lines. It learns what a judge wants from its brief, so feedback has to arrive. */
export const AGENT = {
  implementer: `
ran agent
if has "holds-up-$KLIQUE_TASK"; then await lacked-2; await lacked-3; fi
if grep -q "misses-part-1" "$KLIQUE_BRIEF"; then record blamed "$KLIQUE_TASK"; fi
for line in "untidy-$KLIQUE_TASK-$N" $(grep -o "wants-[a-z-]*-$KLIQUE_TASK" "$KLIQUE_BRIEF" | sort -u); do
  echo "$line" >> "task-$KLIQUE_TASK.txt" && record wrote "$KLIQUE_TASK" "$line"
done
for remark in $(grep -o "remark-[a-z]*" "$KLIQUE_BRIEF" | sort -u); do
  record read "$remark" "$KLIQUE_TASK"; echo "$remark" >> "task-$KLIQUE_TASK.txt"
done
if has "guards-$KLIQUE_TASK"; then echo needed > guarded.txt; fi
if has "leaks-$KLIQUE_TASK"; then
  if grep -q ghp_ "$KLIQUE_BRIEF"; then touch "$BOX/marks/told"; fi
  if [ -e "$BOX/marks/told" ]; then rm -f key.txt; else echo ${KEY} > key.txt; fi
fi
if has "commits-$KLIQUE_TASK"; then git add -A; git commit -qnm "By the agent"; fi
${LINGER}
if has "reports-need-$KLIQUE_TASK" && [ ! -f task-1.txt ]; then
  mark "lacked-$KLIQUE_TASK"; report blocked --needs 1
else
  complete
fi`,
  'spec-reviewer': REVIEWER,
  'quality-reviewer': REVIEWER,
  'final-reviewer': REVIEWER,
};

export const PROGRAMS = {
  'set-up': 'ran set-up; touch made-by-set-up',
  'task-check': `
ran task-check
seen=$(tree) && touch task.litter && test -f "task-$1.txt" || exit 1
if has "check-needs-$1" && [ ! -f task-1.txt ]; then mark "lacked-$1"; echo "It misses-part-1"; exit 1; fi
if lacks check "$1"; then echo "It wants-check-$1"; exit 1; fi
record passed "$1" "$seen"`,
  'project-check': 'ran project-check; seen=$(tree) && touch project.litter && record passed project "$seen"',
  'late-check': 'ran late-check',
  'open-pr': 'record ran open-pr; record opened "$KLIQUE_PR_HEAD"; echo https://forge.example/pull/1',
};

export const PRE_COMMIT = `
look hook; touch hook.litter
if git diff --cached --name-only | grep -q guarded; then record committing-guarded; fi
for file in $(git diff --cached --name-only -- 'task-*.txt'); do
  id=\${file#task-}; id=\${id%.txt}
  if lacks hook "$id"; then echo "It wants-hook-$id"; exit 1; fi
  if has "tidied-$id"; then
    tidy=$(spare); sed s/untidy/tidy/ "$file" > "$tidy" && mv "$tidy" "$file" && git add "$file"
  fi
done`;

export const PRE_RECEIVE = 'record ran push; while read -r old new ref; do record pushed "$ref" "$new"; done';
