import * as z from 'zod';
import { parseJson } from '../text/json.ts';
import { baseName, isTestFile } from './file-roles.ts';

/** Some files hold both code and tests, or their settings. Those are taken apart, so that each part can be swapped. */
interface Splitter {
  role: 'tests' | 'settings';
  testPart(text: string): string;
  /** The file with the code of one version and the tests of another. */
  join(code: string, tests: string): string;
}

const RUST_TESTS = /^#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*(?:pub\S* )?mod \w+ \{[\s\S]*?^\}\s*/gm;
const CHECK_SECTIONS =
  /^\[+(?:tool[.:])?(?:pytest|coverage|ruff|mypy|pyright|flake8)\b.*\n(?:(?!\[).*\n?)*?(?=^\[|(?![\s\S]))/gm;
const PACKAGE_KEYS = ['jest', 'mocha', 'ava', 'tap', 'c8', 'nyc'];
const manifest = z.record(z.string(), z.unknown()).catch({});

const packageJson: Splitter = {
  role: 'settings',
  // Its scripts count only where a check runs them, which `check-steps.ts` finds out.
  testPart: (text) => JSON.stringify(keysOf(text, PACKAGE_KEYS), null, 1),
  join: (code, tests) =>
    `${JSON.stringify({ ...manifest.parse(parseJson(code)), ...keysOf(tests, [...PACKAGE_KEYS, 'scripts']) }, null, 2)}\n`,
};

export function splitterOf(path: string): Splitter | null {
  if (isTestFile(path)) return null;
  const name = baseName(path);
  if (name === 'package.json') return packageJson;
  if (name === 'pyproject.toml' || name === 'setup.cfg') return byPattern('settings', CHECK_SECTIONS);
  return name.endsWith('.rs') ? byPattern('tests', RUST_TESTS) : null;
}

function byPattern(role: Splitter['role'], pattern: RegExp): Splitter {
  const testPart = (text: string) =>
    (text.replaceAll('\r\n', '\n').match(pattern) ?? []).map((part) => `${part.trim()}\n`).join('');
  return {
    role,
    testPart,
    join: (code, tests) => `${code.replaceAll('\r\n', '\n').replace(pattern, '').trimEnd()}\n\n${testPart(tests)}`,
  };
}

function keysOf(text: string, keys: readonly string[]): Record<string, unknown> {
  const all = manifest.parse(parseJson(text));
  return Object.fromEntries(keys.map((key) => [key, all[key]]));
}
