import type { Script, Scripts } from './scripts.ts';

const CALL = /\b(?:npm|pnpm|yarn|bun|node --run)(?: +(?:run|run-script|-s|--silent))* +["']?([^\s"']+)["']?(.*)/;
const CALL_OF_MANY = /\b(?:npm-run-all|run-[sp]|concurrently) (.*)/;

/** Reads which scripts of a package.json call which. */
export function packageScripts(texts: Record<string, string>): Scripts {
  const names = Object.keys(texts);
  const read = (name: string, text: string): Script => {
    const script: Script = { steps: [], calls: names.filter((one) => one === `pre${name}` || one === `post${name}`) };
    const forwards: string[] = [];
    for (const step of text.split('&&').map((part) => part.trim())) {
      const [, one = '', rest = ''] = CALL.exec(step) ?? [];
      const many = CALL_OF_MANY.exec(step)?.[1]?.split(/[\s"']+/);
      const called = (many ?? [one, ...(rest.match(/(?<=\brun )[\w:-]+/g) ?? [])]).flatMap((word) =>
        named(word, names),
      );
      script.calls.push(...called);
      // A call with arguments, such as "npm run lint -- --fix", does more than the script that it calls.
      if (step && (called.length === 0 || (!many && rest))) script.steps.push(step);
      if (called.length > 0 && /^[^;|]+$/.test(rest)) forwards.push(step);
    }
    return { ...script, forwards };
  };
  return new Map(Object.entries(texts).map(([name, text]) => [name, read(name, text)]));
}

/** The scripts that a word stands for. It may be `lint`, `npm:lint`, `lint:*`, or pnpm's `/^lint:.+/`. */
function named(word: string, names: readonly string[]): string[] {
  const plain = word.replace(/^(?:npm|pnpm|yarn|bun):/, '');
  const prefix = /^\/\^([\w:-]+)/.exec(plain)?.[1] ?? /^([\w:-]+)\*+$/.exec(plain)?.[1];
  return names.filter((name) => (prefix ? name.startsWith(prefix) : name === plain));
}
