// Records the results in jest's main process. A reporter could only be added by replacing the project's own.
// biome-ignore-all lint/style/useNodejsImportProtocol: a project's Node may be older than that prefix
const { isWanted, quietly, startRecording } = require('./record.cjs');

/** @typedef {{ ancestorTitles: string[], title: string, fullName: string, status: string, failing?: boolean }} Test */
/** @typedef {{ testFilePath: string, testResults: Test[] }} FileResult */
/** @typedef {{ testNamePattern?: string, listTests?: boolean, showConfig?: boolean, clearCache?: boolean }} Flags */

const STARTS_JEST = /\/(?:jest(?:\.js)?|(?:react-scripts|craco|react-app-rewired)\/.*scripts\/test(?:\.js)?)$/;

if (STARTS_JEST.test(process.argv[1] || '') && isWanted() && !process.env.NODE_TEST_CONTEXT) quietly(listen);

function listen() {
  /** @type {ReturnType<typeof startRecording> | undefined} */
  let recording;
  /** @type {RegExp | undefined} */
  let filter;
  beforeCalls('@jest/core', 'runCLI', (/** @type {Flags} */ flags) => {
    if (recording || flags.listTests || flags.showConfig || flags.clearCache) return;
    recording = startRecording('jest');
    if (flags.testNamePattern) filter = new RegExp(flags.testNamePattern, 'i');
  });
  beforeCalls('@jest/test-result', 'addResult', (_, /** @type {FileResult} */ { testFilePath, testResults }) => {
    for (const { ancestorTitles, title, fullName, status, failing } of testResults) {
      if (!recording || (filter && !filter.test(fullName))) continue;
      const outcome = status === 'failed' ? 'failed' : status === 'passed' && !failing ? 'passed' : 'skipped';
      recording.test([...ancestorTitles, title], testFilePath, outcome);
    }
  });
}

/**
 * jest's exports cannot be assigned to, so whoever requires the package gets a stand-in.
 * @param {string} packageName
 * @param {string} name
 * @param {(...args: never[]) => void} observe
 */
function beforeCalls(packageName, name, observe) {
  const Module = require('module');
  const load = Reflect.get(Module, '_load');
  Reflect.set(Module, '_load', (/** @type {unknown[]} */ ...request) => {
    const exported = Reflect.apply(load, Module, request);
    if (request[0] !== packageName || typeof exported[name] !== 'function') return exported;
    const observed = (/** @type {never[]} */ ...args) => {
      quietly(() => observe(...args));
      return exported[name](...args);
    };
    const value = { value: observed, enumerable: true };
    return Object.defineProperties({}, { ...Object.getOwnPropertyDescriptors(exported), [name]: value });
  });
}
