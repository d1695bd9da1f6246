#!/usr/bin/env node
import { plainReport, report } from '../agent-commands/report.ts';
import { reportingFailure } from '../startup/exit.ts';

// The screen, `status` and what agents call have to start fast, so they skip the command-line parser.
const [command, ...args] = process.argv.slice(2);
const plain = command === 'report' && plainReport(args);
if (command === undefined) void import('../tui/main.ts').then(({ openTui }) => openTui({}));
else if (command === 'hook') void reportingFailure(async () => (await import('../agent-commands/hook.ts')).hook());
else if (command === 'status' && args.length === 0)
  void import('./plain-status.ts').then(({ showStatus }) => showStatus());
else if (plain) void reportingFailure(async () => report(plain.status, plain.options));
else void import('./program.ts').then(({ runCommandLine }) => runCommandLine());
