import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { graphOf } from '../../src/client/plan-graph.ts';
import { MAX_LINKS } from '../../src/plan/graph/needs.ts';
import { readPlan } from '../../src/plan/read.ts';
import { outlineOf } from '../../src/project/plans/outline.ts';
import { needs as needsByOrder } from '../../src/workflow/parallel/needs.ts';
import { plan, task } from '../support/plans.ts';
import { fence } from './fixtures.ts';

const outline = (...parts: string[]) => outlineOf(readPlan(plan(...parts)));
const lastNeeds = (...parts: string[]) =>
  outline(...parts)
    .at(-1)
    .needs?.map(({ address, kind, via }) => [address, kind, via].join(' ').trim()) ?? null;
const coded = (id: number, code: string) => task(id, { body: fence('ts', code) });
const listing = (id: number, ...files: string[]) => task(id, { files });
const many = (length: number, make: (id: number) => string) => Array.from({ length }, (_, at) => make(at + 1));

describe('files', () => {
  it('links a task to the latest one that lists its file', () => {
    expect(lastNeeds(listing(1, 'a.ts'), listing(2, './a.ts'), task(3), listing(4, 'a.ts'))).toEqual(['2 file a.ts']);
  });

  it.each(['src/', 'src/**/*.ts', 'src/{a,b}.ts'])('takes %s to cover the files before it and after it', (wide) => {
    const before = [listing(1, 'src/a.ts'), listing(2, 'src/b.ts'), listing(3, 'srcs/c.ts'), listing(4, wide)];
    expect(lastNeeds(...before)).toEqual(['1 file src/a.ts', '2 file src/b.ts']);
    expect(lastNeeds(...before, listing(5, 'src/b.ts'))).toEqual(['4 file src/b.ts']);
  });

  it('keeps braces to the files that they name', () => {
    expect(lastNeeds(listing(1, 'src/{a,b}.ts'), listing(2, 'src/c.ts'))).toEqual([]);
  });

  it('leaves a task that shares files with too many to the order of the plan', () => {
    const earlier = many(MAX_LINKS + 1, (id) => listing(id, `src/${id}.ts`));
    expect(lastNeeds(...earlier, listing(99, 'src/'))).toBeNull();
  });
});

describe('names', () => {
  it.each([
    ['export function weighCrate() {}', 'weighCrate'],
    ['def weigh_crate():', 'weigh_crate'],
    ['func (s *Scale) WeighCrate() {', 'WeighCrate'],
    ['pub const MAX_KILOS: u8 = 9;', 'MAX_KILOS'],
    ['type Crate struct {', 'Crate'],
  ])('links a use to "%s"', (definition, name) => {
    expect(lastNeeds(coded(1, definition), task(2), coded(3, `use(${name})`))).toEqual([`1 name ${name}`]);
    expect(lastNeeds(coded(1, definition), task(2, { body: `Call \`${name}\`.` }))).toEqual([`1 name ${name}`]);
  });

  it('takes the first mention in prose for a definition, but not in a task whose code shows what it defines', () => {
    const [prose, use] = ['Add `weigh_crate(crate)`.', task(2, { body: 'Call `weigh_crate`.' })];
    expect(lastNeeds(task(1, { body: prose }), use)).toEqual(['1 name weigh_crate']);
    expect(lastNeeds(task(1, { body: `${prose}\n\n${fence('ts', 'class Crate {}')}` }), use)).toEqual([]);
  });

  it.each([
    ['a plain word', 'function weigh() {}', 'weigh()'],
    ['an imported type', "import { type Crate } from 'a';", 'let crate: Crate;'],
    ['a helper that each defines', 'function makeCrate() {}', 'function makeCrate() {}'],
    ['part of a longer name', 'class Crate {}', 'new CrateStack()'],
  ])('makes nothing of %s', (_, first, second) => {
    expect(lastNeeds(coded(1, first), coded(2, second))).toEqual([]);
  });

  it('links the path of a file to the task that creates it', () => {
    expect(lastNeeds(listing(1, 'bin/weigh.sh'), coded(2, "run('bin/weigh.sh')"))).toEqual(['1 name bin/weigh.sh']);
  });

  it('keeps the latest guesses when there are too many', () => {
    const earlier = many(30, (id) => coded(id, `class Row${id} {}`));
    const found = lastNeeds(...earlier, coded(31, many(30, (id) => `Row${id}`).join()));
    expect([found.length, found.at(-1)]).toEqual([MAX_LINKS, '30 name Row30']);
  });
});

