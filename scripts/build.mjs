// Bundles the program into dist/ (or the folder given), with the config's JSON Schema and the licence notices.

import { createHash } from 'node:crypto';
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { buildPage } from './build-page.mjs';
import { root } from './dependencies.mjs';
import { lateModules } from './late-modules.mjs';
import { importSource } from './source.mjs';
import { quickStart } from './terminal-library.mjs';

const outdir = resolve(root, process.env.KLIQUE_DIST ?? 'dist');
const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

/** @type {import('esbuild').BuildOptions & { metafile: true }} */
const common = {
  absWorkingDir: root,
  outdir,
  bundle: true,
  platform: 'node',
  // Node starts it some 15 ms sooner than an ES module, and V8 can cache it.
  format: 'cjs',
  target: 'node20',
  supported: { 'dynamic-import': false },
  mainFields: ['module', 'main'],
  logLevel: 'warning',
  metafile: true,
};

/**
 * Leaves out of a bundle those imports on demand that it never makes.
 * @param {(importer: string, path: string) => boolean} isUnused
 * @returns {import('esbuild').Plugin}
 */
const withoutLateImports = (isUnused) => ({
  name: 'without-late-imports',
  setup({ onResolve }) {
    onResolve({ filter: /./ }, ({ kind, importer, path }) =>
      kind === 'dynamic-import' && isUnused(importer, path) ? { external: true } : null,
    );
  },
});

/** @type {typeof common} */
const program = {
  ...common,
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 500,
  banner: { js: "'use strict';const _meta={get url(){return require('node:url').pathToFileURL(__filename).href}};" },
  define: {
    'import.meta.url': '_meta.url',
    KLIQUE_VERSION: JSON.stringify(version),
    KLIQUE_BUILD: JSON.stringify(sourceHash()),
    KLIQUE_YAML: JSON.stringify('./yaml.cjs'),
    KLIQUE_SECRETLINT: JSON.stringify('./secretlint.cjs'),
  },
};

/** The large parts. Each is a file of its own, which the small entries load through src/system/code-cache.ts. */
const PARTS = {
  screen: 'src/tui/main.ts',
  commands: 'src/cli/program.ts',
  status: 'src/cli/plain-status.ts',
  daemon: 'src/engine/main.ts',
  web: 'src/web/main.ts',
  serve: 'src/serve/main.ts',
};

/**
 * Bundles a part as one function, in ASCII. V8 then takes the file's bytes as they are, which saves 7 ms a command.
 * @param {keyof typeof PARTS} name @param {import('esbuild').Plugin[]} plugins
 */
async function buildPart(name, plugins = []) {
  const result = await build({ ...program, entryPoints: { [name]: PARTS[name] }, plugins });
  const path = join(outdir, `${name}.js`);
  // esbuild has escaped all but the regular expressions.
  const ascii = readFileSync(path, 'utf8').replace(/\\[\0-\x7f]|\\?([^\0-\x7f])/g, (all, char) =>
    char ? `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}` : all,
  );
  writeFileSync(path, `(function (module, require, __filename) {${ascii}\n})`);
  return result;
}

/** @param {string} name */
function loaderOf(name) {
  const hash = createHash('sha256').update(readFileSync(join(outdir, `${name}.js`)));
  const path = `require('node:path').join(__filename, '../${name}.js')`;
  const use = name === 'commands' ? 'process.argv[2]' : `'${name}'`;
  const contents = `module.exports = require('./src/system/code-cache.ts').loadCached(${path}, '${hash.digest('hex').slice(0, 12)}', ${use});`;
  return { contents, resolveDir: root };
}

/** @type {import('esbuild').Plugin} */
const partsApart = {
  name: 'parts-apart',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /\/(main|program|plain-status)\.ts$/ }, ({ path, resolveDir, kind }) => {
      const part = Object.entries(PARTS).find(([, source]) => join(root, source) === resolve(resolveDir, path));
      return part && kind !== 'entry-point' ? { path: part[0], namespace: 'part' } : null;
    });
    onLoad({ filter: /./, namespace: 'part' }, ({ path }) => loaderOf(path));
  },
};

rmSync(outdir, { recursive: true, force: true });
mkdirSync(outdir, { recursive: true });
writeFileSync(join(outdir, 'package.json'), '{ "type": "commonjs" }\n');
// In this order, since a loader holds the hash of its part.
/** @type {{ metafile: import('esbuild').Metafile }[]} */
const bundles = await Promise.all([
  buildPart('screen', [quickStart, lateModules]),
  buildPart('status', [
    withoutLateImports((importer, path) => importer.endsWith('/client/client.ts') && !path.endsWith('/status.ts')),
    lateModules,
  ]),
  buildPart('daemon'),
  buildPart('web'),
  build({ ...program, entryPoints: { 'acp-bridge': 'src/agents/acp/bridge/main.ts' } }),
  buildPart('serve'),
  buildPage(join(outdir, 'page')),
  // Other processes than klique's own load these, each as one file.
  build({
    ...common,
    entryPoints: { 'pi-extension': 'src/agents/pi/extension.ts', 'demo-agent': 'src/demo/agent.ts' },
    format: 'esm',
    outExtension: { '.js': '.mjs' },
  }),
  // Few plans need it, so src/project/trackers/editing/yaml.ts loads it on first use.
  build({ ...common, entryPoints: { yaml: 'yaml' }, outExtension: { '.js': '.cjs' } }),
  // src/secrets/secretlint.ts does the same.
  build({
    ...common,
    entryPoints: { secretlint: '@secretlint/secretlint-rule-preset-recommend' },
    outExtension: { '.js': '.cjs' },
    // That is 900 KB for a rule that klique does not run.
    plugins: [withoutLateImports(() => true)],
  }),
]);
bundles.push(await buildPart('commands', [partsApart, lateModules]));
await build({ ...program, entryPoints: { klique: 'src/cli/main.ts' }, plugins: [partsApart] });
await build({ ...program, stdin: loaderOf('daemon'), outdir: undefined, outfile: join(outdir, 'engine.js') });
chmodSync(join(outdir, 'klique.js'), 0o755);
// A project's test runners load these as they are.
cpSync(join(root, 'src/test-results/injected'), join(outdir, 'injected'), { recursive: true });
const { jsonSchema } = await importSource('src/project/config/schema.ts');
writeFileSync(join(outdir, 'config.schema.json'), `${JSON.stringify(jsonSchema(), null, 2)}\n`);
writeFileSync(
  join(outdir, 'THIRD-PARTY-NOTICES.txt'),
  notices(bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs))),
);

/** Tells two builds of one version apart, so that a client never talks to an engine with other code. */
function sourceHash() {
  const hash = createHash('sha256');
  const files = readdirSync(join(root, 'src'), { recursive: true, encoding: 'utf8' });
  for (const file of files.filter((name) => /\.(?:ts|cjs|py)$/.test(name)).sort()) {
    hash.update(readFileSync(join(root, 'src', file)));
  }
  return `${version}+${hash.digest('hex').slice(0, 12)}`;
}

/** @param {string[]} inputs */
function notices(inputs) {
  const folders = new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const texts = [...folders].sort().map((folder) => {
    const manifest = JSON.parse(readFileSync(resolve(root, folder, 'package.json'), 'utf8'));
    const file = readdirSync(resolve(root, folder)).find((name) => /^licen[cs]e/i.test(name));
    const text = file ? readFileSync(resolve(root, folder, file), 'utf8').trim() : `Licence: ${manifest.license}`;
    return `${manifest.name} ${manifest.version}\n\n${text}\n`;
  });
  return texts.join(`\n${'-'.repeat(80)}\n\n`);
}
