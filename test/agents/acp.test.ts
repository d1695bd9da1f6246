import { RequestError } from '@agentclientprotocol/sdk';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { failureOf } from '../../src/agents/acp/bridge/failure.ts';
import { Meter } from '../../src/agents/acp/bridge/meter.ts';
import { judge } from '../../src/agents/acp/bridge/rules.ts';
import { describeCall, ToolCalls } from '../../src/agents/acp/bridge/tool-calls.ts';
import { Transcript } from '../../src/agents/acp/bridge/transcript.ts';
import { KNOWN_AGENTS } from '../../src/agents/acp/known.ts';
import { idOf } from '../../src/agents/acp/messages.ts';
import { adapterNamed, chooseAdapter } from '../../src/agents/adapters.ts';
import { folderWith } from '../support/folder-with.ts';

const ORDER = {
  rules: 'task',
  allows_all: false,
  bin: '/k/klique',
  worktree: '/w',
  inbox: '/k/inbox',
  readable: ['/k/run'],
  writable: ['/w/plans'],
};
const words = (text) => [{ type: 'content', content: { type: 'text', text } }];

function verdict(updates, order = {}) {
  const calls = new ToolCalls(ORDER.worktree);
  const call = updates.map((update) => calls.merge({ toolCallId: '1', ...update })).at(-1);
  return judge(call, [{ kind: 'allow_once' }], { ...ORDER, ...order }).kind;
}

describe.each([
  ['the request', true, (command) => [{ kind: 'execute', title: 'Run it', rawInput: { command } }]],
  [
    'an earlier update',
    true,
    (command) => [
      { kind: 'execute', rawInput: { command } },
      { title: 'Outside', rawInput: { path: '/x' } },
    ],
  ],
  [
    'the JSON of an earlier text',
    true,
    (command) => [
      { kind: 'execute', content: words(JSON.stringify({ command })) },
      { content: words('Requesting approval') },
    ],
  ],
  ['a list of words', true, (command) => [{ kind: 'execute', rawInput: { command: command.split(' ') } }]],
  [
    'a program and its arguments',
    true,
    (command) => [{ kind: 'execute', rawInput: { command: command.split(' ')[0], args: command.split(' ').slice(1) } }],
  ],
  ['the title', false, (command) => [{ kind: 'execute', title: `${command} [current working directory /w] (why)` }]],
  ['a sentence', false, (command) => [{ title: 'Bash', content: words(`Requesting approval to Running: ${command}`) }]],
])('a command in %s', (_, isSure, updatesOf) => {
  const of = (command, order) => verdict(updatesOf(command), order);

  test('is refused if it pushes or steers, but not in an instance', () => {
    for (const command of ['git -C . push', 'kq answer yes'])
      expect(['task', 'review', 'none'].map((rules) => of(command, { rules, allows_all: true }))).toEqual([
        'refuse',
        'refuse',
        'allow',
      ]);
  });

  test('is otherwise asked about, or allowed by --yolo, but never lets a reviewer write', () => {
    const orders = [{}, { allows_all: true }, { allows_all: true, rules: 'review' }];
    expect(orders.map((order) => of('touch x', order))).toEqual(['ask', 'allow', 'refuse']);
  });

  test(`is ${isSure ? 'allowed' : 'not taken at its word'} if it is part of the job`, () => {
    expect([of('/k/klique report complete'), of('git log', { rules: 'review' })]).toEqual(
      Array(2).fill(isSure ? 'allow' : 'ask'),
    );
  });
});

