import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { writeEvent } from '../../src/agents/inbox.ts';
import { folderWith } from '../support/folder-with.ts';

test.each([
  ['Claude Code', 'tool_input', { content: 'key', old_string: 'key', new_string: 'key' }],
  ['Gemini CLI', 'details', { fileDiff: 'key', originalContent: 'key', newContent: 'key' }],
])("an event of %s is filed without the files' contents and the tool's output", (_, field, contents) => {
  const inbox = folderWith({});
  vi.stubEnv('KLIQUE_REPORT', join(inbox, 'report.json'));
  onTestFinished(() => vi.unstubAllEnvs());
  writeEvent(JSON.stringify({ [field]: { path: '.env', ...contents }, tool_response: 'key' }));
  const events = readdirSync(inbox).map((name) => JSON.parse(readFileSync(join(inbox, name), 'utf8')));
  expect(events).toEqual([{ [field]: { path: '.env' } }]);
});
