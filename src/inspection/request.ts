import ignore from 'ignore';
import { baseName, stemOf } from './file-roles.ts';

const REMOVES =
  /\b(?:remov|delet|drop|replac|rewrit|renam|skip|disabl|mov|merg|consolidat|migrat|convert|retir)(?:e|es|s|ed|ped|ing|ping)?\b/i;
const UPDATES = /\b(?:updat|chang|adjust|adapt|rewrit|replac|regenerat|refresh|correct)(?:e|es|s|ed|ing)?\b/i;
const TESTS = /\b(?:test(?!ing|ed)\w*|specs?|snapshots?|assertions?|expectations?)\b/i;
const NEGATED = /\b(?:not|never|without|no|nor|avoid)\b|n't\b/i;
const MAX_SENTENCE = 1000;

export interface ListedFile {
  path: string;
  action: string;
}

/** What a task asks for, in its files and its text. Doing that is no cause to send it back. */
export class Request {
  private readonly sentences: string[];
  private readonly patterns = ignore();

  /** `checks` are taken out of the text: to run a file is not to ask for a change of it. */
  constructor(
    readonly files: readonly ListedFile[],
    private readonly text: string,
    checks: readonly string[],
  ) {
    const prose = checks.reduce((rest, command) => rest.replaceAll(command, ''), text);
    // A line break inside a paragraph ends no sentence.
    const parts = prose.split(/[.;!?]\s|\n(?=\s*(?:[-*#>`\n]|\d+\.|[A-Z]))/);
    this.sentences = parts.map((part) => part.slice(0, MAX_SENTENCE));
    this.patterns.add(files.flatMap(({ path }) => patternsOf(path)));
  }

  lists(path: string): boolean {
    return this.files.some((file) => file.path === path) || (ignore.isPathValid(path) && this.patterns.ignores(path));
  }

  /** Whether the text holds these very characters, as it would a made-up key for a test. */
  quotes(text: string): boolean {
    return this.text.includes(text);
  }

  /** Whether it lists the file or speaks of it, other than to forbid it. */
  mentions(path: string): boolean {
    return this.lists(path) || this.sentences.some((one) => names(one, baseName(path)) && !NEGATED.test(one));
  }

  /** Whether the tests in this file may come to expect something else. */
  changesTests(path: string | null): boolean {
    if (this.asking(UPDATES).some((one) => TESTS.test(one) || (path && names(one, baseName(path))))) return true;
    const isForbidden = this.sentences.some(
      (one) => isNegated(one, /\b(?:chang|edit|modif|touch)/i) && TESTS.test(one),
    );
    return path !== null && this.lists(path) && !isForbidden;
  }

  /** Whether what a check runs may change in this file. `script` is the name of a package script or a make target. */
  changesScript(path: string, script: string | null): boolean {
    if (this.mentions(path)) return true;
    const isAbout = (one: string) => script !== null && names(one, script) && /\b(?:script|target|command)/i.test(one);
    return [...this.asking(UPDATES), ...this.asking(REMOVES)].some(isAbout);
  }

  /** Those of the tests that it asks to have removed. A task that names some asks for no others. */
  removedAmong<T extends { name: string; file: string | null }>(tests: readonly T[]): T[] {
    const sentences = this.asking(REMOVES);
    const deleted = this.files.filter(({ action }) => action === 'delete').map(({ path }) => path);
    const quoted = sentences.flatMap((one) =>
      [...one.matchAll(/`([\w$-]{3,})(?:\(\))?`/g)].map(([, word = '']) => word),
    );
    const byName = tests.filter(({ name }) => {
      const title = name.split(' > ').at(-1) ?? name;
      return sentences.some((one) => names(one, title)) || quoted.some((word) => hasWords(name, word));
    });
    const isOfFile = (file: string) =>
      deleted.some(
        (path) => path === file || file.startsWith(path.replace(/\/?$/, '/')) || stemOf(path) === stemOf(file),
      ) ||
      (byName.length === 0 && sentences.some((one) => names(one, baseName(file))));
    const asked = new Set([...byName, ...tests.filter(({ file }) => file !== null && isOfFile(file))]);
    if (asked.size > 0) return [...asked];
    const ofTests = new RegExp(`${REMOVES.source}(?:\\s+\\S+){0,8}?\\s+${TESTS.source}`, 'i');
    return sentences.some((one) => ofTests.test(one) && !/`|"/.test(one)) ? [...tests] : [];
  }

  private asking(verb: RegExp): string[] {
    return this.sentences.filter((one) => verb.test(one) && !isNegated(one, verb));
  }
}

function isNegated(sentence: string, verb: RegExp): boolean {
  const at = sentence.search(verb);
  return at >= 0 && NEGATED.test(sentence.slice(Math.max(0, at - 40), at));
}

/** A plan lists a file, a folder or a glob, and may leave out the folders in front. */
function patternsOf(path: string): string[] {
  const [, before = '', choices, after = ''] = /^(.*?)\{([^{}]*)\}(.*)$/.exec(path) ?? [];
  const paths = choices === undefined ? [path] : choices.split(',').map((choice) => before + choice.trim() + after);
  return paths.map((one) => `**/${one.replace(/^\.?\//, '').replace(/[[\]]/g, '\\$&')}`);
}

/** Whether the sentence has the name, and not as a part of a longer one. */
function names(sentence: string, name: string): boolean {
  for (let at = sentence.indexOf(name); at >= 0 && name; at = sentence.indexOf(name, at + 1)) {
    if (!/[\w.-]/.test(sentence[at - 1] ?? '') && !/^(?:[\w-]|\.\w)/.test(sentence.slice(at + name.length)))
      return true;
  }
  return false;
}

function hasWords(name: string, part: string): boolean {
  return ` ${wordsOf(name).join(' ')} `.includes(` ${wordsOf(part).join(' ')} `);
}

/** The words of a sentence or of a name in any case: `parsesEmpty_list` has three. */
export function wordsOf(text: string): string[] {
  return text.match(/\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{Lo}+|\d+/gu)?.map((word) => word.toLowerCase()) ?? [];
}
