import fc from 'fast-check';
import { expect, test } from 'vitest';
import { produce } from '../../src/workflow/produce.ts';

function frozenRun() {
  const tasks = ['a', 'b', 'c'].map((key) => ({ key, paths: [], work: { step: { op: 1 } } }));
  return produce({ tasks }, () => {});
}

test('an edit changes only its outcome, in which the other tasks are the same objects', () => {
  const before = frozenRun();
  const after = produce(before, ({ tasks }) => void tasks[1].work.step.op++);
  expect(before).toEqual(frozenRun());
  expect(after.tasks.map(({ work }) => work.step.op)).toEqual([1, 2, 1]);
  expect(after.tasks.map((task, index) => task === before.tasks[index])).toEqual([true, false, true]);
  expect(() => after.tasks[1].paths.push('x')).toThrow(TypeError);
});

test('a task that only moves stays the same object', () => {
  const before = frozenRun();
  const after = produce(before, ({ tasks }) => void tasks.reverse());
  expect(after.tasks[0]).toBe(before.tasks[2]);
});

test('an edit that throws, or drops a task that it changed, leaves nothing for the next one to find', () => {
  const before = frozenRun();
  const fail = ({ tasks }) => {
    tasks[0].paths.push('x');
    throw new Error('Refused.');
  };
  expect(() => produce(before, fail)).toThrow('Refused.');
  produce(before, ({ tasks }) => void tasks.pop().paths.push('y'));
  expect(produce(before, () => {})).toEqual(frozenRun());
});

test("a list that two tasks were given is each one's own afterwards, and still its giver's", () => {
  const given = [];
  const shared = produce(frozenRun(), ({ tasks }) => {
    for (const task of tasks) task.paths = given;
  });
  const after = produce(shared, ({ tasks }) => void tasks[0].paths.push('x'));
  expect([after.tasks.map(({ paths }) => paths), given]).toEqual([[['x'], [], []], []]);
  expect(Object.isFrozen(given)).toBe(false);
});

test('any edits, of any earlier outcome, give what they give on a deep copy', () => {
  const json = fc.jsonValue({ maxDepth: 2 });
  const edit = fc.record({ from: fc.nat(), path: fc.array(fc.nat(), { maxLength: 4 }), how: fc.nat(3), value: json });
  const carryOut = (root, { path, how, value }) => {
    let target = root;
    for (const step of path) {
      const parts = Object.values(target).filter((part) => typeof part === 'object' && part !== null);
      target = parts[step % parts.length] ?? target;
    }
    const [fresh, last] = [structuredClone(value), Object.keys(target).at(-1)];
    if (how === 0 && last !== undefined) target[last] = fresh;
    else if (how === 1 && Array.isArray(target)) target.pop();
    else if (how === 1) delete target[last];
    else if (Array.isArray(target)) target.unshift(fresh);
    else target[`new${how}`] = fresh;
  };
  const items = fc.array(fc.record({ list: fc.array(json, { maxLength: 2 }), value: json }), { minLength: 1 });
  const property = fc.property(items, fc.array(edit, { minLength: 5 }), (tasks, edits) => {
    const outcomes = [produce({ tasks }, () => {})];
    for (const one of edits) {
      const before = outcomes[one.from % outcomes.length];
      const expected = structuredClone(before);
      carryOut(expected, one);
      outcomes.push(produce(before, (draft) => carryOut(draft, one)));
      expect(JSON.stringify(outcomes.at(-1))).toBe(JSON.stringify(expected));
    }
  });
  fc.assert(property);
});
