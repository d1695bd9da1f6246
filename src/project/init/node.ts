import { parse } from 'jsonc-parser';
import * as z from 'zod';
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

  const name = TEST_SCRIPTS.find((candidate) => {
    const script = expanded(candidate, scripts);
    return !isPlaceholder(scripts[candidate] ?? '') && !neverEnds(script) && !NEED_A_FLAG.test(script);
  });
  if (!name) {
    if (scripts.test === undefined) return found;
    const why = isPlaceholder(scripts.test) ? 'is only a placeholder' : 'watches, and would never end';
    return { ...found, note: `The "test" script of package.json ${why}, so it is left out.` };
  }
  // `bun test` is Bun's own runner, and not the script.
  const command = name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`;
  const prefix = WATCH_BY_DEFAULT.test(expanded(name, scripts)) ? 'CI=true ' : '';
  return { ...found, verify: [prefix + command] };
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

/** A script together with the scripts that it calls. */
function expanded(name: string, scripts: Record<string, string>): string {
  const names = new Set([name]);
  for (const caller of names) {
    for (const [, called = ''] of (scripts[caller] ?? '').matchAll(/\b(?:npm|pnpm|yarn|bun) (?:run )?([\w:-]+)/g)) {
      if (Object.hasOwn(scripts, called)) names.add(called);
    }
  }
  return [...names].map((one) => scripts[one] ?? '').join(' ; ');
}
