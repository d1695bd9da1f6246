import ignore from 'ignore';
import { baseName, isTestFile, stemOf } from './file-roles.ts';

const REMOVES =
  /\b(?:remov|delet|drop|replac|rewrit|renam|skip|disabl|mov|merg|consolidat|migrat|convert|retir)(?:e|es|s|ed|ped|ing|ping)?\b/i;
const UPDATES = /\b(?:updat|chang|adjust|adapt|rewrit|replac|regenerat|refresh|correct)(?:e|es|s|ed|ing)?\b/i;
const TESTS = /\b(?:test(?!ing|ed)\w*|specs?|snapshots?|assertions?|expectations?)\b/i;
const NEGATED = /\b(?:not|never|without|no|nor|avoid)\b|n't\b/i;
const CALLERS = /\b(?:callers?|call sites?|usages?|signature)\b/i;
/** What a verb acts on ends here: "Remove the import, then run the tests" removes no test. */
const NEXT_CLAUSE =
  /\b(?:without|so|while|but|with|before|after|until|because|then|if|unless|to)\b|(?:,|\band\b)\s+(?:re-?)?(?:run|add|make|verify|ensure|check|confirm|keep|leave|write|create|see|fix|implement|use|update|change|remove|delete|all)\b/i;
const PREPOSITION = /\b(?:in|from|of|for|inside|that|which)\b/i;
const MAX_SENTENCE = 1000;

interface ListedFile {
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

  get expectsNoTests(): boolean {
    return /\b(?:no|0|zero) test(?:s| files?)\b|passWithNoTests/i.test(this.text);
  }

  /** Whether it lists the file or speaks of it, other than to forbid it. */
  mentions(path: string): boolean {
    return this.lists(path) || this.sentences.some((one) => names(one, baseName(path)) && !NEGATED.test(one));
  }

  /** Whether it says in so many words that tests are to change. */
  saysToChangeTests(path: string | null): boolean {
    const isOfTests = (object: string) => TESTS.test(object) || CALLERS.test(object);
    return this.objectsOf(UPDATES).some((one) => isOfTests(one) || (path !== null && names(one, baseName(path))));
  }

  /** Whether the tests in this file may come to expect something else. */
  changesTests(path: string | null): boolean {
    if (this.saysToChangeTests(path)) return true;
    const ofTests = this.sentences.filter((one) => TESTS.test(one) || /\bassert/.test(one));
    if (path === null || ofTests.some((one) => isNegated(one, /\b(?:chang|edit|modif|touch)/i))) return false;
    // A source file that holds its own tests is listed for its code.
    return this.lists(path) && (isTestFile(path) || ofTests.length > 0);
  }

  /** Whether what a check runs may change in this file. `script` is the name of a package script or a make target. */
  changesScript(path: string, script: string | null): boolean {
    if (this.mentions(path)) return true;
    const isAbout = (one: string) => script !== null && names(one, script) && /\b(?:script|target|command)/i.test(one);
    return [...this.objectsOf(UPDATES), ...this.objectsOf(REMOVES)].some(isAbout);
  }

  /** Those of the tests that it asks to have removed. A task that names some asks for no others. */
  removedAmong<T extends { name: string; file: string | null }>(tests: readonly T[]): T[] {
    // "The branch in `add`" is not `add`, but "the tests of `add`" are.
    const objects = this.objectsOf(REMOVES).map((object) => {
      const head = object.slice(0, indexOutsideQuotes(object, PREPOSITION));
      return TESTS.test(head) ? object : head;
    });
    const deleted = this.files.filter(({ action }) => action === 'delete').map(({ path }) => path);
    const quoted = objects.flatMap((one) => [...one.matchAll(/`([\w$-]{3,})(?:\(\))?`/g)].map(([, word = '']) => word));
    const byName = tests.filter(({ name }) => {
      const title = name.split(' > ').at(-1) ?? name;
      return objects.some((one) => names(one, title)) || quoted.some((word) => hasWords(name, word));
    });
    const isOfFile = (file: string) =>
      deleted.some((path) => `${file}/`.startsWith(path.replace(/\/?$/, '/')) || stemOf(path) === stemOf(file)) ||
      (byName.length === 0 && objects.some((one) => names(one, baseName(file))));
    // A project may make a test of each file in a folder.
    const isAboutDeleted = (name: string) => deleted.some((path) => names(name, baseName(path)));
    const asked = new Set([
      ...byName,
      ...tests.filter(({ name, file }) => (file && isOfFile(file)) || isAboutDeleted(name)),
    ]);
    if (asked.size > 0) return [...asked];
    return objects.some((one) => TESTS.test(one) && !/[`"/]|\.\w/.test(one)) ? [...tests] : [];
  }

  /** What the task wants the verb done to, wherever it has that verb and no "not" before it. */
  private objectsOf(verb: RegExp): string[] {
    return this.sentences.flatMap((sentence) =>
      [...sentence.matchAll(new RegExp(verb, 'gi'))].flatMap(({ 0: word, index }) => {
        const before = sentence.slice(0, index);
        if (NEGATED.test(before.slice(-40))) return [];
        if (/\b(?:be|is|are) $/.test(before)) return before;
        const rest = sentence.slice(index + word.length);
        return rest.slice(0, indexOutsideQuotes(rest, NEXT_CLAUSE));
      }),
    );
  }
}

/** A title in quotes may hold any word. Without a match, this is the text's length. */
function indexOutsideQuotes(text: string, pattern: RegExp): number {
  const at = text.replace(/`[^`]*`|"[^"]*"/g, (quote) => '_'.repeat(quote.length)).search(pattern);
  return at < 0 ? text.length : at;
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
