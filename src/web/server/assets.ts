import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { MiddlewareHandler } from 'hono';
import { getMimeType } from 'hono/utils/mime';

/** Serves the page's own files, which hold no data. They are read once, so an upgrade cannot mix two versions. */
export function assets(): MiddlewareHandler {
  const folder = fileURLToPath(new URL('page', import.meta.url));
  const files = new Map(readdirSync(folder).map((name) => [`/${name}`, readFileSync(join(folder, name))]));
  return async (c, next) => {
    const isIndex = c.req.path === '/';
    const path = isIndex ? '/index.html' : c.req.path;
    const file = files.get(path);
    if (!file) return next();
    // Every other name has a hash of its content.
    const cache = isIndex ? 'no-cache' : 'max-age=31536000, immutable';
    return c.body(new Uint8Array(file), 200, {
      'content-type': getMimeType(path) ?? 'text/plain',
      'cache-control': cache,
    });
  };
}
