import { statSync } from 'node:fs';
import { closest, distance } from 'fastest-levenshtein';
import { findNodeAtLocation, getNodeValue, type Node, type ParseError, parseTree } from 'jsonc-parser';
import { KliqueError } from '../../errors.ts';
import { readStrictly } from '../../system/encoding.ts';
import { membersOf, syntaxProblem } from '../../text/jsonc.ts';
import { lineAt } from '../../text/offsets.ts';
import { clip, count } from '../../text/words.ts';
import { type ConfigFile, configFileSchema } from './schema.ts';

const MAX_CONFIG_BYTES = 1024 * 1024;
/** How many levels of syntax nodes are searched for a repeated key. No setting lies deeper. */
const MAX_DEPTH = 6;
/** The limit on a setting's text. Using a setting, as in splitting a command line, can take more than linear time. */
const MAX_SETTING_LENGTH = 100 * 1024;
/** How many warnings, and how many errors, are listed. */
const MAX_LISTED = 10;
const MAX_KEY_LENGTH = 80;
const MAX_PROBLEM_LENGTH = 300;
const MAX_TYPOS = 2;
const KEYS = Object.keys(configFileSchema.shape);
const CURE = 'Correct the file and try again.';

/** The settings are empty when there is no such file. */
export function readConfigFile(path: string, warnings: string[]): ConfigFile {
  try {
    return parseConfigFile(path, warnings);
  } catch (error) {
    // The parser recurses, so brackets nested thousands deep overflow its stack.
    if (error instanceof RangeError) throw new KliqueError(`${path} has brackets nested too deeply.`, CURE);
    throw error;
  }
}

function parseConfigFile(path: string, warnings: string[]): ConfigFile {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return {};
  if (!stats.isFile()) throw new KliqueError(`${path} is not a file.`, 'Move it away and try again.');
  if (stats.size > MAX_CONFIG_BYTES) throw new KliqueError(`${path} is over the limit of 1 MB for a config.`, CURE);

  // Text from a web page has no-break spaces, and a shell would take "npm test" with one for a single word.
  const text = readStrictly(path, path).replace(/[\u00a0\u202f]/g, ' ');
  const at = (offset = 0) => `${path}:${lineAt(text, offset)}`;
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const problem = syntaxProblem(errors[0]);
    throw new KliqueError(`${at(errors[0].offset)}: this is not valid JSON (${problem}).`, syntaxCure(text, errors[0]));
  }
  if (!tree) return {};

  const repeated = repeatedKey(tree);
  if (repeated)
    throw new KliqueError(`${at(repeated.offset)}: ${quoted(repeated.key)} is given twice.`, 'Keep one of them.');

  const unknown = membersOf(tree).filter(({ key }) => !KEYS.includes(key));
  for (const { key, offset } of unknown) {
    // A misspelt "verify" would quietly turn the checks off, so a near miss is an error.
    const meant = nearMiss(key);
    if (meant) throw new KliqueError(`${at(offset)}: ${quoted(key)} is not a setting. Did you mean "${meant}"?`, CURE);
  }
  for (const { key, offset } of unknown.slice(0, MAX_LISTED))
    warnings.push(`${at(offset)}: ${quoted(key)} is not a setting in this version of klique, and has no effect.`);
  if (unknown.length > MAX_LISTED)
    warnings.push(`${path} has ${count(unknown.length - MAX_LISTED, 'more unknown key')}.`);

  const long = membersOf(tree).find(({ key, length }) => isLimited(key) && length > MAX_SETTING_LENGTH);
  if (long) throw new KliqueError(`${at(long.offset)}: ${long.key} is over the limit of 100 KB for a setting.`, CURE);

  const parsed = configFileSchema.safeParse(getNodeValue(tree));
  if (parsed.success) return parsed.data;
  const { issues } = parsed.error;
  const problems = issues.slice(0, MAX_LISTED).map(({ path: keys, message }) => {
    const location = keys.filter((key) => typeof key !== 'symbol');
    const name = clip(location.join('.'), MAX_KEY_LENGTH) || 'the config';
    const problem = clip(message.replace(/^Invalid \w+: /, ''), MAX_PROBLEM_LENGTH);
    return `${at(findNodeAtLocation(tree, location)?.offset)}: ${name}: ${problem}.`;
  });
  if (issues.length > MAX_LISTED) problems.push(`${path} has ${count(issues.length - MAX_LISTED, 'more error')}.`);
  throw new KliqueError(problems.join('\n'), CURE);
}

function quoted(key: string): string {
  return `"${clip(key, MAX_KEY_LENGTH)}"`;
}

function nearMiss(key: string): string | undefined {
  const plain = key.normalize('NFKC').trim().toLowerCase();
  const candidates = KEYS.filter(({ length }) => Math.abs(length - plain.length) <= MAX_TYPOS);
  const near = candidates.filter((name) => distance(plain, name) <= MAX_TYPOS);
  return near.length > 0 ? closest(plain, near) : undefined;
}

/** A `_command` setting needs no limit, since it goes to a shell whole. */
function isLimited(key: string): boolean {
  return KEYS.includes(key) && !key.endsWith('_command');
}

function syntaxCure(text: string, { offset, length }: ParseError): string {
  const token = text.slice(offset, offset + length);
  const odd = /[“”„‘’＂：，｛｝［］\u3000']/.exec(token)?.[0];
  if (odd) return `It has ${JSON.stringify(odd)} where JSON needs straight double quotes and ASCII punctuation.`;
  return text.startsWith('```', offset) ? 'Remove the ``` lines around it.' : CURE;
}

/** Finds a key that is given twice. The later one would win in silence, and could turn the checks off. */
function repeatedKey(node: Node, depth = 0): { key: string; offset: number } | undefined {
  const seen = new Set<string>();
  const own = membersOf(node).find(({ key }) => seen.size === seen.add(key).size);
  if (own || depth > MAX_DEPTH) return own;
  return node.children?.map((child) => repeatedKey(child, depth + 1)).find(Boolean);
}
