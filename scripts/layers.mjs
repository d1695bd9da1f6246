// Checks src/ (or the folder given) against the layers, and for import circles. Type imports count like any other.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/**
 * What each folder may import, apart from `text` and `errors.ts`, which all may. A name covers its subfolders.
 * @type {Record<string, string>}
 */
const LAYERS = {
  cli: 'tui demo client plan system',
  tui: 'client',
  demo: 'system',
  client: 'protocol supervise worktree agents project store system wording workflow plan',
  engine: 'protocol supervise worktree agents forges project store briefs system wording workflow plan client',
  protocol: 'store workflow',
  supervise: 'agents system workflow',
  worktree: 'store system',
  'project/doctor': 'agents forges project store system workflow plan',
  'project/init': 'project/config system plan',
  'project/plans': 'project/trackers system workflow plan',
  'project/trackers': 'system plan',
  'project/config': 'agents/names.ts forges/kinds.ts system',
  agents: 'project/config system',
  forges: 'system',
  store: 'project/plans project/trackers system wording workflow',
  briefs: 'wording workflow plan',
  system: '',
  wording: 'workflow',
  workflow: '',
  plan: '',
  text: '',
  'errors.ts': '',
};

const root = process.argv[2] ?? 'src';
const files = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((path) => /\.[cm]?[jt]sx?$/.test(path));
const imports = new Map(files.sort().map((file) => [file, importsOf(file)]));
const faults = [...files.flatMap(layerFaults), ...circles()];
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;

/** @param {string} file */
function importsOf(file) {
  const found = readFileSync(join(root, file), 'utf8').matchAll(
    /\b(?:from |import |import\(\s*)['"`](\.[^'"`$]+)['"`]/g,
  );
  return [...found].map(([, path = '']) => join(dirname(file), path));
}

/** @param {string} path @param {string} name */
function isIn(path, name) {
  return `${path}/`.startsWith(`${name}/`);
}

/** @param {string} file */
function layerFaults(file) {
  const layer = Object.keys(LAYERS).find((name) => isIn(file, name));
  if (!layer) return [`${file} is in no layer. Add its folder to scripts/layers.mjs.`];
  const allowed = [layer, 'text', 'errors.ts', ...(LAYERS[layer] ?? '').split(' ')];
  const refused = (imports.get(file) ?? []).filter((target) => !allowed.some((name) => isIn(target, name)));
  return refused.map((target) => `${file} imports ${target}, which ${layer} may not. See scripts/layers.mjs.`);
}

function circles() {
  /** @type {string[]} */
  const found = [];
  const done = new Set();
  /** @param {string} file @param {string[]} path */
  const visit = (file, path) => {
    if (path.includes(file)) found.push(`An import circle: ${[...path.slice(path.indexOf(file)), file].join(' -> ')}`);
    if (path.includes(file) || done.has(file)) return;
    for (const target of imports.get(file) ?? []) visit(target, [...path, file]);
    done.add(file);
  };
  for (const file of files) visit(file, []);
  return found;
}
