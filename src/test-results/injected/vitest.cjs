// Records the results in vitest's main process. A reporter could only be added by replacing the project's own.
// biome-ignore-all lint/style/useNodejsImportProtocol: a project's Node may be older than that prefix
const { isWanted, quietly, startRecording } = require('./record.cjs');

/** @typedef {{ name: string, mode: string, fails?: boolean, result?: { state: string }, tasks?: Task[] }} Task */
/** @typedef {Task & { filepath: string }} File */
/** @typedef {{ mode: string, config: { testNamePattern?: RegExp }, state: { getFiles(): File[] } }} Vitest */

if (/\/vitest(?:\.mjs)?$/.test(process.argv[1] || '') && isWanted() && !process.env.NODE_TEST_CONTEXT) {
  const Module = require('module');
  const { runMain } = Module;
  // vitest is an ES module, so its start has to wait for the import.
  Module.runMain = (...args) => {
    const start = () => setImmediate(() => runMain(...args));
    listen().then(start, start);
  };
}

/** The built-in reporters and the sequencer are the public classes that are handed the run's state. */
async function listen() {
  const program = require('url').pathToFileURL(require('fs').realpathSync(process.argv[1] || ''));
  const load = (/** @type {string} */ name) => import(new URL(`dist/${name}.js`, program).href);
  const api = await load('node');
  const reporters = api.ReportersMap || (await load('reporters')).ReportersMap;
  for (const { prototype } of Object.values(reporters)) beforeCalls(prototype, 'onInit', (_, vitest) => record(vitest));
  beforeCalls(api.BaseSequencer.prototype, 'sort', ({ ctx }) => record(ctx));
}

/**
 * @param {Record<string, unknown>} prototype
 * @param {string} name
 * @param {(self: { ctx: Vitest }, first: Vitest) => void} observe
 */
function beforeCalls(prototype, name, observe) {
  const method = prototype[name];
  if (typeof method !== 'function') return;
  /** @this {{ ctx: Vitest }} @param {[Vitest]} args */
  prototype[name] = function (...args) {
    quietly(() => observe(this, args[0]));
    return method.apply(this, args);
  };
}

/** @param {Vitest} vitest */
function record(vitest) {
  if (!isWanted() || vitest.mode === 'benchmark') return;
  const recording = startRecording('vitest', () => {
    for (const file of vitest.state.getFiles()) for (const task of file.tasks || []) visit(task, [], file.filepath);
  });
  /** @type {(task: Task, suites: string[], file: string) => void} */
  const visit = ({ name, mode, fails, result, tasks }, suites, file) => {
    const parts = [...suites, name];
    if (tasks) {
      for (const task of tasks) visit(task, parts, file);
      return;
    }
    const state = result ? result.state : mode;
    const filter = vitest.config.testNamePattern;
    if (state === 'fail') recording.test(parts, file, 'failed');
    else if (state === 'pass') recording.test(parts, file, fails ? 'skipped' : 'passed');
    else if (/^(?:skip|todo)$/.test(state) && (!filter || parts.join(' ').match(filter)))
      recording.test(parts, file, 'skipped');
  };
}
