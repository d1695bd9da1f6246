import { allSteps, hasFixFlag, type Scripts, sortScripts } from './scripts.ts';
import { type Files, isPlaceholder, neverEnds, type Toolchain } from './toolchain.ts';

/** A `rule` gives the targets' names and what they depend on. A recipe of just that needs an argument does not match. */
const RUNNERS = [
  {
    program: 'just',
    files: ['justfile', 'Justfile', '.justfile'],
    rule: /^@?([\w-]+)(?: +(?:\*\w+|\w+=\S+))* *:(?!=)(.*)/,
  },
  { program: 'make', files: ['GNUmakefile', 'makefile', 'Makefile'], rule: /^([\w-]+(?: +[\w-]+)*) *::?(?![:=])(.*)/ },
];

/**
 * The commands of a Makefile or a justfile, each after `prefix`. `steps` is all that those in `verify`, `checks` and
 * `format` run.
 */
export function taskRunnerOf({ list, read }: Files, prefix = ''): (Toolchain & { steps: string }) | null {
  const found = RUNNERS.flatMap(({ program, files, rule }) => {
    const source = files.find((name) => list().includes(name));
    if (!source) return [];
    const targets = targetsIn(read(source), rule);
    const { steps: own = [], calls = [] } = targets.get('test') ?? {};
    const doesWork = calls.length > 0 || !own.every(isPlaceholder);
    const hasTest = doesWork && !own.some(neverEnds) && !hasFixFlag(targets, 'test');
    const { test, checks, format, slow, fixingLint, hasLint } = sortScripts(targets, hasTest ? 'test' : undefined);
    const chosen = [...(test ? [test] : []), ...checks, ...format];
    if (chosen.length + slow.length === 0) return [];
    const commands = (names: string[]) => names.map((name) => `${prefix}${program} ${name}`);
    return {
      source,
      verify: commands(test ? [test] : []),
      checks: commands(checks),
      format: commands(format),
      slow: commands(slow),
      fixingLint: fixingLint && `${program} ${fixingLint}`,
      hasLint,
      steps: chosen.flatMap((name) => allSteps(targets, name)).join('\n'),
    };
  });
  return found.find(({ verify }) => verify.length > 0) ?? found[0] ?? null;
}

function targetsIn(text: string, rule: RegExp): Scripts {
  const targets = new Map<string, { steps: string[]; calls: string[] }>();
  for (const block of text.replace(/\\\r?\n/g, ' ').split(/\r?\n(?=[^\s#])/)) {
    const [head = '', ...body] = block.split(/\r?\n/);
    const [, names, rest = ''] = rule.exec(head) ?? [];
    const [needs = '', ...inline] = rest.replace(/#.*/, '').split(';');
    const lines = [...inline, ...body].map((line) => line.trim().replace(/^[@-]+/, ''));
    for (const name of names?.split(/ +/) ?? []) {
      const target = targets.get(name) ?? { steps: [], calls: [] };
      targets.set(name, target);
      target.calls.push(...(needs.match(/\S+/g) ?? []));
      for (const line of lines.filter((one) => /^[^#]/.test(one))) {
        const called = /^(?:\$[({]MAKE[)}]|make|just) ([\w -]+)$/.exec(line)?.[1];
        if (called) target.calls.push(...called.split(' '));
        else target.steps.push(line);
      }
    }
  }
  return targets;
}
