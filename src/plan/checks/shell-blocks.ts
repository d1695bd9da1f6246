import { parseScript, type SimpleCommand } from '../../text/shell-script.ts';
import { codeSpans, itemText } from '../markdown/inline.ts';
import type { CodeBlock, Line } from '../markdown/lines.ts';
import type { ShellBudget } from './shell-budget.ts';

const SHELLS = new Set(['bash', 'sh', 'shell', 'zsh', 'console', 'shell-session', 'terminal']);
const MAY_COMMIT_OR_PUBLISH = /\b(?:git|gh|glab|tea|publish|release|deploy|push|upload|apply|prod)\b/;

const PUBLISHING = [
  /^(?:gh|glab|tea) (?:pr|mr|pulls?|release|repo|issue|gist) (?:create|merge|edit|close|delete|upload|ready|comment)\b/,
  /^gh (?:workflow run|secret set|api .*(?:-X|--method) ?(?:POST|PUT|PATCH|DELETE))\b/,
  /^(?:npm|pnpm|yarn|bun|cargo|poetry|uv|deno|jsr|vsce|changeset|lerna|flit|hatch)(?: run| npm| -r)? (?:publish|release|deploy)\b/,
  /^(?:docker|podman|helm|gem|dotnet nuget) push\b/,
  /^(?:python3? -m )?twine upload\b/,
  /^(?:make|just|mvn|\.\/mvnw|gradle|\.\/gradlew)(?: \S+)* (?:publish|release|deploy|push)\b/,
  /^(?:wrangler|fly|flyctl|firebase|netlify|vercel|serverless|cdk|gcloud \w+) (?:deploy|publish|--prod)\b/,
  /^(?:mix hex\.publish|goreleaser release|terraform apply|kubectl apply)\b/,
];

/** A fence with no language counts, unless it holds fences or markdown of its own, which makes it an example. */
export function isShell({ language, code }: CodeBlock): boolean {
  if (language !== '') return SHELLS.has(language);
  return !/^[ \t]*(?:```|~~~|#{2,4} Task |\*\*Step )/m.test(code);
}

/** The simple commands that may commit, push or publish: those in a task's shell fences first, then those in its prose. */
export function readCommands(lines: readonly Line[], budget: ShellBudget): SimpleCommand[] {
  const [inFences, inProse]: [string[], string[]] = [[], []];
  for (const line of lines) {
    const { block, fenced, heading, text } = line;
    if (block && isShell(block)) inFences.push(block.code);
    else if (!fenced && !heading && MAY_COMMIT_OR_PUBLISH.test(text)) inProse.push(...inlineScripts(line));
  }
  const commands: SimpleCommand[] = [];
  for (const script of [...inFences, ...inProse]) {
    if (!MAY_COMMIT_OR_PUBLISH.test(script) || !budget.spendOn(script)) continue;
    for (const { parts } of parseScript(script)) for (const part of parts) commands.push(part);
  }
  return commands;
}

/** The subcommand and arguments of a git command, past git's own options. */
export function gitArguments({ words }: SimpleCommand): string[] | null {
  let at = words.findIndex((word) => !/^\w+=/.test(word));
  if (words[at++] !== 'git') return null;
  while (words[at]?.startsWith('-')) at += /^-[cC]$/.test(words[at] ?? '') ? 2 : 1;
  return words.slice(at);
}

function inlineScripts({ text, label }: Line): string[] {
  const bare = label?.name === 'run' ? label.rest : itemText(text);
  if (/^(?:\$ )?(?:git|gh) /.test(bare)) return [bare];
  const spans = codeSpans(text).map(({ code }) => code);
  return spans.length === 0 && label?.name === 'run' ? [bare] : spans;
}

/** The commands that push, merge, publish or open a pull request. */
export function publishingCommands(commands: readonly SimpleCommand[]): string[] {
  return [...new Set(commands.filter(publishes).map(({ text }) => text))];
}

function publishes(command: SimpleCommand): boolean {
  const git = gitArguments(command);
  if (git) return git[0] === 'push' || git[0] === 'merge';
  const words = command.words.filter((word) => !/^(?:\w+=|(?:sudo|npx|bunx|--yes)$)/.test(word));
  const start = words.slice(0, 12).join(' ');
  return PUBLISHING.some((pattern) => pattern.test(start));
}
