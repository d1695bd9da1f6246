import { expect, test } from 'vitest';
import { checkFreeHands } from '../../src/project/doctor/agents.ts';

test.each([
  ['claude --permission-mode bypassPermissions', 1],
  ['claude --permission-mode=acceptEdits --allowedTools Bash,Read,WebFetch,WebSearch', 1],
  ['codex --yolo', 1],
  ['gemini -y', 1],
  ['gemini --approval-mode=yolo', 1],
  ['gemini --approval-mode=auto_edit', 0],
  ['claude --permission-mode acceptEdits', 0],
])('%s gets %i warning of a free hand', (command, warnings) => {
  const argv = command.split(' ');
  expect(checkFreeHands([{ adapter: argv[0], argv, command, env: {} }])).toHaveLength(warnings);
});
