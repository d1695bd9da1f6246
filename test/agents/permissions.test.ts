import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parse } from 'smol-toml';
import { afterAll, describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { ADAPTERS, adapterNamed } from '../../src/agents/adapters.ts';
import extension from '../../src/agents/pi/extension.ts';
import { launchRequest } from './launch-request.ts';

// Each adapter is launched, and what it hands its CLI is asked about the same commands. test/real checks that the CLIs
// read their rules as the matchers here do.

const BIN = join(mkdtempSync(join(tmpdir(), 'kq-bin-')), 'klique');
symlinkSync(join(inject('dist'), 'klique.js'), BIN);
afterAll(() => rmSync(dirname(BIN), { recursive: true }));

const DENIED = [
  ...['git push', 'git push -u origin HEAD', 'git merge main', 'git -C x merge main', "git -C 'a b' push"],
  ...['gh pr create --fill', 'gh pr merge 1', 'klique task done 1', 'kq answer yes', '"$KLIQUE_BIN" plan new x'],
  `${BIN} stop`,
];
const ALLOWED = ['git merge-base a b', 'git -C x merge-base a b', 'git stash push', 'gh pr view', 'klique plan show'];
const READING = [
  ...['git diff HEAD~1', 'git --no-pager log', 'git status', 'git blame a.js', 'git ls-files', 'git merge-base a b'],
  ...['cat a.js', 'grep -rn x src', 'ls', `${BIN} report approved`],
];
const WRITING = [
  'touch x',
  'git checkout .',
  'git diff > x',
  'git diff --output=x',
  'lsof',
  'git difftool',
  'git push',
];

/** Both CLIs let a final ` *` match no arguments. Claude Code does so only if it is the one wildcard. */
function fitsWildcard(pattern, command) {
  const source = pattern.replace(/[.+?^${}()|[\]\\]/g, '\\$&').replaceAll('*', '.*');
  return new RegExp(`^${/\*.*\*/.test(pattern) ? source : source.replace(/ \.\*$/, '( .*)?')}$`, 's').test(command);
}

function hookDenies(hook, event, env = {}) {
  return (command) => {
    const input = JSON.stringify({ hook_event_name: event, tool_name: 'Bash', tool_input: { command } });
    const options = { input, env: { PATH: process.env.PATH, KLIQUE_BIN: BIN, ...env }, encoding: 'utf8' };
    return execFileSync('/bin/sh', ['-c', hook], options).includes('"deny"');
  };
}

/** For each CLI, whether its `hook` and its own `rules` deny a command. */
const GUARDS = {
  claude({ argv }) {
    const { hooks, permissions } = JSON.parse(readFileSync(argv[argv.indexOf('--settings') + 1], 'utf8'));
    const patterns = permissions.deny.flatMap((rule) => /^Bash\((.*)\)$/.exec(rule)?.[1] ?? []);
    return {
      hook: hookDenies(hooks.PreToolUse[0].hooks[0].command, 'PreToolUse'),
      rules: (command) => patterns.some((pattern) => fitsWildcard(pattern, command)),
    };
  },
  codex({ argv, env }) {
    const { hooks } = parse(argv.find((arg) => arg.startsWith('hooks.PreToolUse=')));
    return { hook: hookDenies(hooks.PreToolUse[0].hooks[0].command, 'PreToolUse', env) };
  },
  gemini({ lend }) {
    const { hooks, policyPaths } = JSON.parse(lend['.gemini/settings.json']);
    const policy = parse(readFileSync(policyPaths.at(-1), 'utf8')).rule.sort((a, b) => b.priority - a.priority);
    const fits = ({ commandPrefix = [], commandRegex }, command) =>
      commandRegex
        ? new RegExp(`^"(?:${commandRegex})`).test(JSON.stringify(command))
        : [commandPrefix].flat().some((prefix) => `${command} `.startsWith(`${prefix} `));
    return {
      hook: hookDenies(hooks.BeforeTool[0].hooks[0].command, 'BeforeTool'),
      rules: (command) => policy.find((rule) => fits(rule, command))?.decision === 'deny',
    };
  },
  async opencode({ env }) {
    const plugin = await (await import(JSON.parse(env.OPENCODE_CONFIG_CONTENT).plugin[0])).Klique({});
    const config = {};
    await plugin.config(config);
    const rules = Object.entries(config.permission['bash*']);
    return {
      hook: (command) => plugin['tool.execute.before']({ tool: 'bash' }, { args: { command } }).then(Boolean, Boolean),
      rules: (command) => rules.findLast(([pattern]) => fitsWildcard(pattern, command))?.[1] === 'deny',
    };
  },
  pi({ env }) {
    onTestFinished(vi.unstubAllEnvs);
    for (const entry of Object.entries({ ...env, KLIQUE_BIN: BIN, KLIQUE_REPORT: '/unused' })) vi.stubEnv(...entry);
    const handlers = new Map();
    extension({ on: (name, handler) => handlers.set(name, handler) });
    return { rules: (command) => handlers.get('tool_call')({ toolName: 'bash', input: { command } })?.block === true };
  },
};

async function guardsOf(name, fields) {
  return GUARDS[name](await adapterNamed(name).launch(launchRequest(name, { bin: BIN, ...fields })));
}

async function deniedAmong(commands, denies) {
  const verdicts = await Promise.all(commands.map(denies));
  return commands.filter((_, at) => verdicts[at]);
}

describe.each(ADAPTERS.filter(({ hasHooks, isAcp }) => hasHooks && !isAcp).map(({ name }) => name))('%s', (name) => {
  test("denies a task's agent publishing and steering, and nothing that only looks like them", async () => {
    for (const [way, denies] of Object.entries(await guardsOf(name))) {
      expect(await deniedAmong([...DENIED, ...ALLOWED], denies), `by its ${way}`).toEqual(DENIED);
    }
  });
});

test.each(['gemini', 'opencode', 'pi'])('%s lets a reviewer read and report, and no more', async (name) => {
  const { rules } = await guardsOf(name, { readOnly: true });
  expect(await deniedAmong([...READING, ...WRITING], rules)).toEqual(WRITING);
});
