import type { FileRef, Task } from '../model.ts';

/** The repository's files, by their path from its root. A path that ends with a slash has to be a folder. */
export interface Checkout {
  has(path: string): boolean;
  read(path: string): string | null;
}

const MAKES =
  /\b(?:creat(?:e|es|ing)|writ(?:e|es|ing)|add(?:s|ing)?|generat\w+|new|renam\w+|mov(?:e|es|ing)|mv|cp|copy|touch)\b|cat >/i;
const IS_FILE_OR_COMMAND = /^[\s*>[\]x-]*(?:modify|edit|update|change|run)\b[\s*]*[:：]/i;
/** Nobody can tell which files one of these leaves. */
const SCAFFOLDS =
  /\b(?:npm|pnpm|yarn|bun|cargo|uv|poetry|dotnet|go mod|rails|ng|nest|mix|flutter) (?:create|init|new|generate|g)\b|\b(?:npx|bunx|dlx) \S{0,80}(?:create-| init\b)|\bstart(?:project|app)\b/;
const PATTERN = /[*?{<]/;

/** What the tasks so far may have made. A plan need not list its files, so a path that an earlier task names counts. */
export class Made {
  private readonly paths = new Set<string>();
  /** Folders whose files are made, but not named. */
  private readonly folders = new Set<string>();
  private readonly written = new Set<string>();
  private hasScaffold = false;

  /** `created` are the files that the task lists and that need not exist before it. */
  begin({ text, files }: Task, created: readonly FileRef[]): void {
    for (const { path } of created) {
      const [start = ''] = path.split(PATTERN);
      if (start !== path) this.folders.add(normal(start.replace(/[^/]*$/, '')));
      else for (const set of [this.paths, this.folders]) set.add(normal(path));
    }
    const making = text.split('\n').filter((line) => MAKES.test(line) && !IS_FILE_OR_COMMAND.test(line));
    for (const path of [...files.map((file) => file.path), ...pathsIn(making.join('\n'))])
      this.written.add(nameOf(path));
    for (const path of pathsIn(making.join('\n'))) this.paths.add(path);
    this.hasScaffold ||= SCAFFOLDS.test(text);
  }

  end({ text }: Task): void {
    for (const path of pathsIn(text)) this.paths.add(path);
  }

  has(written: string): boolean {
    const path = normal(written);
    const parts = path.split('/');
    return (
      this.hasScaffold ||
      this.paths.has(path) ||
      parts.some((_, at) => this.folders.has(parts.slice(0, at).join('/')) && at > 0)
    );
  }

  /** Whether some task writes a file of this name, in any folder. */
  writes(name: string): boolean {
    return this.hasScaffold || this.written.has(name);
  }
}

/** No glob, placeholder, symbol or path outside the repository. */
export function isPlainPath(path: string): boolean {
  return (
    /^(?!\/|.*(?:\.\.\.|path\/to\/))[\p{L}\p{N}_.@+/()-]+$/u.test(path) && /\/|\.[a-z]\w*$|^[A-Z][a-z]+file$/.test(path)
  );
}

/** Gives null for a path that leads out of the repository. */
export function joinPath(folder: string, path: string): string | null {
  const names: string[] = [];
  for (const name of `${folder}/${path}`.split('/')) {
    if (name === '..' && names.pop() === undefined) return null;
    if (name !== '..' && name !== '.' && name !== '') names.push(name);
  }
  return names.join('/');
}

function pathsIn(text: string): string[] {
  return (text.match(/[\p{L}\p{N}_.@+/-]+/gu) ?? []).map((word) => normal(word.replace(/\.$/, '')));
}

function normal(path: string): string {
  return path.includes('/') ? (joinPath('', path) ?? path) : path;
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}