test.each([
  [{ kind: 'execute', rawInput: { command: '/k/klique report complete; touch x' } }, 'ask', 'refuse'],
  [{ kind: 'execute', rawInput: { command: '/k/klique report complete --summary "$(touch x)"' } }, 'ask', 'refuse'],
  [{ kind: 'execute', rawInput: { command: '' } }, 'ask', 'allow'],
  [{ kind: 'execute' }, 'ask', 'refuse'],
  [{ kind: 'execute', title: 'git log --oneline --all --stat…' }, 'ask', 'refuse'],
  [{ kind: 'read', rawInput: { command: 'view', path: '/w/a' } }, 'allow', 'allow'],
  [{ kind: 'other', title: 'send_mail' }, 'ask', 'refuse'],
  [{ kind: 'read', locations: [{ path: '/k/run/plan.md' }] }, 'allow', 'allow'],
  [{ kind: 'read', locations: [{ path: '/k/run/../state.json' }] }, 'ask', 'ask'],
  [{ kind: 'read', rawInput: { path: '~/notes' } }, 'ask', 'ask'],
  [{ kind: 'read', rawInput: { path: '$HOME/notes' } }, 'ask', 'ask'],
  [{ kind: 'read', locations: [{ path: 'file:///etc/notes' }] }, 'ask', 'ask'],
  [{ kind: 'edit', rawInput: { file_path: 'plans/a.md' } }, 'allow', 'refuse'],
  [{ kind: 'edit', title: 'git push', locations: [{ path: '/w/a' }] }, 'ask', 'refuse'],
  [{ kind: 'move', locations: [{ path: '/w/plans/a' }, { path: '/etc/a' }] }, 'ask', 'refuse'],
  [{ kind: 'edit', rawInput: { command: 'git log' } }, 'ask', 'refuse'],
])('%j: %s for an implementer, %s for a reviewer', (call, ...wanted) => {
  expect(['task', 'review'].map((rules) => verdict([call], { rules }))).toEqual(wanted);
});

test.each([
  [{ kind: 'execute', rawInput: { commands: ['ls', 'git push'] } }, 'refuse'],
  [{ kind: 'execute', rawInput: { run: { argv: ['git', 'push'] } } }, 'refuse'],
  [{ kind: 'execute', rawInput: 'git push' }, 'refuse'],
  [{ rawInput: { command: 'git push', path: '.' } }, 'refuse'],
  [{ kind: 'execute', rawInput: { commands: ['ls', 'git status'] } }, 'allow'],
  [{ kind: 'execute', rawInput: { command: 'ls', description: 'git push comes later' } }, 'allow'],
  [{ rawInput: { path: 'README.md', content: 'git push' } }, 'allow'],
])('with --yolo, a tool with arguments of its own, %j: %s', (call, wanted) => {
  expect(verdict([{ title: 'Tool', ...call }], { allows_all: true })).toBe(wanted);
});

test.each([
  [{ kind: 'execute', rawInput: { command: 'rm', args: ['-r', 'my files'] } }, "rm -r 'my files'"],
  [{ kind: 'execute', rawInput: { commands: ['ls', 'rm x'] } }, 'Tool\ncommands: ["ls","rm x"]'],
  [{ rawInput: { query: 'drop table x', rows: 2 } }, 'Tool\nquery: drop table x\nrows: 2'],
])('the person is shown the arguments of %j', (call, subject) => {
  expect(describeCall(new ToolCalls('/w').merge({ toolCallId: '1', title: 'Tool', ...call })).subject).toBe(subject);
});

test('a call with the id of an unfinished one does not pass for it', () => {
  const calls = new ToolCalls('/w');
  calls.begin({ toolCallId: '1', kind: 'execute', rawInput: { command: '/k/klique report complete' } });
  calls.begin({ toolCallId: '1', kind: 'execute', title: 'rm -r src' });
  expect(judge(calls.merge({ toolCallId: '1' }), [{ kind: 'allow_once' }], ORDER).kind).toBe('ask');
});

test.each([
  ['Internal error: 429 Too many', undefined, 'reached a usage limit: 429 Too many'],
  ['Internal error', { message: 'No model is set' }, 'failed: No model is set'],
  ['Internal error', '503 Busy', 'got an API error: 503 Busy'],
  ['Internal error', { details: '' }, 'failed: Internal error'],
])('the reason is found in the error %j with %j', (message, data, why) => {
  expect(failureOf(new RequestError(-32603, message, data), 'failed').why).toBe(why);
});

test.each([
  [{ inputTokens: 70, outputTokens: 10, totalTokens: 130 }],
  [{ inputTokens: 100, outputTokens: 10, totalTokens: 160, cachedReadTokens: 30 }],
  [{ inputTokens: 65, outputTokens: 10, totalTokens: 160, cachedReadTokens: 30, cachedWriteTokens: 5 }],
  [{ inputTokens: 100, outputTokens: 60, totalTokens: 160, cachedReadTokens: 30 }],
  [{ inputTokens: 70, outputTokens: 60, totalTokens: 190, cachedReadTokens: 60 }],
])('thoughts count once, as output, in %j', (usage) => {
  const told = [];
  new Meter((event) => told.push(event), false).endTurn({ ...usage, thoughtTokens: 50 });
  expect(told).toMatchObject([{ input: 70, output: 60 }]);
});

