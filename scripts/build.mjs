// Bundles the program into dist/ (or the folder given), with the config's JSON Schema and the licence notices.
import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { root } from './dependencies.mjs';
import { importSource } from './source.mjs';
import { quickStart } from './terminal-library.mjs';

const outdir = resolve(root, process.env.KLIQUE_DIST ?? 'dist');
const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

/** @type {import('esbuild').BuildOptions} */
const common = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  mainFields: ['module', 'main'],
  logLevel: 'warning',
};

rmSync(outdir, { recursive: true, force: true });
mkdirSync(outdir, { recursive: true });
/** @type {import('esbuild').BuildOptions & { metafile: true }} */
const program = {
  ...common,
  outdir,
  metafile: true,
  banner: { js: "import { createRequire as _require } from 'node:module';const require = _require(import.meta.url);" },
  define: {
    __filename: 'import.meta.url',
    KLIQUE_VERSION: JSON.stringify(version),
    KLIQUE_BUILD: JSON.stringify(sourceHash()),
    KLIQUE_YAML: JSON.stringify('./yaml.cjs'),
  },
};
/** @type {import('esbuild').Plugin} */
const screenApart = {
  name: 'screen-apart',
  setup: ({ onResolve }) => onResolve({ filter: /\/tui\/main\.ts$/ }, () => ({ path: './screen.js', external: true })),
};
const entryPoints = { klique: 'src/cli/main.ts', engine: 'src/engine/main.ts', 'demo-agent': 'src/demo/agent.ts' };
const bundles = await Promise.all([
  build({ ...program, entryPoints, splitting: true, plugins: [screenApart] }),
  // The screen needs nearly every chunk, and one small file loads much faster than twenty.
  build({
    ...program,
    entryPoints: { screen: 'src/tui/main.ts' },
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 500,
    plugins: [quickStart],
  }),
  // pi loads it, as one file.
  build({ ...common, entryPoints: ['src/agents/pi-extension.ts'], outdir, metafile: true }),
  // Few plans need it, so src/trackers/yaml.ts loads it on first use.
  build({ ...common, entryPoints: ['yaml'], outfile: join(outdir, 'yaml.cjs'), format: 'cjs', metafile: true }),
]);
chmodSync(join(outdir, 'klique.js'), 0o755);
const { jsonSchema } = await importSource('src/config/schema.ts');
writeFileSync(join(outdir, 'config.schema.json'), `${JSON.stringify(jsonSchema(), null, 2)}\n`);
writeFileSync(
  join(outdir, 'THIRD-PARTY-NOTICES.txt'),
  notices(bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs))),
);

/** Tells two builds of one version apart, so that a client never talks to an engine with other code. */
function sourceHash() {
  const hash = createHash('sha256');
  const files = readdirSync(join(root, 'src'), { recursive: true, encoding: 'utf8' });
  for (const file of files.filter((name) => name.endsWith('.ts')).sort()) {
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
