import { diffArrays } from 'diff';

const LINE = /[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g;

export function withLf(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

/** Gives each line of `text` the end that it has in `model`, and a new line the end that most have there. */
export function withLineEndsOf(model: string, text: string): string {
  const ends: string[] = model.match(/\r\n?|\n/g) ?? [];
  const amount = (end: string) => ends.filter((one) => one === end).length;
  const [usual = '\n', other] = [...new Set(ends)].sort((a, b) => amount(b) - amount(a));
  const convert = (part: string) => withLf(part).replaceAll('\n', usual);
  if (other === undefined) return convert(text);
  const old: string[] = model.match(LINE) ?? [];
  let at = 0;
  return diffArrays(old.map(withLf), withLf(text).match(LINE) ?? [])
    .flatMap(({ added, removed, value }) => {
      if (added) return value.map(convert);
      at += value.length;
      return removed ? [] : old.slice(at - value.length, at);
    })
    .join('');
}
