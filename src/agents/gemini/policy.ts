import { relative } from 'node:path';
import { shellQuote } from '../../text/shell-quote.ts';
import type { LaunchRequest } from '../adapter.ts';
import {
  PUBLISHING_COMMANDS,
  PUBLISHING_REASON,
  STEERING_REASON,
  steeringPrefixes,
} from '../permissions/denied-commands.ts';

const SHELL = 'run_shell_command';
const EDITING = ['write_file', 'replace'];
const LOOKING = ['git diff', 'git log', 'git show', 'git status', 'cd', 'ls', 'cat', 'head', 'tail', 'grep', 'wc'];
const READ_ONLY = `A reviewer changes nothing. It may run the report command and, with no redirection: ${LOOKING.join(', ')}.`;
// Patterns are matched against the JSON of a tool's arguments, where a quotation mark ends the value. Gemini CLI
// skips a rule that repeats a group after any (?: group.
const PATH_BELOW = String.raw`/([^".\s]|\.[^".\s])+`;
const GIT_ELSEWHERE = String.raw`git -C (?:[^\s"]+|'[^']*'|\\"[^"]*") (?:push|merge)[\s"]`;

interface Rule {
  toolName: string | string[];
  decision: 'allow' | 'deny';
  priority: number;
  commandPrefix?: string | readonly string[];
  commandRegex?: string;
  argsPattern?: string;
  denyMessage?: string;
}

/** klique's rules, as TOML for Gemini CLI's policy engine. The highest priority wins, and 999 is the top. */
export function policyFor({ bin, readOnly, readable, writable = [], worktree }: LaunchRequest): string {
  const deny = { toolName: SHELL, decision: 'deny', priority: 999 } as const;
  const allow = { toolName: SHELL, decision: 'allow', priority: 998 } as const;
  const rules: Rule[] = [
    { ...deny, commandPrefix: PUBLISHING_COMMANDS, denyMessage: PUBLISHING_REASON },
    { ...deny, commandRegex: GIT_ELSEWHERE, denyMessage: PUBLISHING_REASON },
    { ...deny, commandPrefix: steeringPrefixes(shellQuote(bin)), denyMessage: STEERING_REASON },
    { ...allow, commandPrefix: [`${shellQuote(bin)} report`, '"$KLIQUE_BIN" report'] },
    // Its file tools keep to the workspace, and adding a folder to that opens a trust dialog.
    ...readable.map((folder) => ({ ...allow, commandRegex: `cat '?${literal(folder)}${PATH_BELOW}"` })),
    ...writable.map((folder) => {
      const argsPattern = String.raw`\x00"file_path":"(${literal(folder)}|${literal(relative(worktree, folder))})${PATH_BELOW}"`;
      return { ...allow, toolName: EDITING, argsPattern };
    }),
    ...(readOnly ? reviewerRules() : []),
  ];
  // JSON's strings and lists are TOML's too.
  const lines = (rule: Rule) => Object.entries(rule).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  return rules.map((rule) => `[[rule]]\n${lines(rule).join('')}`).join('\n');
}

/** Plan mode would do, but it also tells the model to write a plan. */
function reviewerRules(): Rule[] {
  const deny = { decision: 'deny', denyMessage: READ_ONLY } as const;
  return [
    { ...deny, priority: 999, toolName: [...EDITING, 'ask_user', 'enter_plan_mode'] },
    // Left to itself, Gemini CLI would ask the person about these.
    { ...deny, priority: 997, toolName: SHELL, commandRegex: String.raw`([^"\\]|\\.)*([<>\x60]|\$\(|--output)` },
    { decision: 'allow', priority: 996, toolName: SHELL, commandPrefix: LOOKING },
    // A rule with no pattern would take the tool away.
    { ...deny, priority: 995, toolName: SHELL, commandRegex: '.' },
  ];
}

function literal(text: string): string {
  return JSON.stringify(text)
    .slice(1, -1)
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
