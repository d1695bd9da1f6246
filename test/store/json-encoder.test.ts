import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JsonEncoder } from '../../src/store/json-encoder.ts';
import { produce } from '../../src/workflow/produce.ts';

test('one encoder gives the text of JSON.stringify, whatever it has encoded before', () => {
  const encoder = new JsonEncoder();
  const json = fc.jsonValue({ maxDepth: 3, stringUnit: 'binary' });
  const property = fc.property(fc.array(fc.record({ json })), json, (tasks, other) => {
    const plain = { absent: undefined, tasks, other, halfOfAPair: '\ud83d' };
    const frozen = produce(plain, () => {});
    const edited = produce(frozen, (draft) => void Object.assign(draft.tasks[0] ?? {}, { json: 'é' }));
    for (const data of [plain, frozen, edited]) expect(encoder.encode(data).toString()).toBe(JSON.stringify(data));
  });
  fc.assert(property);
});

test('a frozen item is read once, and any other each time', () => {
  const encoder = new JsonEncoder();
  const counter = () => {
    let reads = 0;
    return {
      get reads() {
        return ++reads;
      },
    };
  };
  const data = { frozen: [Object.freeze(counter())], open: [counter()] };
  encoder.encode(data);
  expect(JSON.parse(encoder.encode(data).toString())).toEqual({ frozen: [{ reads: 1 }], open: [{ reads: 2 }] });
});
