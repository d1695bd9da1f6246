import { looksIssued, looksReal } from './placeholders.ts';
import { type Match, secretlintMatches } from './secretlint.ts';

// Finds the credentials in a text. Each pattern is bounded or cannot overlap itself, so the time is linear.

/** A credential and its place. For a private key, `value` is one line that tells it from other keys. */
interface Found extends Match {
  end: number;
}

export const PRIVATE_KEY = 'a private key';
/** No credential that is found is longer. */
export const MAX_SECRET_LENGTH = 20_000;

/** Keys that secretlint does not know, or knows in one length only. */
const TOKENS = Object.entries({
  // A signed URL shows the id by design.
  'an AWS key id': /(?<!Credential=|AccessKeyId=)A[KS]IA[A-Z2-7]{16}/,
  'an Anthropic key': /sk-ant-[a-z]{2,8}\d\d-[\w-]{32,300}/,
  'an OpenAI key': /sk-(?:proj|svcacct|admin)-[\w-]{32,300}/,
  'an API key': /sk-(?:or-v1-)?[A-Za-z0-9]{32,100}/,
  'a Stripe key': /(?:[sr]k_live|whsec)_[A-Za-z0-9]{24,250}/,
  'a Google key': /AIza[\w-]{35}|GOCSPX-[\w-]{28}/,
  'a GitLab token': /glpat-[\w-]{20,300}/,
  'a Hugging Face token': /hf_[A-Za-z]{34}/,
  'a PyPI token': /pypi-AgE[\w-]{50,1000}/,
}).map(([kind, { source }]) => ({ kind, pattern: new RegExp(`(?<![A-Za-z0-9])(?:${source})(?![\\w+/-])`, 'g') }));

const PEM = /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[\s\S]){60,16000}/g;
/** A key's first line follows its heading at once, or after a few lines that name its cipher. */
const MAX_PEM_PREAMBLE = 250;

const URL_PASSWORD = /:\/\/[^\s:/@'"`]{0,100}:([^\s/@'"`]{8,200})@([\w.-]{1,200})/dg;
const NO_REAL_HOST =
  /^[^.]*$|^(?:127|0)\.|(?:^|\.)example\.\w+$|\.(?:example|test|invalid|local(?:host)?)$|^host\.docker\./;

const SETTING =
  /(?:KEY|TOKEN|SECRET|PASS(?:WORD|WD|PHRASE)?|_PWD|CREDENTIALS?)(?:_BASE|_?\d)?[ \t]{0,9}=[ \t]{0,9}["']?([^\s"']{8,1000})(?=["']|[ \t]*(?:#|\r?$))/dgim;
const SAMPLES = /^$|test|spec|fixture|example|sample|template|mock|(?:^|\/)docs?\/|\.(?:mdx?|rst)$/i;
const PUBLIC_NAME = /(?:PUBLIC|PUBLISHABLE|ANON|SITE)\w*$/i;
/** A path, an address, or a value that a tool has encrypted. */
const NO_CREDENTIAL = /^(?:[.~]{0,2}\/[\w./-]*$|\w+:\/\/|encrypted:|ENC\[|pk_)|\.(?:pem|key|json|p12)$/;

// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour's code would pass for the start of a word
const NOISE = /\x1b\[[0-9;]{0,20}m|\\[nrt]|[^\t\n\r\x1b -~]+/g;

/** A file of settings for one machine, as opposed to the example that it is made from. */
export function isEnvFile(path: string): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return /^\.env(?:rc$|$|[._-])|\.env$|^\.dev\.vars$/i.test(name) && !/example|sample|template|tmpl|dist/i.test(name);
}

/** In order of their place, and none overlaps another. `path` is empty for a text that is no file. */
export function findSecrets(given: string, path = ''): Found[] {
  const text = given.replace(NOISE, (noise) => ' '.repeat(noise.length));
  const shaped = [...secretlintMatches(text, path), ...tokens(text), ...urlPasswords(text)];
  const matches = [...shaped.filter(({ value }) => looksIssued(value, SAMPLES.test(path))), ...settings(text, path)];
  const all = [...privateKeys(text), ...matches.map((match) => ({ ...match, end: match.start + match.value.length }))];
  let end = 0;
  return all
    .sort((a, b) => a.start - b.start)
    .filter((found) => {
      if (found.start < end) return false;
      end = found.end;
      return true;
    });
}

function tokens(text: string): Match[] {
  return TOKENS.flatMap(({ kind, pattern }) =>
    [...text.matchAll(pattern)].map((match) => ({ kind, value: match[0], start: match.index })),
  );
}

function urlPasswords(text: string): Match[] {
  return [...text.matchAll(URL_PASSWORD)]
    .filter(([, , host = '']) => !NO_REAL_HOST.test(host))
    .map((match) => firstGroup('a password in a URL', match));
}

/** In a .env file the name says what the value is, so a value of any shape counts. */
function settings(text: string, path: string): Match[] {
  if (!isEnvFile(path)) return [];
  const counts = /[._-](?:test(?:ing)?|ci|e2e)\b|(?:^|\/)(?:tests?|fixtures?)\b/.test(path)
    ? (value: string) => looksIssued(value, true)
    : looksReal;
  return [...text.matchAll(SETTING)]
    .filter(({ index }) => !PUBLIC_NAME.test(text.slice(Math.max(0, index - 60), index)))
    .map((match) => firstGroup('a key or a password', match))
    .filter(({ value }) => counts(value) && !NO_CREDENTIAL.test(value));
}

function privateKeys(text: string): Found[] {
  return [...text.matchAll(PEM)].flatMap(({ 0: block, index: start }) => {
    const lines = [...block.matchAll(/[A-Za-z0-9/][A-Za-z0-9+/]{59,}/g)];
    const [first, last] = [lines[0], lines.at(-1)];
    // The first lines are the same in every key of a type.
    const value = lines[Math.floor(lines.length / 2)]?.[0];
    if (!first || !last || !value || first.index > MAX_PEM_PREAMBLE || new Set(value).size < 20) return [];
    const hasEnd = text.startsWith('-----', start + block.length);
    return { kind: PRIVATE_KEY, value, start, end: start + (hasEnd ? block.length : last.index + last[0].length) };
  });
}

function firstGroup(kind: string, match: RegExpExecArray): Match {
  return { kind, value: match[1] ?? '', start: match.indices?.[1]?.[0] ?? match.index };
}
