// Records the results in mocha's main process. A reporter could only be added by replacing the project's own.
// biome-ignore-all lint/style/useNodejsImportProtocol: a project's Node may be older than that prefix
const { isWanted, quietly, startRecording } = require('./record.cjs');

/** @typedef {{ file?: string, titlePath(): string[] }} Test */
/** @typedef {{ emit(event: string, ...rest: Test[]): boolean }} Runner */

// Given flags for Node, mocha starts itself again from its cli.js.
const STARTS_MOCHA = /\/(?:_?mocha(?:\.js)?|mocha\/lib\/cli\/cli(?:\.js)?)$/;
/** @type {Map<string, import('./record.cjs').Status>} */
const STATUSES = new Map([
  ['pass', 'passed'],
  ['fail', 'failed'],
  ['pending', 'skipped'],
]);

if (STARTS_MOCHA.test(process.argv[1] || '') && isWanted() && !process.env.NODE_TEST_CONTEXT) quietly(listen);

function listen() {
  const Module = require('module');
  const load = Reflect.get(Module, '_load');
  let isFound = false;
  Reflect.set(Module, '_load', (/** @type {unknown[]} */ ...request) => {
    const exported = Reflect.apply(load, Module, request);
    if (!isFound && request[0] === './runner' && typeof exported === 'function' && exported.name === 'Runner') {
      isFound = true;
      observe(exported.prototype);
    }
    return exported;
  });
}

/** @param {Runner} prototype */
function observe(prototype) {
  const { emit } = prototype;
  /** @type {{ runner: Runner, recording: ReturnType<typeof startRecording> } | undefined} */
  let first;
  prototype.emit = function (event, ...rest) {
    quietly(() => {
      if (event === 'start' && !first) first = { runner: this, recording: startRecording('mocha') };
      const [status, test] = [STATUSES.get(event), rest[0]];
      // A later runner is one that a test has started.
      if (first && first.runner === this && status && test)
        first.recording.test(test.titlePath(), test.file || '', status);
    });
    return emit.call(this, event, ...rest);
  };
}
