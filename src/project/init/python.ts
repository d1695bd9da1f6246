import { taskRunnerOf } from './task-runner.ts';
import { type Files, routinesOf, type Toolchain } from './toolchain.ts';

const MARKERS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt', 'Pipfile', 'pytest.ini', 'tox.ini'];
const REQUIREMENTS = ['requirements.txt', 'requirements-dev.txt', 'requirements-test.txt'];
const LOCKFILES = ['uv.lock', 'poetry.lock', 'pdm.lock', 'Pipfile.lock'];
const TOOLS = ['pytest', 'ruff', 'mypy', 'black', 'isort', 'flake8', 'pylint', 'pyright', 'coverage', 'tox', 'nox'];
const ON_VENV_PATH = 'PATH="$PWD/.venv/bin:$PATH" ';

export function pythonToolchain(files: Files): Toolchain | null {
  const { has, read, list } = files;
  const source = MARKERS.find((marker) => has(marker));
  if (!source) return null;
  const usesPytest =
    has('pytest.ini', 'conftest.py', 'tests/conftest.py') ||
    [...MARKERS, ...REQUIREMENTS].some((name) => /\bpytest\b/.test(read(name)));
  const folder = ['tests', 'test'].find((name) => list(name).some((file) => /^test.*\.py$/.test(file)));
  const unittest = folder && `unittest discover -s ${folder}`;
  const tools = toolsOf(files);
  const bare = bareToolsIn(taskRunnerOf(files)?.steps ?? '');
  const modules = [
    ...(usesPytest ? ['pytest'] : []),
    ...tools.map(({ name }) => name),
    ...bare.filter((name) => !name.startsWith('python')),
  ];
  const { setup, python } = environmentOf(files, [...new Set(modules)]);
  const prefix = python.startsWith('.venv') ? ON_VENV_PATH : python.replace(/python3?$/, '');
  const test = usesPytest ? '-m pytest' : has('manage.py') ? 'manage.py test' : unittest && `-m ${unittest}`;
  // Set-up has to install a tool: pip is told to, and any other installer goes by the project's own list.
  const listed = LOCKFILES.map(read).join('') || read('pyproject.toml');
  const isInstalled = (name: string) =>
    python.startsWith('.venv') || (setup.length > 0 && new RegExp(`"${name}\\b|^${name} *=`, 'm').test(listed));
  const commands = (use: Tool['use']) =>
    tools
      .filter((tool) => tool.use === use && isInstalled(tool.name))
      .map(({ name, args }) => `${python} -m ${name} ${args}`.trim());
  return {
    source,
    setup,
    verify: test ? [`${python} ${test}`] : [],
    checks: commands('checks'),
    format: commands('format'),
    inEnvironment: bare.length > 0 ? prefix : '',
  };
}

/** The tools that recipes start by name alone, or by a variable of that name, and so look for on PATH. */
function bareToolsIn(steps: string): string[] {
  return steps.split(/[\n;&|]/).flatMap((command) => {
    const words = command
      .toLowerCase()
      .replace(/[$(){}]/g, '')
      .trim()
      .split(/\s+/);
    const [program = '', flag, module = ''] = words.filter((word) => !/^\w+=/.test(word));
    if (!/^python3?$/.test(program)) return TOOLS.includes(program) ? program : [];
    return flag === '-m' && TOOLS.includes(module) ? module : program;
  });
}

interface Tool {
  name: string;
  args: string;
  use: 'checks' | 'format';
}

/** The tools that the project configures, or runs in its CI or its hooks. */
function toolsOf(files: Files): Tool[] {
  const { has, read } = files;
  const config = ['pyproject.toml', 'setup.cfg', 'mypy.ini', '.mypy.ini', 'ruff.toml', '.ruff.toml']
    .map(read)
    .join('\n');
  const text = `${config}\n${routinesOf(files)}`;
  const tools: Tool[] = [];
  if (has('ruff.toml', '.ruff.toml') || /^\[tool\.ruff\b|\bruff[ -]check\b|id: ruff$/m.test(text))
    tools.push({ name: 'ruff', args: /^fix *= *true/m.test(config) ? 'check --no-fix .' : 'check .', use: 'checks' });
  const mypy = /^\[(?:tool\.)?mypy\]\r?\n((?:(?!\[).*\r?\n?)*)/m.exec(config)?.[1];
  if (mypy !== undefined) {
    const args = /^(?:files|packages|modules) *=/m.test(mypy) ? '' : has('src') ? 'src' : '.';
    tools.push({ name: 'mypy', args, use: 'checks' });
  }
  if (/^\[(?:tool\.ruff\.)?format\]|\bruff[ -]format\b/m.test(text))
    tools.push({ name: 'ruff', args: 'format .', use: 'format' });
  else if (/^\[tool\.black\]|id: black$|\bblack (?:--check|\.)/m.test(text))
    tools.push({ name: 'black', args: '.', use: 'format' });
  return tools;
}

function environmentOf({ has, read, root }: Files, modules: string[]): { setup: string[]; python: string } {
  const project = read('pyproject.toml');
  const extras = /^\[project\.optional-dependencies\]\r?\n((?:(?!\[).*\r?\n?)*)/m.exec(project)?.[1] ?? '';
  const extra = /^(tests?|testing|dev) *=/m.exec(extras)?.[1];
  if (has('uv.lock') || root?.read('pyproject.toml').includes('[tool.uv.workspace]'))
    return { setup: [`uv sync --locked${extra ? ` --extra ${extra}` : ''}`], python: 'uv run python' };
  if (has('poetry.lock') || project.includes('[tool.poetry]'))
    return { setup: ['poetry install'], python: 'poetry run python' };
  if (has('pdm.lock')) return { setup: ['pdm sync'], python: 'pdm run python' };
  if (has('Pipfile.lock')) return { setup: ['pipenv sync --dev'], python: 'pipenv run python' };
  const wanted = REQUIREMENTS.filter((name) => has(name)).map((name) => `-r ${name}`);
  // With the person's own environment, an editable install would have the tests import the checkout's code.
  if (has('setup.py') || /^\[project\]/m.test(project)) wanted.push(extra ? `-e '.[${extra}]'` : '-e .');
  if (wanted.length === 0) return { setup: [], python: 'python3' };
  wanted.push(...modules);
  // Python has git ignore the folder only since 3.13.
  const make = "python3 -m venv .venv && echo '*' > .venv/.gitignore";
  return { setup: [make, `.venv/bin/pip install ${wanted.join(' ')}`], python: '.venv/bin/python' };
}
