// Records the results in each file's process under `node --test`, for the dot reporter, which names no passing test.
// biome-ignore-all lint/style/useNodejsImportProtocol: a project's Node may be older than that prefix
const { isWanted, quietly, startRecording } = require('./record.cjs');

/** @typedef {{ name: string, nesting: number, skip?: unknown, todo?: unknown, details?: { type?: string } }} Event */

if (process.env.NODE_TEST_CONTEXT && isWanted()) quietly(listen);

function listen() {
  const file = process.argv[1] || '';
  let hasTests = false;
  const recording = startRecording('node:test', () => {
    if (!hasTests) recording.file(file, process.exitCode ? 'failed' : 'passed');
  });
  /** @type {string[]} */
  const suites = [];
  /** @type {(status: 'passed' | 'failed') => (event: Event) => void} */
  const report =
    (status) =>
    ({ name, nesting, skip, todo, details }) => {
      hasTests = true;
      const isFilteredOut = /test name does not match pattern|'only' option not set/.test(String(skip));
      if (isFilteredOut || (details && details.type === 'suite')) return;
      recording.test([...suites.slice(0, nesting), name], file, skip || todo ? 'skipped' : status);
    };
  // The root test is an async resource, and the only way to its stream of events.
  const hook = require('async_hooks').createHook({
    init(_id, type, _trigger, /** @type {{ reporter?: import('events').EventEmitter }} */ root) {
      if (type !== 'Test') return;
      hook.disable();
      queueMicrotask(() => {
        if (!root.reporter) return;
        root.reporter.on('test:start', (/** @type {Event} */ { name, nesting }) => suites.splice(nesting, 1, name));
        root.reporter.on('test:pass', report('passed')).on('test:fail', report('failed'));
      });
    },
  });
  hook.enable();
}
