import { looksReal } from './placeholders.ts';

/**
 * Masks every word that looks random, hashes too. It is for the log of a check that is still running, which the engine
 * has yet to mask, and needs neither the rules nor the values that only the engine has.
 */
export function maskLookalikes(text: string): string {
  return text.replace(/[A-Za-z0-9]{10,}/g, (word) => {
    // A name such as parseUtf8String is short, and has one number at most.
    const isRandom = looksReal(word) && (word.length >= 20 || /\d[A-Za-z]+\d/.test(word));
    return isRandom ? '[masked]' : word;
  });
}
