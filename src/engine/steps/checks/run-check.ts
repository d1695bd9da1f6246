import { basename } from 'node:path';
import type { Outcome } from '../../../inspection/test-facts.ts';
import { maskLog } from '../../../secrets/mask.ts';
import { keepRunningCheck } from '../../../store/running-check.ts';
import { TAG_VARIABLE } from '../../../system/processes/end.ts';
import type { Finished } from '../../../system/runner/process-group.ts';
import { Runner } from '../../../system/runner/runner.ts';
import { probeTests } from '../../../test-results/probe.ts';
import { type Op, taskTag } from '../../loop/op.ts';

/** One run of one command. `wasProbed`: klique changed how a test runner ran, to learn its tests' names. */
export interface Ran extends Finished, Outcome {
  ms: number;
  wasProbed: boolean;
}

interface RunOptions {
  /** Names its log. */
  name: string;
  /** Completes the command where it is shown live, as in "again". */
  purpose?: string;
  isPassive?: boolean;
  timeoutMs?: number;
}

export async function runCheck(op: Op, command: string, options: RunOptions): Promise<Ran> {
  const { name, purpose = null, isPassive = false } = options;
  const { path, runner: usual } = op.worktree;
  const timeoutMs = Math.min(usual.settings.timeoutMs, options.timeoutMs ?? Infinity);
  const runner = new Runner({ ...usual.settings, timeoutMs });
  const log = runner.file(`${name}.log`);
  const folder = runner.file(`${name}.tests`);
  const probe = probeTests({ command, worktree: path, folder, env: runner.environmentIn(path), isPassive });
  keepRunningCheck(op.home, op.run.id, op.key, { command, purpose, log });
  const startMs = Date.now();
  const finished = await runner.runShell(command, basename(log), {
    variables: { ...probe.variables, [TAG_VARIABLE]: taskTag(op) },
    write: [folder],
  });
  const ms = Date.now() - startMs;
  maskLog(log, path);
  const { results, tookEffect } = await probe.read(log);
  return { ...finished, ms, results, wasProbed: tookEffect };
}
