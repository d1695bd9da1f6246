import type { Environment } from '../shell/environment.ts';

export interface PullRequest {
  title: string;
  bodyFile: string;
  head: string;
  base: string;
}

const GH =
  'gh pr create --title "$KLIQUE_PR_TITLE" --body-file "$KLIQUE_PR_BODY_FILE" --head "$KLIQUE_PR_HEAD" --base "$KLIQUE_PR_BASE"';

/** The shell command that opens a pull request and prints its URL, and its name for people. */
export function forgeCommand(configured: string | undefined): { command: string; name: string } {
  return configured ? { command: configured, name: configured } : { command: GH, name: 'gh pr create' };
}

/** The request reaches the command as variables, so none of its text is ever read by the shell. */
export function variablesOf({ title, bodyFile, head, base }: PullRequest): Environment {
  return { KLIQUE_PR_TITLE: title, KLIQUE_PR_BODY_FILE: bodyFile, KLIQUE_PR_HEAD: head, KLIQUE_PR_BASE: base };
}

export function urlIn(output: string): string | null {
  return output.match(/https?:\/\/\S+/g)?.at(-1) ?? null;
}

/** gh fails for a branch that has a pull request, as when the agent opened one, and names it. */
export function existingIn(output: string): string | null {
  return /already exists:\s+(https?:\/\/\S+)/.exec(output)?.[1] ?? null;
}
