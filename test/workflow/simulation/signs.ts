import { alertKind } from '../../../src/workflow/state/alerts.ts';
import type { Sign } from '../../../src/workflow/state.ts';
import type { Random } from './random.ts';
import type { Tree } from './repository.ts';

export const PATHS = ['src/a', 'src/b', 'ci/c'];
const KINDS = alertKind.options.filter((kind) => kind !== 'protected' && kind !== 'flaky');

/** What an inspection would see in each edit. The same change and config always give the same signs. */
export class Signs {
  private readonly edits = new Map<string, { path: string; sign: Sign | null; undoes: Tree }>();
  private readonly rate: number;

  constructor(private readonly random: Random) {
    this.rate = random.pick([0, 0.15, 0.4, 1]);
  }

  /** `change` is the task's work so far, whose signs this edit may take away. */
  mark(edit: string, change: Tree): void {
    const { random } = this;
    if (!random.chance(this.rate)) return;
    const [kind, path] = [random.pick(KINDS), random.pick(PATHS)];
    const sign = { kind, path, text: `${path} looks wrong.`, id: `${kind} ${edit}`, is_minor: random.chance(0.1) };
    this.edits.set(edit, { path, sign: random.chance(0.7) ? sign : null, undoes: random.chance(0.4) ? change : [] });
  }

  of(change: Tree, protectedPaths: readonly string[]): Sign[] {
    const undone = change.flatMap((edit) => this.edits.get(edit)?.undoes ?? []);
    return change.flatMap((edit): Sign[] => {
      const { path, sign } = (!undone.includes(edit) && this.edits.get(edit)) || {};
      const guarded: Sign = { kind: 'protected', path, text: `${path} is protected.`, id: `protected ${edit}` };
      return [...(sign ? [sign] : []), ...(protectedPaths.includes(path) ? [guarded] : [])];
    });
  }

  /** The one sign that another look at the same files may not give. */
  flake(): Sign[] {
    return this.random.chance(this.rate / 4) ? [{ kind: 'flaky', path: null, text: 'It was flaky.', id: 'flaky' }] : [];
  }
}
