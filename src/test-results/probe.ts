import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { orElse } from '../errors.ts';
import type { Environment } from '../system/environment/environment.ts';
import { staysWithin } from '../system/within.ts';
import { allCommands } from '../text/shell-script.ts';
import { combine } from './combine.ts';
import { GO_SETTINGS, maySilenceGo } from './go-variables.ts';
import { findReports } from './junit/find.ts';
import { readReports } from './junit/read.ts';
import { quietenGoLog } from './log/quieten-go.ts';
import { readLog } from './log/read-log.ts';
import { Places } from './places.ts';
import { readRecords } from './records.ts';
import type { TestResults } from './results.ts';
import { runnerVariables, scriptsOf } from './variables.ts';

/** These start no other program, and what they print is not theirs. */
const RUNS_NO_TESTS = /^(?:true|false|:|exit|cd|test|\[|ls|grep|diff|cmp|wc|sleep)$/;
const PRINTS = /^(?:echo|printf|cat)$/;

interface ProbeSettings {
  command: string;
  worktree: string;
  /** For the files of this one run. It may not exist yet. */
  folder: string;
  /** What the command would otherwise get. */
  env: Environment;
  /** Only read what the command leaves by itself, and change nothing in how it runs. */
  isPassive: boolean;
}

/** Finds out which tests one run of a command ran. It is made just before the run. */
interface Probe {
  /** To be added to the command's environment. */
  variables: Environment;
  /** `results` is null when no runner told of its tests. `tookEffect`: the variables changed how some runner ran. */
  read(log: string): Promise<{ results: TestResults | null; tookEffect: boolean }>;
}

const NOTHING = { results: null, tookEffect: false };

export function probeTests({ command, worktree, folder, env, isPassive }: ProbeSettings): Probe {
  const commands = allCommands(command);
  if (commands.every(([program = '']) => RUNS_NO_TESTS.test(program)) && !/[$`]/.test(command))
    return { variables: {}, read: async () => NOTHING };

  const startsNoRunner =
    commands.every(([program = '']) => RUNS_NO_TESTS.test(program) || PRINTS.test(program)) && !/\$\(|`/.test(command);
  const [records, junit] = [join(folder, 'records'), join(folder, 'junit.xml')];
  // A full disk, or a file that the check has made unreadable, costs the names and never the verdict.
  const added: Environment = orElse(() => {
    // A step that is started again has the same folder.
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return isPassive || startsNoRunner
      ? {}
      : runnerVariables({ command, places: new Places(worktree), env, folder, records });
  }, {});
  const startMs = Date.now();

  async function read(log: string) {
    // It is a copy of the person's own, which may hold a proxy's password.
    if (added.GOENV) rmSync(join(folder, GO_SETTINGS), { force: true });
    // The check may have made folders.
    const places = new Places(worktree);
    const recorded = await readRecords(staysWithin(folder, records) ? records : '', log, places);
    let logged = await readLog(log, places, recorded.spans);
    const isGoProbed = Boolean(added.GOENV || added.GOFLAGS);
    // A package that names no test has exited early, or was not verbose after all. Then its count is not known.
    if (
      logged.some(({ runner }) => runner === 'go-silent') &&
      (!isGoProbed || maySilenceGo(scriptsOf(command, places)))
    )
      logged = logged.filter(({ runner }) => runner !== 'go-silent' && runner !== 'go-empty');
    const reports = await readReports(staysWithin(folder, junit) ? [junit] : [], places);
    const found = await readReports(findReports(command, places, startMs), places);
    const verboseGo = isGoProbed ? logged.filter(({ runner }) => runner === 'go') : [];
    const isVerbosePytest = added.PYTEST_ADDOPTS && logged.some((run) => run.runner === 'pytest' && run.tests?.length);
    if (verboseGo.some(({ failed }) => failed > 0)) await quietenGoLog(log);
    return {
      results: combine([recorded.runs, logged, reports, found], places),
      tookEffect: recorded.runs.length > 0 || verboseGo.length > 0 || Boolean(isVerbosePytest),
    };
  }
  return { variables: { ...added, KLIQUE_JUNIT: junit }, read: (log) => read(log).catch(unlessSystemError) };
}

function unlessSystemError(error: unknown): typeof NOTHING {
  if (error instanceof Error && 'syscall' in error) return NOTHING;
  throw error;
}
