import type { Command } from 'commander';

export function defineGettingStarted(program: Command): void {
  program
    .command('demo')
    .summary('run a sample plan with a scripted agent')
    .description('run a sample plan with a scripted agent; needs no key and no network')
    .option('--ask', 'stop at each gate, as a real run does')
    .option('--keep', 'keep the sample repository')
    .option('--web', 'follow and review it in a browser, until Ctrl-C')
    .action(async (options) => {
      process.exitCode = await (await import('../../demo/demo.ts')).demo(options);
    });

  program
    .command('init')
    .summary('find your agent and your tests, and write the config')
    .description("find your agents and this project's tests, and write .klique/config.json")
    .option('-y, --yes', 'take the safe defaults without asking')
    .action(async (options) => (await import('../commands/init.ts')).init(options));

  program
    .command('doctor')
    .summary('look for what would stop a run')
    .description('look for what would stop a run, and say how to cure it; exits 1 if there is any')
    .option('--on <host>', 'look at one of the hosts in your config, and not at this machine')
    .option('--json', 'print JSON')
    .action(async (options) => (await import('../commands/doctor.ts')).doctor(options));
}
