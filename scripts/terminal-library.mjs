import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';

/** @param {string} make @param {string} method */
const onFirstUse = (make, method) => `((made) => ({ ${method}: (text) => (made ??= ${make}).${method}(text) }))()`;

/** Each loads Unicode tables for some 20 ms, and a first frame seldom needs them. */
const DEFERRED = [
  ['new Intl.Segmenter(undefined, { granularity: "grapheme" })', 'segment'],
  ['new Intl.Segmenter(undefined, { granularity: "word" })', 'segment'],
  ['/^\\p{RGI_Emoji}$/v', 'test', 'new RegExp("^\\\\p{RGI_Emoji}$", "v")'],
];

/**
 * Makes the terminal library start fast: what klique does not use is left out, and its costly tables wait for their
 * first use. The library's version is pinned, and the build fails if these lines ever change.
 * @type {import('esbuild').Plugin}
 */
export const quickStart = {
  name: 'quick-start',
  setup(build) {
    build.onResolve({ filter: /^\.\.?\// }, ({ importer, path }) =>
      importer.includes('/pi-tui/dist/') ? { path: resolve(dirname(importer), path), sideEffects: false } : null,
    );
    build.onLoad({ filter: /pi-tui\/dist\/utils\.js$/ }, ({ path }) => {
      let contents = readFileSync(path, 'utf8');
      for (const [eager = '', method = '', make = eager] of DEFERRED) {
        if (!contents.includes(eager)) throw new Error(`${path} no longer holds ${eager}`);
        contents = contents.replace(eager, () => onFirstUse(make, method));
      }
      return { contents };
    });
    // As a whole, the library's index would bring in its markdown renderer.
    build.onResolve({ filter: /^marked/ }, ({ path }) => ({ path, external: true, sideEffects: false }));
  },
};
