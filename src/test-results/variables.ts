import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Environment } from '../system/environment/environment.ts';
import { goVariables } from './go-variables.ts';
import type { Places } from './places.ts';
import { textOf } from './read-text.ts';

const SCRIPT = /^(?:package\.json|(?:GNUm|M|m)akefile|[Jj]ustfile)$|\.sh$/;
const MAX_SCRIPTS = 200;
const PYTHON_FILE = /\.py$|^(?:pyproject\.toml|setup\.cfg|pytest\.ini|tox\.ini|requirements\.txt)$/;
/** For a pytest that PYTHONPATH does not reach. Before 8.1 it has no effect. `python-records.py` spells it too. */
const NAME_EACH_TEST = '-o verbosity_test_cases=1';

interface Check {
  command: string;
  places: Places;
  env: Environment;
  folder: string;
  /** The file that the code in `injected/` appends to. */
  records: string;
}

/** What makes the runners that this worktree may use tell their tests' names. */
export function runnerVariables({ command, places, env, folder, records }: Check): Environment {
  const has = (pattern: RegExp) => filesNamed(pattern, places).length > 0;
  const text = scriptsOf(command, places);
  const isInstalled = (program: string) => existsSync(join(places.worktree, 'node_modules', '.bin', program));

  const preloads = ['jest', 'vitest', 'mocha'].filter((runner) => text.includes(runner) || isInstalled(runner));
  if (/--test-reporter[= ]dot\b/.test(`${text} ${env.NODE_OPTIONS}`)) preloads.push('node-test');
  const variables: Environment = {};
  if (preloads.length > 0) {
    const options = preloads.map((name) => `--require ${JSON.stringify(injected(`${name}.cjs`))}`);
    variables.NODE_OPTIONS = [env.NODE_OPTIONS, ...options].filter(Boolean).join(' ');
  }
  if (has(PYTHON_FILE) || /\b(?:pytest|unittest)\b/.test(text)) {
    variables.PYTHONPATH = [injected('python'), env.PYTHONPATH].filter(Boolean).join(delimiter);
    variables.PYTEST_ADDOPTS = [NAME_EACH_TEST, env.PYTEST_ADDOPTS].filter(Boolean).join(' ');
  }
  if (Object.keys(variables).length > 0) variables.KLIQUE_TEST_RECORDS = records;
  const usesGo = has(/^go\.(?:mod|work)$/) || /\bgo test\b/.test(text);
  return usesGo ? { ...variables, ...goVariables(env, folder, text) } : variables;
}

/** The command, with the text of the scripts that it may start. */
export function scriptsOf(command: string, places: Places): string {
  return [command, ...filesNamed(SCRIPT, places).slice(0, MAX_SCRIPTS).map(textOf)].join('\n');
}

function filesNamed(pattern: RegExp, places: Places): string[] {
  return places.topFiles().flatMap(({ folder, name }) => (pattern.test(name) ? join(folder, name) : []));
}

/** The build copies that folder to beside the program. */
function injected(name: string): string {
  return fileURLToPath(new URL(`injected/${name}`, import.meta.url));
}
