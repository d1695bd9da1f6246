import * as words from '../vocabulary.ts';

/** What the plan's words say about a command's result. `unstated` is read as success. */
export type Expectation = 'passes' | 'fails' | 'manual' | 'hedged' | 'online' | 'unstated';

/** Only this much of a text is read: the verdict comes first, and the cut bounds the work for each command. */
const MAX_CHARS = 400;
/** A plan says the same few things in task after task, so the answers are kept. */
const CACHE = new Map<string, Expectation>();
const MAX_CACHED = 1000;

const NO_FAILURE = [
  /\b(?:0|no|zero|none|nothing|without|not|never)(?: [\w/-]+,?){0,3}? (?:fail\w*|errors?)(?:,? (?:or|and) (?:fail\w*|errors?))?/gi,
  /\b(?:fail\w*|errors?) ?[:=] ?0\b|\bfail 0\b|n't fail|\berror-free/gi,
  /\b(?:previously|formerly|was|were)[ -]fail\w*|\bfix\w*(?: [\w/-]+){0,3} (?:fail\w*|errors?)/gi,
  /\bfail(?:ure|ing|s)?[ -](?:fast|closed|open|safe|loud|paths?|cases?|modes?|handling)\b/gi,
  new RegExp(words.NO_FAILURES, 'g'),
];
const or = (english: RegExp, others: string) => new RegExp(`${english.source}|${others}`, 'i');
const PASS = or(
  /\b(?:pass(?:es|ed|ing)?|succe(?:ss(?:ful(?:ly)?)?|eds?)|green|ok|clean(?:ly)?|exits?(?: code)? 0)\b/,
  words.PASSES,
);
const FAIL = or(
  /\bfail(?:s|ed|ing|ures?)?\b|\bred\b|\bnon-?zero\b|\bexits?(?: with)?(?: code| status)? [1-9]/,
  words.FAILS,
);
const LOUD_FAIL = /\bFAIL|\b[1-9]\d{0,5} (?:\w+ ){0,2}fail|\b(?:but|new|others?|rest)\b[^.;]{0,40}\bfail(?:s|ing)?\b/;
const BROKEN = /(?:errors?|exception)\b|\b(?:undefined|not (?:found|defined)|cannot find|panics?)\b/i;
const NOT_PASSING = /(?:\bnot|n't) (?:yet )?(?:pass|compile|build)\b/i;
const FAILING_TITLE = or(
  /\b(?:fails?|failing|red)\b|\b(?:verify|confirm|expect|see|observe)\w*(?: \w+){0,3} failures?\b/,
  words.FAILS,
);
const MANUAL = or(/\bmanual(?:ly)?\b|\bby hand\b|\bvisually\b|\bin (?:a|the|your) browser\b/, words.MANUAL);
const ONLINE =
  /\blive (?:hit|api|network|service|server|instance|site|endpoint|calls?|requests?)\b|\b(?:against|hits?|hitting) (?:the |a )?(?:live|production|prod|staging)\b|\b(?:requires?|needs?) (?:the |an? )?(?:network|internet|api key|credentials)\b/i;
const HEDGED = [
  /\b(?:may|might|could)(?: \w+){0,3} (?:fail|error|break)|\bpass(?:es)?,? or\b|\bfails? or pass/i,
  /\b(?:pre-?existing|known|unrelated)(?: [\w-]+){0,3} (?:fail|error)|^any\b.{0,200}\bfail|\bno new (?:\w+ )?(?:fail|error)/i,
  /\bif (?:available|present|installed|possible|applicable|configured|any exist)|\boptional(?:ly)?(?:[):]|$)|^optional/i,
  /\b(?:pass\w*|green|clean),? \(?(?:except|apart from|other than)\b|\b(?:errors?|failures?) (?:are|is) (?:ok|fine|acceptable)/i,
];

/** `note` is the prose or the shell comment next to the command. */
export function expectationOf(title: string, expected: string | null, note: string): Expectation {
  const key = `${title.slice(0, MAX_CHARS)}\0${expected?.slice(0, MAX_CHARS) ?? ''}\0${note.slice(0, MAX_CHARS)}`;
  const known = CACHE.get(key);
  if (known) return known;
  const expectation = readExpectation(title, expected, note);
  if (CACHE.size >= MAX_CACHED) CACHE.clear();
  CACHE.set(key, expectation);
  return expectation;
}

function readExpectation(title: string, expected: string | null, note: string): Expectation {
  const heading = withoutCode(title);
  const aside = withoutCode(note);
  const stated = (expected ?? '').slice(0, MAX_CHARS);
  if (MANUAL.test(heading) || MANUAL.test(aside) || /^\W*manual/i.test(stated)) return 'manual';
  if (ONLINE.test(`${heading}\n${stated}\n${aside}`)) return 'online';
  if ([heading, stated, aside].some((text) => HEDGED.some((hedge) => hedge.test(text)))) return 'hedged';
  const outcome = outcomeOf(stated, true) ?? outcomeOf(aside.replace(/\bif\b.*/is, ''), false);
  if (outcome === 'fails') return 'fails';
  if (!saysRed(heading)) return outcome ?? 'unstated';
  if (outcome !== 'passes') return 'fails';
  return PASS.test(heading) ? 'passes' : 'hedged';
}

/** True of "Run the test to see it fail", but not of "Fix the failing test" or "See that the failing test passes". */
export function saysRed(title: string): boolean {
  if (!FAILING_TITLE.test(title)) return false;
  const text = withoutNegations(withoutCode(title));
  return FAILING_TITLE.test(text) && !/\bfailing\b.{0,40}\b(?:pass(?:es)?|green)\b/i.test(text);
}

function outcomeOf(said: string, isResult: boolean): 'passes' | 'fails' | null {
  if (NOT_PASSING.test(said)) return 'fails';
  const text = withoutNegations(said);
  const passAt = text.search(PASS);
  const failAt = text.search(FAIL);
  if (failAt >= 0 && (passAt < 0 || failAt < passAt || LOUD_FAIL.test(text))) return 'fails';
  if (passAt >= 0) return 'passes';
  return BROKEN.test(text) && (isResult || /\bexpect/i.test(text)) ? 'fails' : null;
}

function withoutNegations(text: string): string {
  return NO_FAILURE.reduce((rest, pattern) => rest.replace(pattern, ' '), text);
}

function withoutCode(text: string): string {
  return text
    .slice(0, MAX_CHARS)
    .replace(/`[^`]*`/g, ' ')
    .trim();
}