test.each([
  [429, undefined, 'limit'],
  [-32000, undefined, 'login'],
  [-32603, { errorKind: 'rate_limit' }, 'limit'],
  [-32603, { details: '401 bad key' }, 'login'],
  [-32603, { status: 503 }, 'api'],
  [-32603, { details: '400 too long' }, undefined],
  [-32603, { details: 'line 429 is wrong', errorKind: 'constructor' }, undefined],
  [-32603, 'text', undefined],
])('the error %i with %j has the cause %s', (code, data, cause) => {
  expect(failureOf(new RequestError(code, 'Oh', data), 'failed').cause).toBe(cause);
});

test.each([
  ['Error: Authentication failed with provider at http://x (HTTP 401).', 401],
  ['Error: Failed to get response from the AI model; retried 5 times Last error: 429 no', 429],
  ['Error: 400 no', 400],
  ['Error: the disk is full', null],
  ['I fixed the HTTP 429 handling.', undefined],
])("Copilot's last words %j give the status %s", (text, status) => {
  expect(KNOWN_AGENTS.copilot.errorIn(text)?.status).toBe(status);
});

test.each([
  [true, [10, 15]],
  [false, [10, 25]],
])('tokens that count since the start (%s) are not counted twice', (countsSinceStart, wanted) => {
  const told = [];
  const meter = new Meter(({ output }) => told.push(output), countsSinceStart);
  for (const outputTokens of [10, 25]) meter.endTurn({ totalTokens: 100, outputTokens });
  expect(told).toEqual(wanted);
});

test.each([
  ['copilot', undefined, 'copilot'],
  ['/opt/qwen --model x --acp', undefined, 'qwen'],
  ['kimi acp --yolo', undefined, 'kimi'],
  ['copilot --model x', 'acp', 'copilot'],
  ['gemini --acp', undefined, 'acp'],
  ['gemini --experimental-acp', undefined, 'acp'],
  ['goose acp', 'acp', 'acp'],
  ['copilot --allow-all-tools -p {prompt}', undefined, 'generic'],
  ['qwen --yolo', undefined, 'generic'],
  ['qwen', 'generic', 'generic'],
  ['./mine --acp', undefined, 'generic'],
  ['claude --agent acp', undefined, 'claude'],
])('"%s" with the adapter %s is driven by %s', (line, named, adapter) => {
  expect(chooseAdapter(line.split(' '), named, false).name).toBe(adapter);
});

test('an instance of a bare name keeps its own interface', () => {
  expect([['copilot'], ['copilot', '--acp']].map((argv) => chooseAdapter(argv, undefined, true).name)).toEqual([
    'generic',
    'copilot',
  ]);
});

test('a reviewer loses the flags that let it act unasked', () => {
  const argv = 'copilot --allow-tool write shell --model x --allow-all-tools --allow-tool=url --yolo {prompt}'.split(
    ' ',
  );
  const request = { argv, folder: folderWith({}), readOnly: true };
  expect(adapterNamed('copilot').launch(request).argv.slice(3)).toEqual(['copilot', '--model', 'x', '--acp']);
});

test('a copy of a request that shows anything else has another id', () => {
  const real = { nonce: 'n', action: 'to run', subject: 'rm x', options: [{ choice: 'yes', label: 'Allow' }] };
  const changes = [
    {},
    { nonce: 'm' },
    { action: 'to read' },
    { subject: 'ls' },
    { options: [{ choice: 'yes', label: 'Deny' }] },
  ];
  expect(new Set(changes.map((change) => idOf({ ...real, ...change }))).size).toBe(changes.length);
});

test('streamed text is printed whole, indented and within the width, however it is cut', () => {
  const piece = fc.string({ unit: fc.constantFrom('a', 'bcdefghijkl', ' ', '\n', '😀'), maxLength: 30 });
  const property = fc.property(fc.array(piece), (pieces) => {
    const lines = [];
    const transcript = new Transcript({ columns: 30, print: (text) => lines.push(...text.split('\n')) });
    for (const one of pieces) transcript.stream(one, 'plain');
    transcript.flush();
    expect(lines.join('').replace(/\s/g, '')).toBe(pieces.join('').replace(/\s/g, ''));
    expect(lines.filter((line) => line.length >= 30 || /^ ?\S/.test(line) || !line.isWellFormed())).toEqual([]);
  });
  fc.assert(property, { seed: 1 });
});
