/** How the commands begin that push, merge or open a pull request. Those are klique's, so adapters deny them. */
export const OUTWARD_COMMANDS: readonly string[] = ['git push', 'git merge', 'gh pr create', 'gh pr merge'];
