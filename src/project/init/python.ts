import type { Files, Toolchain } from './toolchain.ts';

const MARKERS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt', 'Pipfile', 'pytest.ini', 'tox.ini'];
const REQUIREMENTS = ['requirements.txt', 'requirements-dev.txt', 'requirements-test.txt'];

export function pythonToolchain(files: Files): Toolchain | null {
  const { has, read, list } = files;
  const source = MARKERS.find((marker) => has(marker));
  if (!source) return null;
  const usesPytest =
    has('pytest.ini', 'conftest.py', 'tests/conftest.py') ||
    [...MARKERS, ...REQUIREMENTS].some((name) => /\bpytest\b/.test(read(name)));
  const folder = ['tests', 'test'].find((name) => list(name).some((file) => /^test.*\.py$/.test(file)));
  const unittest = folder && `unittest discover -s ${folder}`;
  const { setup, python } = environmentOf(files, usesPytest);
  const test = usesPytest ? '-m pytest' : has('manage.py') ? 'manage.py test' : unittest && `-m ${unittest}`;
  return { source, setup, verify: test ? [`${python} ${test}`] : [] };
}

function environmentOf({ has, read, root }: Files, usesPytest: boolean): { setup: string[]; python: string } {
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
  if (usesPytest) wanted.push('pytest');
  // Python has git ignore the folder only since 3.13.
  const make = "python3 -m venv .venv && echo '*' > .venv/.gitignore";
  return { setup: [make, `.venv/bin/pip install ${wanted.join(' ')}`], python: '.venv/bin/python' };
}
