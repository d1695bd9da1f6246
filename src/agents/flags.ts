const FLAG = /^--?[a-z]/i;

/** The option's last value, and the arguments without any use of it under any of its names. A flag after it is no value. */
export function takeOption(argv: readonly string[], ...names: string[]): { value: string | undefined; rest: string[] } {
  const rest: string[] = [];
  let value: string | undefined;
  for (const [index, arg] of argv.entries()) {
    const joined = names.find((name) => arg.startsWith(`${name}=`));
    if (names.includes(argv[index - 1] ?? '') && !FLAG.test(arg)) value = arg;
    else if (joined) value = arg.slice(joined.length + 1);
    else if (!names.includes(arg)) rest.push(arg);
  }
  return { value, rest };
}

/** The arguments without these flags, which take no value. */
export function withoutFlags(argv: readonly string[], ...names: string[]): string[] {
  return argv.filter((arg) => !names.includes(arg));
}

/** Puts a word before the first flag, since the last flag may be waiting for a value. */
export function beforeFlags(argv: readonly string[], word: string): string[] {
  const firstFlag = argv.findIndex((arg) => arg.startsWith('-'));
  return argv.toSpliced(firstFlag < 0 ? argv.length : firstFlag, 0, word);
}
