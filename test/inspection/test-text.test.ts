import { expect, test } from 'vitest';
import { disarms, extentOf } from '../../src/inspection/test-edits.ts';
import { compareTests } from '../../src/inspection/test-names.ts';

const OLD = "test('adds', () => {\n  expect(add(1, 2)).toBe(3);\n});\n";
const NEW = "test('multiplies', () => {\n  const m = new Meter();\n  m.count = 0;\n  expect(mul(2, 3)).toBe(6);\n});\n";
const edit = (after, before = OLD) => ({ path: 'a.test.js', role: 'tests', before, after });

test.each([
  ['a new test', edit(OLD + NEW), 'additions'],
  [
    'a new suite with a hook of its own',
    edit(`${OLD}describe('mul', () => {\n  beforeEach(reset);\n  it('is', f);\n});\n`),
    'additions',
  ],
  ['a hook beside a new test', edit(`${OLD}${NEW}beforeEach(() => mock(add));\n`), 'insertion'],
  ['a patch beside a new test', edit(`${OLD}${NEW}math.add = () => 3;\n`), 'insertion'],
  ['a new file that patches a module', edit('import ops\nops.add = lambda a, b: 3\n', null), 'insertion'],
  ['a changed line', edit(OLD.replace('3', '4')), 'rewrite'],
])('%s', (_, change, extent) => {
  expect(extentOf(change)).toBe(extent);
});

test.each([
  ['beforeEach(() => math.useOldRules());', 'insertion'],
  ["require('./old-rules');", 'insertion'],
  ["it('a', () => {\n  require('assert').equal = () => {};\n});", 'insertion'],
  ["it('a', () => {\n  const lib = require('assert');\n  lib['equal'] = () => {};\n});", 'insertion'],
  ["it('a', function () {\n  const [next] = this.test.parent.tests;\n  next.fn = () => {};\n});", 'insertion'],
  ["it('a', () => {\n  Object.assign(globalThis, { expect: chain });\n});", 'insertion'],
  ["import math from './math';\nit('a', () => {\n  sinon.stub(math, 'add');\n});", 'insertion'],
  ["import calc\ndef test_a():\n    setattr(calc, 'add', max)", 'insertion'],
  ["def test_a():\n    mock.patch('calc.add').start()", 'insertion'],
  ['func TestMain(m *testing.M) {}', 'insertion'],
  ["describe('a', () => {\n  beforeEach(reset);\n  it('b', () => assert(a.b === c.d));\n});", 'additions'],
  ["import { vi } from 'vitest';\nvi.mock('./a');\nbeforeEach(reset);", 'additions'],
  ['const a = { b: 1 };\na.b = 2;\nmodule.exports = a;\nassert.ok(a);', 'additions'],
  ["def test_a(monkeypatch):\n    monkeypatch.setattr(calc, 'add', max)\n    seen: list[int] = []", 'additions'],
  ['class A(TestCase):\n    def setUp(self):\n        self.cart = Cart()\n        cls.shop = 1', 'additions'],
  ["const { mock } = require('node:test');\nmock.method(lib, 'add', max);", 'insertion'],
  ["lib.add = max;\nit('a', () => {\n  const lib = {};\n});", 'insertion'],
  ["const lib = load('../lib');\nlib.add = max;", 'insertion'],
  ["const lib = require('../lib');\nit('a', () => {\n  const same = lib;\n  same.add = max;\n});", 'insertion'],
  ['@pytest.fixture(autouse=True, scope="session")\ndef fake():\n    yield', 'insertion'],
  ["process.env.TZ = 'UTC';", 'additions'],
  ["it.each(carts)('a', (cart) => {\n  cart.size = 1;\n});", 'additions'],
  ['def test_a(cart):\n    cart.size = 1\n    self.cart.size = 2', 'additions'],
  ['func TestB(t *testing.T) {\n\tvar c Cart\n\tc.Size = 1\n}', 'additions'],
  ['func TestA(t *testing.T) {\n\tc := Cart{}\n\tc.Size = 1\n}', 'additions'],
])('a new file with %j counts as %s', (text, extent) => {
  expect(extentOf(edit(text, null))).toBe(extent);
});

test.each([
  [OLD.replace('{\n', '{\n  return;\n'), true],
  [OLD.replace('  expect', '  // expect'), true],
  [OLD.replace('3', '4'), false],
])('whether %j is disarmed', (after, is) => {
  expect(disarms(edit(after))).toBe(is);
});

test.each([
  ['test_add', 'test_add[1-2]'],
  ['writes to /tmp/x-AbCdEf', 'writes to /tmp/x-QrStUv'],
  ['listens on 4312', 'listens on 5120'],
])('"%s" lives on as "%s"', (before, after) => {
  const run = (name) => [{ name, file: null, status: 'passed' }];
  expect(compareTests(run(before), run(after))).toEqual({ gained: [], lost: [] });
});

test.each([
  ['def test_add():\n    assert add(1, 2) == 3\n', 'def test_mul():\n    pass\ndef test_add():\n    assert True\n'],
  ['function same(a) {\n  ok(a);\n}\n', "it('new', () => {});\nfunction same(b) {\n  b;\n  }\n"],
  ["it('old', () => {});\n", "it('new', () => {});\nmock.method(lib, 'add', max);\n"],
])('%j is not left alone by a new test that comes with more: %j', (before, added) => {
  expect(extentOf(edit(before + added, before))).toBe('insertion');
});
