import type { Command } from 'commander';

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

export function defineForAgents(program: Command): void {
  program
    .command('report')
    .description("write the attempt's report")
    .argument('<status>', 'complete, blocked or failed; from a reviewer, approved or needs-changes')
    .option('--summary <text>', 'what was done or found')
    .option('--issue <text>', 'something that blocks; may be repeated', collect)
    .option('--note <text>', 'something that does not; may be repeated', collect)
    .option('--unverified <text>', 'a step that only a person can do; may be repeated', collect)
    .option('--needs <task>', 'with blocked: an earlier task whose work is missing; may be repeated', collect)
    .option(
      '--fold <path>',
      'from a final reviewer: a file whose fix belongs in the commit that caused the fault; may be repeated',
      collect,
    )
    .action(async (status, options) => (await import('../../agent-commands/report.ts')).report(status, options));
}
