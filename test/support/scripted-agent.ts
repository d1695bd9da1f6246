/** Shell functions for agents, checks and hooks. $BOX is the box's folder. */
export const SHELL_LIBRARY = `
mark() { echo $$ > "$BOX/marks/$1.tmp"; mv "$BOX/marks/$1.tmp" "$BOX/marks/$1"; }
await() { while [ -d "$BOX/marks" ] && [ ! -e "$BOX/marks/$1" ]; do sleep 0.05; done; }
hang() { await never; }
work() { echo "task $KLIQUE_TASK, attempt $N" >> "task-$KLIQUE_TASK.txt"; }
say() { printf '%s' "$1" > "$KLIQUE_REPORT"; }
complete() { say '{"status":"complete","summary":"Made part '"$KLIQUE_TASK"'"}'; }
approve() { say '{"status":"approved"}'; }
report() { "$KLIQUE_BIN" report "$@"; }
`;

/**
 * An agent made of shell lines. A key is "ROLE", "ROLE TASK" or "ROLE TASK N" for the role's Nth run on that task,
 * and the most exact one wins. Left alone, the implementer does its task and reviewers approve.
 */
export function scriptedAgent(script) {
  const cases = Object.entries(script)
    .sort(([a], [b]) => b.split(' ').length - a.split(' ').length)
    .map(([key, lines]) => `"${key} "*)\n${lines}\n;;`);
  return `#!/bin/sh
. "$BOX/library.sh"
echo "$KLIQUE_ROLE $KLIQUE_TASK" >> "$BOX/calls"
N=$(grep -cx "$KLIQUE_ROLE $KLIQUE_TASK" "$BOX/calls")
cp "$KLIQUE_BRIEF" "$BOX/briefs/$KLIQUE_ROLE $KLIQUE_TASK $N"
case "$KLIQUE_ROLE $KLIQUE_TASK $N " in
${cases.join('\n')}
"implementer "*) work; complete ;;
*) approve ;;
esac
`;
}
