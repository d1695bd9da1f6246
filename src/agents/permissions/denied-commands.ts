/** What a task's agent or a planner may not run. Every adapter's rules are made from this. */

/** How the commands begin that push, merge or open a pull request. */
export const PUBLISHING_COMMANDS: readonly string[] = ['git push', 'git merge', 'gh pr create', 'gh pr merge'];

export const PUBLISHING_REASON = 'klique itself pushes, merges and opens pull requests. Leave that step out.';

/** klique's own commands that act for the person. */
export const STEERING_COMMANDS: readonly string[] = [
  ...['answer', 'task', 'run', 'stop', 'pause', 'sync', 'fix', 'clean', 'recover'],
  ...['new', 'send', 'kill', 'instance', 'attach', 'engine', 'init', 'plan new'],
];

export const STEERING_REASON =
  'only the person steers klique. If you cannot go on without it, report blocked and say why (a reviewer: needs-changes).';

export const KLIQUE_NAMES: readonly string[] = ['klique', 'kq'];

/** For CLIs whose own rules match how a command begins. `bin` is quoted for a shell. */
export function steeringPrefixes(bin: string): string[] {
  const programs = [...KLIQUE_NAMES, bin, '"$KLIQUE_BIN"', '$KLIQUE_BIN'];
  return programs.flatMap((program) => STEERING_COMMANDS.map((command) => `${program} ${command}`));
}

/** For CLIs whose own rules are patterns. A final ` *` also matches no arguments, but not after another wildcard. */
export function deniedPatterns(bin: string): string[] {
  const elsewhere = PUBLISHING_COMMANDS.filter((command) => command.startsWith('git ')).map((command) =>
    command.replace('git', 'git -C *'),
  );
  return [
    ...elsewhere,
    ...[...elsewhere, ...PUBLISHING_COMMANDS, ...steeringPrefixes(bin)].map((start) => `${start} *`),
  ];
}
