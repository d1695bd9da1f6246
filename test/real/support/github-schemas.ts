import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';

const PACKAGES = ['@octokit/graphql-schema@16.0.0', '@octokit/openapi@24.0.0', 'graphql@16.16.0', 'ajv@8.21.0'];
const FOLDER = resolve('.cache', 'real', PACKAGES.join('+').replace(/@octokit\/|@/g, ''));

export function installGitHubSchemas() {
  if (existsSync(FOLDER)) return;
  console.log(`Installing GitHub's schemas into ${FOLDER}`);
  // Renamed once whole, so that an interrupted install is not taken for a finished one.
  const partial = `${FOLDER}.partial`;
  rmSync(partial, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  execFileSync('npm', ['install', '--prefix', partial, '--no-save', ...PACKAGES], { stdio: 'inherit' });
  // The package has some 400 MB of other editions.
  const openapi = join(partial, 'node_modules', '@octokit', 'openapi');
  renameSync(join(openapi, 'generated', 'api.github.com.json'), join(partial, 'rest.json'));
  rmSync(openapi, { recursive: true });
  renameSync(partial, FOLDER);
}

let loaded = null;

/** GitHub's two published schemas, and the libraries that apply them. */
export function githubSchemas() {
  if (loaded) return loaded;
  const require = createRequire(join(FOLDER, 'index.js'));
  const graphql = require('graphql');
  const introspection = require('./node_modules/@octokit/graphql-schema/schema.json');
  const graph = graphql.buildClientSchema(introspection.data ?? introspection, { assumeValid: true });
  // Ajv takes `nullable` only beside a `type`.
  const rest = JSON.parse(readFileSync(join(FOLDER, 'rest.json'), 'utf8'), (_key, value) => {
    if (value?.nullable !== true || value.type) return value;
    const { nullable, ...schema } = value;
    return { anyOf: [{ type: 'null' }, schema] };
  });
  const ajv = new (require('ajv'))({ strict: false, validateSchema: false, validateFormats: false, inlineRefs: false });
  ajv.addSchema({ components: { schemas: rest.components.schemas } }, 'rest');
  loaded = { graphql, graph, rest, ajv };
  return loaded;
}
