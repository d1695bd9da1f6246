// Checks src/ (or the folder given) against the layers, and for import circles. Type imports count like any other.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/**
 * What each folder may import, apart from `text`, `errors.ts` and `lists.ts`, which all may. A name covers its subfolders.
 * @type {Record<string, string>}
 */
const LAYERS = {
  cli: 'tui/main.ts web/main.ts serve/main.ts demo/demo.ts agent-commands drawing startup client/client.ts client/views/index.ts',
  tui: 'startup client/client.ts client/views/index.ts',
  'web/page': 'web drawing/style.ts',
  web: 'startup client/client.ts client/views/index.ts drawing system/files.ts system/folders.ts system/home-folder.ts',
  serve: 'startup client/client.ts client/views/index.ts sites protocol project store system workflow',
  drawing: 'client/views/index.ts',
  startup: 'client/client.ts system/environment/environment.ts system/home-folder.ts',
  'agent-commands': 'agents system',
  demo: 'system',
  client:
    'protocol sites supervise/hosts worktree/current-tree.ts secrets/lookalikes.ts agents project store system wording workflow plan',
  engine:
    'protocol sites supervise worktree agents forges project store briefs inspection secrets test-results system wording workflow plan',
  sites: 'protocol forges/address.ts project store system workflow',
  protocol: 'store/drafts.ts workflow',
  supervise: 'agents system workflow',
  worktree: 'store system',
  'project/consent.ts': 'agents project/config',
  'project/doctor': 'agents forges project store system workflow plan',
  'project/init': 'project/config system plan',
  'project/plans': 'project/trackers system workflow plan',
  'project/trackers': 'system plan',
  'project/config':
    'agents/names.ts forges/kinds.ts workflow/state/alerts.ts workflow/state/sandbox.ts workflow/state/settings.ts system',
  agents: 'project/config system',
  forges: 'system',
  store: 'project/config/hosts project/plans project/trackers system wording workflow',
  briefs: 'inspection/file-roles.ts wording workflow plan',
  inspection: 'test-results/results.ts workflow',
  secrets: 'system',
  'test-results': 'system',
  system: '',
  wording: 'workflow',
  workflow: '',
  plan: '',
  text: '',
  'errors.ts': '',
  'lists.ts': '',
};

const root = process.argv[2] ?? 'src';
const files = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((path) => /\.[cm]?[jt]sx?$/.test(path));
const imports = new Map(files.sort().map((file) => [file, importsOf(file)]));
const faults = [...files.flatMap(layerFaults), ...files.flatMap(gitFaults), ...circles()];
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
  const allowed = [layer, 'text', 'errors.ts', 'lists.ts', ...(LAYERS[layer] ?? '').split(' ')];
  const refused = (imports.get(file) ?? []).filter((target) => !allowed.some((name) => isIn(target, name)));
  return refused.map((target) => `${file} imports ${target}, which ${layer} may not. See scripts/layers.mjs.`);
}

/** @param {string} file */
function gitFaults(file) {
  const spelled =
    /\.(?:run|ask|attempt|list|lines|runLogged|attemptLogged)\(\s*\[|\b(?:git|checkout)\.(?:run|ask|attempt|list|lines)\w*\(|\bstreamGit\(/;
  const isAllowed = isIn(file, 'system') || !spelled.test(readFileSync(join(root, file), 'utf8'));
  return isAllowed ? [] : [`${file} spells a git command. Add a function for it under system/git.`];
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
