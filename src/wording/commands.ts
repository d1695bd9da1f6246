import { shellQuote } from '../text/shell-quote.ts';

/** What a printed command has to name, so that it means one run. Null is for what goes without saying. */
export interface Spelling {
  repo: string | null;
  plan: string | null;
}

export const BARE: Spelling = { repo: null, plan: null };

/** How a command for this repository begins. */
export function kliqueIn(repo: string | null): string {
  return repo === null ? 'klique' : `klique -C ${shellQuote(repo)}`;
}

/** A command that takes its plan with `--plan`. The verb may be several words, and `args` are quoted. */
export function commandFor({ repo, plan }: Spelling, verb: string, ...args: string[]): string {
  return [kliqueIn(repo), verb, ...args.map(shellQuote), ...(plan === null ? [] : ['--plan', shellQuote(plan)])].join(
    ' ',
  );
}
