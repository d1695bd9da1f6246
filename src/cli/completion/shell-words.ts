type Quote = '' | "'" | '"';

/** A command line that may end in mid-word, without its quoting. Nothing in it is expanded. */
export function splitTyped(line: string): { before: string[]; current: string; quote: Quote } {
  const before: string[] = [];
  let current: string | null = null;
  let quote = '' as Quote;
  for (let index = 0; index < line.length; index++) {
    const character = line.charAt(index);
    const next = line.charAt(index + 1);
    let text = character;
    if (!quote && /[ \t\n]/.test(character)) {
      if (current !== null) before.push(current);
      current = null;
      continue;
    }
    if (character === '\\' && (!quote || (quote === '"' && '"\\$`'.includes(next)))) {
      text = next;
      index++;
    } else if ((character === '"' || character === "'") && (!quote || quote === character)) {
      quote = quote ? '' : character;
      text = '';
    }
    current = (current ?? '') + text;
  }
  return { before, current: current ?? '', quote };
}

/** bash inserts a completion as it is, so it has to be written for the quotes that are open. */
export function quotedWithin(quote: Quote, text: string): string {
  if (quote === "'") return text.replaceAll("'", "'\\''");
  // Between double quotes, a backslash before ! would stay in the word.
  if (quote === '"') return text.replace(/["\\$`]/g, '\\$&').replaceAll('!', '"\\!"');
  return text.replace(/[^\w@%+=:,./\u0080-\uffff-]/g, '\\$&');
}
