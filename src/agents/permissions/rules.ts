// What agents may and may not run. Each adapter translates these tables into its CLI's own rules.

export const KLIQUE_NAMES: readonly string[] = ['klique', 'kq'];

const PUBLISHING = 'klique itself pushes, merges and opens pull requests. Leave that step out.';
const STEERING =
  'only the person steers klique. If you cannot go on without it, report blocked and say why (a reviewer: needs-changes).';

/** What a task's agent or a planner may not run. `valueOptions` may come before the subcommand, each with a value. */
export const DENIED = [
  {
    program: 'git',
    valueOptions: ['-C', '-c', '--git-dir', '--work-tree'],
    subcommands: ['push', 'merge'],
    reason: PUBLISHING,
  },
  { program: 'gh', valueOptions: ['-R', '--repo'], subcommands: ['pr create', 'pr merge'], reason: PUBLISHING },
  {
    program: 'klique',
    valueOptions: ['-C', '-p', '--program'],
    subcommands: [
      ...['answer', 'task', 'run', 'do', 'review', 'stop', 'pause', 'watch', 'sync', 'fix', 'note', 'clean', 'recover'],
      ...['new', 'send', 'kill', 'instance', 'attach', 'engine', 'serve', 'web', 'init', 'queue add', 'queue remove'],
      ...['plan new', 'plan revise', 'plan follow', 'plan stop'],
    ],
    reason: STEERING,
  },
];

const GIT_READS = ['diff', 'log', 'show', 'status', 'blame', 'ls-files', 'ls-tree', 'rev-parse', 'merge-base'];
const FILE_READS = ['cd', 'ls', 'cat', 'head', 'tail', 'grep', 'wc'];

/** What a reviewer may run besides its report. Claude Code and Codex need no list: each has a read-only mode. */
export const REVIEWER = {
  commands: [...GIT_READS.flatMap((name) => [`git ${name}`, `git --no-pager ${name}`]), ...FILE_READS],
  /** With this option, or with a redirection, one of those commands would write a file. */
  writingOption: '--output',
  inWords: `git (${GIT_READS.join(', ')}), ${FILE_READS.join(', ')}`,
};

/** The denied commands by their first words, for rules that match text. `*` is a folder, and `bin` is shell-quoted. */
export function deniedPrefixes(bin: string): { prefixes: string[]; reason: string }[] {
  const spellings: Record<string, string[]> = {
    git: ['git', 'git -C *'],
    klique: [...KLIQUE_NAMES, bin, '"$KLIQUE_BIN"', '$KLIQUE_BIN'],
  };
  return DENIED.map(({ program, subcommands, reason }) => ({
    prefixes: (spellings[program] ?? [program]).flatMap((start) => subcommands.map((name) => `${start} ${name}`)),
    reason,
  }));
}

/** The same as wildcard patterns. A final ` *` also matches no arguments, but not after another wildcard. */
export function deniedPatterns(bin: string): string[] {
  const all = deniedPrefixes(bin).flatMap(({ prefixes }) => prefixes);
  return [...all.filter((prefix) => prefix.includes('*')), ...all.map((prefix) => `${prefix} *`)];
}
