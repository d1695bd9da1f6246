// Tells a value that somebody was issued from one that was typed in to stand for it.

const TO_FILL_IN =
  /example|placeholder|your|change.?(?:me|this)|replace|redacted|xxxx|p[a4@][s5$]{2}w[o0]?r?d|s3cr[e3]t|\.{3}|\*{3}|(.)\1{7}|\$[{(]|^\$\w+$|\{\w*\}|\{\{|<.*>|%\(|^%\w+%$/i;
/** The last is from the tokens in GitHub's manual. */
const MADE_UP = /fake|dummy|test|mock|sample|16C7e42F292c/i;
const TYPED_IN = /abcdef[g0-9]|abc123|1234567|deadbeef/i;
const WORDS = /^(?:[a-z]{0,15}|[A-Z]{0,15}|[a-z]{0,20}(?:[A-Z][a-z]{2,20})+)\d{0,4}$|^\d+$/;
const MIN_LENGTH = 8;

/** It is long enough, does not ask to be filled in, and is more than words and numbers. */
export function looksReal(value: string): boolean {
  const isWords = value.split(/%[0-9A-F]{2}|[^A-Za-z0-9]/).every((part) => WORDS.test(part));
  return value.length >= MIN_LENGTH && !isWords && !TO_FILL_IN.test(value);
}

/** It looks real, and does not say that it is made up. `isSample`: it is in a test or a manual, where people type keys. */
export function looksIssued(value: string, isSample: boolean): boolean {
  return looksReal(value) && !MADE_UP.test(value) && !(isSample && TYPED_IN.test(value));
}