describe('what the plan says', () => {
  it('follows a reference to a task, but not an overview or a look ahead', () => {
    const found = (body: string) => outline(task(1), task(2), task(3), task(4, { body }), task(5))[3].needs;
    expect(found('Use the scale of Task 2.')).toEqual([{ address: '2', kind: 'mention', via: null }]);
    expect([found('Like Tasks 1-3.'), found('Task 5 wires it up.')]).toEqual([[], []]);
  });

  it('guesses nothing for a task that states its needs, but keeps a file in common', () => {
    const last = task(4, { files: ['task-3.txt'], body: '**Depends on:** Task 2\n\nUse `Crate`.' });
    expect(lastNeeds(coded(1, 'class Crate {}'), task(2), task(3), last)).toEqual(['2 stated', '3 file task-3.txt']);
  });

  it('leaves waves, and what follows them, to the order of the plan', () => {
    const tasks = outline('## Wave 1: A', task(1), task(2), '## Wave 2: B', task(3), '## Phase 3: C', task(4));
    expect(tasks.map(({ needs, chain }) => [needs, chain])).toEqual([3, 3, 2, 1].map((chain) => [null, chain]));
  });

  it.each(['', '- Test: `task-1.txt`', '- Review: `a.ts`', '- Modify: `a.ts` (only if needed)'])(
    'has a closing task wait for all when it lists "%s"',
    (item) => {
      expect(lastNeeds(task(1), task(2), task(3, { files: [], body: `**Files:**\n${item}` }))).toBeNull();
    },
  );
});

it('shows a large wave after another in a bounded list', () => {
  const text = plan('## Wave 1: A', ...many(80, task), '## Wave 2: B', ...many(80, (id) => task(80 + id)));
  const last = graphOf(readPlan(text), () => true).at(-1);
  expect([last.needs.length, last.needs_all_through, last.round]).toEqual([50, '80', 2]);
});

describe('any plan', () => {
  // A failure prints its seed. KLIQUE_SEED replays it, and KLIQUE_SEEDS sets the number of runs.
  const RUNS = { numRuns: Number(process.env.KLIQUE_SEEDS ?? 200), seed: Number(process.env.KLIQUE_SEED ?? 1) };
  const number = fc.integer({ min: 1, max: 12 });
  const line = fc.oneof(
    number.map((id) => `**Depends on:** Task ${id}`),
    number.map((id) => `See Task ${id}.`),
    number.map((id) => fence('ts', `class Row${id % 4} {}`)),
    number.map((id) => `Use \`Row${id % 4}\`.`),
  );
  const draft = fc.record({
    heading: fc.constantFrom('', '', '', '', '', '', '', '', 'Phase', 'Phase', 'Wave'),
    files: fc.subarray(['a.ts', 'src/', 'src/b.ts', 'src/c/*.ts', 'src/c/d.ts', 'e.md', 'f.ts'], { maxLength: 2 }),
    lines: fc.array(line, { maxLength: 2 }),
  });
  const texts = fc
    .array(draft, { minLength: 1, maxLength: 12, size: 'max' })
    .map((drafts) =>
      plan(
        ...drafts.flatMap(({ heading, files, lines }, at) => [
          heading && `## ${heading} ${at + 1}: More`,
          task(at + 1, { files, body: lines.join('\n\n') }),
        ]),
      ),
    );
  const holds = (check: (text: string) => void) => fc.assert(fc.property(texts, check), RUNS);

  /** For each task, the indexes of those that the scheduler has it wait for. */
  function scheduled(tasks): number[][] {
    return tasks.map((one, at) =>
      tasks.slice(0, at).flatMap((earlier, index) => {
        const isNeeded = one.needs?.some(({ address }) => address === earlier.address) ?? needsByOrder(one, earlier);
        return isNeeded ? index : [];
      }),
    );
  }

  function closure(edges: number[][]): Set<number>[] {
    const all: Set<number>[] = [];
    for (const direct of edges) all.push(new Set(direct.flatMap((index) => [index, ...all[index]])));
    return all;
  }

  it('has needs that only point backwards, and keeps those that are stated', () => {
    holds((text) => {
      for (const { id, needs, depends_on: stated } of outlineOf(readPlan(text))) {
        const ids = needs?.map(({ address }) => address) ?? [];
        expect(ids.filter((other) => Number(other) >= Number(id))).toEqual([]);
        if (needs) expect(ids).toEqual(expect.arrayContaining(stated.filter((other) => Number(other) < Number(id))));
      }
    });
  });

  it('puts each task behind all that have a file in common with it', () => {
    holds((text) => {
      const tasks = outlineOf(readPlan(text));
      const all = closure(scheduled(tasks));
      const byFiles = scheduled(tasks.map((one) => ({ ...one, needs: null, batch: '*', depends_on: [] })));
      expect(byFiles.flatMap((others, at) => others.filter((other) => !all[at].has(other)))).toEqual([]);
    });
  });

  it('has the chains, and shows the order, that the scheduler goes by', () => {
    holds((text) => {
      const tasks = outlineOf(readPlan(text));
      const edges = scheduled(tasks);
      const chains = tasks.map(() => 1);
      for (let at = tasks.length - 1; at >= 0; at--)
        for (const other of edges[at]) chains[other] = Math.max(chains[other], chains[at] + 1);
      expect(tasks.map(({ chain }) => chain)).toEqual(chains);
      const shown = graphOf(readPlan(text), () => true).map(({ needs }) => needs.map(({ id }) => Number(id) - 1));
      expect(closure(shown)).toEqual(closure(edges));
    });
  });

  it('has the same graph with CRLF and a byte order mark, and when read without its commands', () => {
    const graph = (text: string, shallow = false) => graphOf(readPlan(text, { shallow }), () => true);
    holds((text) => {
      expect(graph(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual(graph(text));
      expect(graph(text, true)).toEqual(graph(text));
    });
  });
});
