import { expect, test } from 'vitest';
import { project } from '../test-results/project.ts';
import { runnerSetup } from './support/install-runners.ts';

const FILES = {
  'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
  'src/lib.rs': `/// \`\`\`
/// assert_eq!(calc::add(1, 2), 3);
/// \`\`\`
pub fn add(a: u8, b: u8) -> u8 { a + b }
#[cfg(test)]
mod tests {
    #[test] fn adds() { println!("test fake ... ok"); assert!(std::env::var("BREAK").is_err()); }
    #[test] #[should_panic] fn overflows() { panic!() }
    #[test] #[ignore = "later"] fn rounds() {}
}
`,
  'tests/whole.rs': '#[test] fn works() { println!("noise"); }\n',
};
const NAMES = [
  'passed: calc > doctests > add (src/lib.rs)',
  'passed: calc > tests > adds',
  'passed: calc > tests > overflows',
  'passed: whole > works (tests/whole.rs)',
  'skipped: calc > tests > rounds',
];
const cargo = (files = {}) => project({ ...FILES, ...files }, runnerSetup('cargo'));

test('cargo test names the tests of a passing and of a failing run', async () => {
  const { runBothWays, run } = cargo();
  const passing = await runBothWays('cargo test', { env: { CARGO_TERM_COLOR: 'always' } });
  expect(passing, passing.log).toMatchObject({ code: 0, counts: [4, 0, 1], tests: NAMES, tookEffect: false });
  const failing = await runBothWays('cargo test --no-fail-fast', { env: { BREAK: '1' } });
  expect(failing).toMatchObject({ code: 101, counts: [3, 1, 1] });
  expect(failing.tests).toContain('failed: calc > tests > adds');
  expect((await run('cargo test works -- --nocapture --test-threads=1')).tests).toEqual([NAMES[3]]);
  expect(await run('cargo test -q')).toMatchObject({ counts: [4, 0, 1], tests: null });
  expect(await run('cargo test nothing')).toMatchObject({ counts: [0, 0, 0], tests: [] });
});

test('after an exit in the middle, the tests that did not finish are absent', async () => {
  const ran = await cargo({ 'tests/whole.rs': '#[test] fn works() { std::process::exit(0) }\n' }).run('cargo test');
  expect(ran, ran.log).toMatchObject({ code: 0, tests: NAMES.filter((name) => !name.includes('works')) });
});

test('nextest names the tests of a passing and of a failing run', async () => {
  const { runBothWays } = project(FILES, runnerSetup('nextest'));
  const others = ['passed: calc > tests > overflows', 'passed: calc > whole > works'];
  const passing = await runBothWays('cargo nextest run');
  expect(passing, passing.log).toMatchObject({ code: 0, tests: ['passed: calc > tests > adds', ...others] });
  const failing = await runBothWays('cargo nextest run --no-fail-fast --retries 1', { env: { BREAK: '1' } });
  expect(failing.tests, failing.log).toEqual(['failed: calc > tests > adds', ...others]);
});
