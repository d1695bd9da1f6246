const FILLER = new Set(
  'the and for with from into new all add creat updat imple phase step miles task use via'.split(' '),
);
const WORD = /[\p{sc=Han}\p{sc=Katakana}]{2}|[\p{sc=Latin}\p{sc=Cyrillic}]{3,}|\p{sc=Hangul}{2,}/gu;

/** The words that say what a title is about. They are cut short, so that "test" and "testing" agree. */
export function keywordsOf(title: string): string[] {
  const words = title.slice(0, 400).normalize().toLowerCase().match(WORD) ?? [];
  const stems = words.map((word) => word.replace(/(?<=.{3})(?:ing|ed|s)$/, '').slice(0, 5));
  return [...new Set(stems)].filter((stem) => !FILLER.has(stem));
}

/** Gives a test of whether a title says again what these do: most of its keywords are among theirs. */
export function restates(titles: readonly string[]): (title: string) => boolean {
  const known = new Set(titles.flatMap(keywordsOf));
  return (title) => {
    const words = keywordsOf(title);
    return words.length > 0 && words.filter((word) => known.has(word)).length * 2 >= words.length;
  };
}
