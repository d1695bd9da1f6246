import { BINDINGS, labelOf } from '../../src/tui/bindings.ts';
import { code, table } from './markdown.ts';

export function keyReference(): string[] {
  return [...new Set(BINDINGS.map(({ section }) => section))].flatMap((name) => {
    const rows = BINDINGS.filter(({ section }) => section === name).map((key) => [code(labelOf(key)), key.does]);
    return [`### ${name}`, table(['key', 'does'], rows)];
  });
}
