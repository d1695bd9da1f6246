import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';

/** The build puts the library in a file of its own, and names it here. */
declare const KLIQUE_YAML: string | undefined;

let library: typeof Yaml | undefined;

/** Loaded on first use, since most plans have no need of it and every command would pay for it. */
export function yaml(): typeof Yaml {
  library ??= createRequire(import.meta.url)(typeof KLIQUE_YAML === 'string' ? KLIQUE_YAML : 'yaml') as typeof Yaml;
  return library;
}
