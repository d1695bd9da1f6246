import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, resolve } from 'node:path';

export type Environment = Record<string, string>;

/** With these inherited, git would work on the person's checkout whatever folder it ran in. */
const GIT_REPO_VARIABLES =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|PREFIX|IMPLICIT_WORK_TREE|GRAFT_FILE|SHALLOW_FILE|CONFIG)$/;
const PLACE_VARIABLES = /^(TMUX|TMUX_PANE|PWD|OLDPWD|KLIQUE_(ROLE|TASK|BRIEF|REPORT|MARK|RUN|SLOT|PORT))$/;
const BASIC_VARIABLES = /^(PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|LC_\w+|TERMINFO\w*|XDG_CONFIG_HOME)$/;

/** What agents, checks and git get of the shell that started a run. */
export function runEnvironment(): Environment {
  return pick(process.env, (name) => !GIT_REPO_VARIABLES.test(name) && !PLACE_VARIABLES.test(name));
}

/** The environment of processes that outlive a run and serve others, and so should hold no secrets. */
export function basicEnvironment(source: NodeJS.ProcessEnv = process.env): Environment {
  return pick(source, (name) => BASIC_VARIABLES.test(name));
}

export function homeOf(env: Environment): string {
  return env.HOME || homedir();
}

/** The program's absolute path, as a shell in `cwd` would find it. */
export function findProgram(program: string, env: Environment, cwd: string): string | null {
  const folders = program.includes('/') ? [''] : (env.PATH ?? '').split(delimiter);
  return folders.map((folder) => resolve(cwd, folder, program)).find(isExecutableFile) ?? null;
}

function isExecutableFile(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function pick(source: NodeJS.ProcessEnv, keep: (name: string) => boolean): Environment {
  return Object.fromEntries(
    Object.entries(source).flatMap(([name, value]) => (value !== undefined && keep(name) ? [[name, value]] : [])),
  );
}
