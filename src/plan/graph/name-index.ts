import { codeSpans } from '../markdown/inline.ts';
import { scanLines } from '../markdown/scan.ts';
import type { Task } from '../model.ts';

const NAME = '[A-Za-z_]\\w{2,80}\\b';
const WORD = new RegExp(`\\b${NAME}`, 'g');
/** `type` has to be followed by what the type is, since `import { type Crate }` defines nothing. */
const TYPE = `(?:class|interface|enum|struct|trait|record|protocol|type(?= \\w{1,80}(?:<| [=\\w]))) (${NAME})`;
const VALUE = `(?:function|fn|fun|def|func(?: \\([^()\\n]{1,80}\\))?|(?:export|pub) (?:const|static)) (${NAME})`;
const DEFINITION = new RegExp(`\\b(?:${TYPE}|${VALUE})`, 'g');
const COMPOUND = /[a-z\d][A-Z]|[A-Za-z\d]_[A-Za-z]/;
const LONE_NAME = new RegExp(`^${NAME}(?=$|\\()`);
const FILE = /(?<![\w./-])[\w./-]{1,200}\.\w{1,12}(?![\w/-])/g;
const CREATES = /^(?:create|new|add)\b/;

/** Finds the earlier tasks that bring in the names which a task's code uses: functions, types, constants and files. */
export class NameIndex {
  /** The first task to bring in each name. */
  private readonly origins = new Map<string, number>();

  /** Records the names that the task brings in, and returns its links. Tasks are added in the plan's order. */
  add(task: Task, index: number) {
    const { code, spans } = codeOf(task.text);
    const own = new Set(definitionsIn(code));
    // Prose has no keyword to tell a new name from an old one, so it brings in all that it is the first to mention.
    const mentioned = own.size === 0 ? spans.flatMap(nameIn) : [];
    // A bare `README.md` may be that of any folder.
    for (const { action, path } of task.files) if (CREATES.test(action) && path.includes('/')) own.add(path);
    const used = this.origins.size > 0 ? [...(code.match(WORD) ?? []), ...(code.match(FILE) ?? [])] : [];
    const links = [...new Set(used.filter((name) => this.origins.has(name) && !own.has(name)))].map((name) => ({
      index: this.origins.get(name) ?? index,
      kind: 'name' as const,
      via: name,
    }));
    for (const name of [...own, ...mentioned]) if (!this.origins.has(name)) this.origins.set(name, index);
    return links;
  }
}

/** The text's code blocks and code spans. */
function codeOf(markdown: string): { code: string; spans: string[] } {
  const [blocks, spans]: [string[], string[]] = [[], []];
  for (const { block, fenced, text } of scanLines(markdown).lines) {
    if (block) blocks.push(block.code);
    else if (!fenced) for (const { code } of codeSpans(text)) spans.push(code);
  }
  return { code: [...blocks, ...spans].join('\n'), spans };
}

/** The name that a code span is, or calls. */
function nameIn(span: string): string[] {
  const name = LONE_NAME.exec(span)?.[0];
  return name && COMPOUND.test(name) ? [name] : [];
}

/** A plain word such as `parse` or `Close` means many things, so it counts only as the capitalised name of a type. */
function definitionsIn(code: string): string[] {
  const names: string[] = [];
  for (const [, type, value] of code.matchAll(DEFINITION)) {
    const name = type ?? value ?? '';
    if (COMPOUND.test(name) || (type && /^[A-Z]/.test(type))) names.push(name);
  }
  return names;
}
