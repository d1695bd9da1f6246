import { dirname, isAbsolute, resolve } from 'node:path';
import { orElse } from '../../errors.ts';
import { readIfPresent } from '../files.ts';
import { expandHome } from '../paths.ts';

/** A value that only names a variable is no secret. */
const SECRET_LINE =
  /^[^=\n[]*(?:extraheader|token|password|_auth|authident|apikey|smtppass)["']?[ \t]*[=:][ \t]*(?![ \t]|["']?\$\{).+$|^[ \t]*helper[ \t]*=.*password=.*$/gim;
/** A short name with no password is only an account's. */
const URL_LOGIN = /(?<=https?:\/\/)(?:[^\s/@:]*:[^\s/@]*|[^\s/@]{20,})@/g;
const INCLUDE = /^\s*path\s*=\s*"?([^"\n]+?)"?\s*$/gim;
const STORE_FILE = /^\s*helper\s*=.*\bstore\s+--file[= ]\s*(?:'([^']+)'|\\"(.+?)\\"|([^\s"]+))/gim;

/** A settings file's text without its tokens. Null if it has none. */
export function redacted(path: string): string | null {
  const text = textOf(path);
  const rest = text.replace(SECRET_LINE, '').replace(URL_LOGIN, '');
  return rest === text ? null : rest;
}

/** These config files of git's, and all that they include. */
export function withIncludes(paths: readonly string[], home: string): string[] {
  const all = new Set(paths);
  for (const path of all) {
    for (const [, name = ''] of textOf(path).matchAll(INCLUDE)) all.add(resolve(dirname(path), expandHome(name, home)));
  }
  return [...all];
}

/** The files in which these configs have `git credential-store` keep its tokens. */
export function credentialStores(configs: readonly string[], home: string): string[] {
  return configs
    .flatMap((path) => [...textOf(path).matchAll(STORE_FILE)].map((match) => match.slice(1).join('')))
    .map((name) => name.replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/)/, () => home))
    .filter(isAbsolute);
}

function textOf(path: string): string {
  return orElse(() => readIfPresent(path), null) ?? '';
}
