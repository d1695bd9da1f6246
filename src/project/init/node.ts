import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { packageScripts } from './package-scripts.ts';
import { allSteps, hasFixFlag, sortScripts } from './scripts.ts';
import { type Files, isPlaceholder, neverEnds, type Toolchain } from './toolchain.ts';

const manifestSchema = z
  .object({
    packageManager: z.string().catch(''),
    scripts: z.record(z.string(), z.string().catch('')).catch({}),
    dependencies: z.record(z.string(), z.unknown()).catch({}),
    devDependencies: z.record(z.string(), z.unknown()).catch({}),
  })
  .partial()
  .catch({});

const LOCKFILES = {
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
};
type Manager = keyof typeof LOCKFILES;
const MANAGERS = ['pnpm', 'yarn', 'bun', 'npm'] as const;

const TEST_SCRIPTS = ['test', 'test:ci', 'test:run', 'test:unit'];
/** These watch unless CI is set. */
const WATCH_BY_DEFAULT = /\b(?:react-scripts|craco|react-app-rewired) test\b|\bvitest(?! run|.*--run)(?:\s|$)/;
/** These watch unless a flag says otherwise. */
const NEED_A_FLAG = /\bng test\b(?!.*(?:--watch[= ]false|--no-watch))|\bkarma start\b(?!.*--single-run)/;

export function nodeToolchain(files: Files): Toolchain | null {
  if (!files.has('package.json')) return null;
  const manifest = manifestSchema.parse(parse(files.read('package.json')));
  const { scripts = {} } = manifest;
  const workspace = workspaceOf(files);
  const installer = workspace ?? files;
  const { packageManager = '' } = manifestSchema.parse(parse(installer.read('package.json')));
  const manager =
    MANAGERS.find((name) => packageManager.startsWith(`${name}@`)) ??
    MANAGERS.find((name) => installer.has(...LOCKFILES[name])) ??
    'npm';
  const needsInstall = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).length > 0;
  const isLocked = installer.has(...LOCKFILES[manager]);
  const setup = isLocked ? [lockedInstall(manager, installer)] : needsInstall ? [`${manager} install`] : [];
  const found = { source: 'package.json', setup, isInWorkspace: workspace !== null };

  const all = packageScripts(scripts);
  const expanded = (name: string) => allSteps(all, name).join(' ; ');
  const faultOf = (name: string) => {
    if (isPlaceholder(scripts[name] ?? '')) return 'is only a placeholder';
    if (neverEnds(expanded(name)) || NEED_A_FLAG.test(expanded(name))) return 'watches, and would never end';
    return hasFixFlag(all, name) ? 'rewrites files' : null;
  };
  const commandOf = (name: string) => {
    // `bun test` is Bun's own runner, and not the script.
    const command = name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`;
    return WATCH_BY_DEFAULT.test(expanded(name)) ? `CI=true ${command}` : command;
  };
  const { test, checks, format, slow, fixingLint, hasLint } = sortScripts(
    all,
    TEST_SCRIPTS.find((name) => !faultOf(name)),
  );
  const others = {
    checks: checks.map(commandOf),
    format: format.map(commandOf),
    slow: slow.map(commandOf),
    fixingLint: fixingLint && commandOf(fixingLint),
    hasLint,
  };
  if (test) return { ...found, ...others, verify: [commandOf(test)] };
  if (scripts.test === undefined) return { ...found, ...others };
  return { ...found, ...others, note: `The "test" script of package.json ${faultOf('test')}, so it is left out.` };
}

/** The root, if that has workspaces and this package has no lockfile of its own. */
function workspaceOf({ root, has }: Files): Files | null {
  if (!root || has(...Object.values(LOCKFILES).flat())) return null;
  return root.has('pnpm-workspace.yaml') || /"workspaces"\s*:/.test(root.read('package.json')) ? root : null;
}

function lockedInstall(manager: Manager, { read }: Files): string {
  if (manager === 'npm') return 'npm ci';
  const isModernYarn = manager === 'yarn' && /^__metadata:/m.test(read('yarn.lock'));
  return `${manager} install ${isModernYarn ? '--immutable' : '--frozen-lockfile'}`;
}
