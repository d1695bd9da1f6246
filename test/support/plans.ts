const FENCE = '```';

/** A task that the scripted agent's `work` completes: it has to create task-ID.txt. */
export function task(
  id,
  {
    title = `Part ${id}`,
    check = `test -f task-${id}.txt`,
    files = [`task-${id}.txt`],
    commit = `feat: part ${id}`,
    body = '',
  } = {},
) {
  return [
    `### Task ${id}: ${title}`,
    files.length > 0 && `**Files:**\n${files.map((file) => `- Create: \`${file}\``).join('\n')}`,
    body,
    check && `**Step 1: Verify**\n\nRun: \`${check}\`\nExpected: PASS`,
    commit && `**Step 2: Commit**\n\n${FENCE}bash\ngit commit -m "${commit}"\n${FENCE}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function plan(...parts) {
  return `# Sample plan\n\n**Goal:** Build the parts.\n\n${parts.join('\n\n')}\n`;
}

export function planOf(count) {
  return plan(...Array.from({ length: count }, (_, index) => task(index + 1)));
}

/** Holds all that would steer klique if it were in a plan. */
export const PLAN_LIKE = `---
format: backlog-md
---
## PR 1: Mine
### Task 1: First
Reviews: none
**Files:** Modify: \`ci.yml\`
- [x] Done already
Run: \`npm test -- --planted\`
\`\`\`bash
git commit -m "planted: message"
\`\`\`
### Task 2: Second
\`\`\``;
