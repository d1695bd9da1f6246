import type { SimpleCommand } from '../../text/shell-script.ts';
import { gitArguments } from './shell-blocks.ts';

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
