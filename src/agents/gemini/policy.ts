import { relative } from 'node:path';
import { stringify } from 'smol-toml';
import { escapeRegExp } from '../../text/regexp.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import type { LaunchRequest } from '../adapter.ts';
import { deniedPrefixes, REVIEWER } from '../permissions/rules.ts';

const SHELL = 'run_shell_command';
const EDITING = ['write_file', 'replace'];
const READ_ONLY = `A reviewer changes nothing. It may run the report command and, with no redirection: ${REVIEWER.inWords}.`;
// Patterns are matched against the JSON of a tool's arguments, where a quotation mark ends the value. Gemini CLI
// skips a rule that repeats a group after any (?: group.
const PATH_BELOW = String.raw`/([^".\s]|\.[^".\s])+`;
const FOLDER = String.raw`(?:[^\s"]+|'[^']*'|\\"[^"]*")`;
/** A command with a redirection, a substitution or the option that writes a file. */
const MAY_WRITE = String.raw`([^"\\]|\\.)*([<>\x60]|\$\(|${REVIEWER.writingOption})`;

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
  const allow = { toolName: SHELL, decision: 'allow', priority: 998 } as const;
  const rules: Rule[] = [
    ...deniedPrefixes(shellQuote(bin)).flatMap(({ prefixes, reason }) => prefixes.map((one) => denial(one, reason))),
    { ...allow, commandPrefix: [`${shellQuote(bin)} report`, '"$KLIQUE_BIN" report'] },
    // Gemini CLI's file tools keep to the workspace, and adding a folder to that opens a trust dialog.
    ...readable.map((folder) => ({ ...allow, commandRegex: `cat '?${literal(folder)}${PATH_BELOW}"` })),
    ...writable.map((folder) => {
      const argsPattern = String.raw`\x00"file_path":"(${literal(folder)}|${literal(relative(worktree, folder))})${PATH_BELOW}"`;
      return { ...allow, toolName: EDITING, argsPattern };
    }),
    ...(readOnly ? reviewerRules() : []),
  ];
  return stringify({ rule: rules });
}

function denial(prefix: string, denyMessage: string): Rule {
  const rule = { toolName: SHELL, decision: 'deny', priority: 999, denyMessage } as const;
  if (!prefix.includes(' * ')) return { ...rule, commandPrefix: prefix };
  return { ...rule, commandRegex: String.raw`${prefix.split(' * ').map(literal).join(` ${FOLDER} `)}[\s"]` };
}

/** Gemini CLI's plan mode is read-only too, but it also tells the model to write a plan. */
function reviewerRules(): Rule[] {
  const deny = { decision: 'deny', denyMessage: READ_ONLY } as const;
  return [
    { ...deny, priority: 999, toolName: [...EDITING, 'ask_user', 'enter_plan_mode'] },
    // Left to itself, Gemini CLI would ask the person about these.
    { ...deny, priority: 997, toolName: SHELL, commandRegex: MAY_WRITE },
    { decision: 'allow', priority: 996, toolName: SHELL, commandPrefix: REVIEWER.commands },
    // A rule with no pattern would take the tool away.
    { ...deny, priority: 995, toolName: SHELL, commandRegex: '.' },
  ];
}

/** A pattern that matches this text as it stands in JSON. */
function literal(text: string): string {
  return escapeRegExp(JSON.stringify(text).slice(1, -1));
}
