// The files in this folder are loaded into a project's own processes. They run on any Node, and never make one fail.
// biome-ignore-all lint/style/useNodejsImportProtocol: a project's Node may be older than that prefix
const { appendFileSync, fstatSync } = require('fs');
const { join } = require('path');

/** @typedef {'passed' | 'failed' | 'skipped'} Status */

/** Whether this process could be a runner that klique wants to hear from. */
function isWanted() {
  return Boolean(process.env.KLIQUE_TEST_RECORDS) && require('worker_threads').isMainThread;
}

/**
 * Starts the records of one run, which `../records.ts` reads. The processes that this one starts from now on are its
 * workers or belong to a test, so they get the environment without klique's part.
 * @param {string} runner
 * @param {() => void} [atExit]
 */
function startRecording(runner, atExit = () => {}) {
  const { env } = process;
  const path = env.KLIQUE_TEST_RECORDS || '';
  delete env.KLIQUE_TEST_RECORDS;
  for (const name of ['jest', 'vitest', 'mocha', 'node-test']) {
    const option = `--require ${JSON.stringify(join(__dirname, `${name}.cjs`))}`;
    if (env.NODE_OPTIONS) env.NODE_OPTIONS = env.NODE_OPTIONS.replace(option, '').trim();
  }
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;

  const run = `${process.pid}-${Math.random()}`;
  let count = 0;
  /** @param {object} record */
  const write = (record) => quietly(() => appendFileSync(path, `${JSON.stringify({ run, ...record })}\n`));
  write({ type: 'start', runner, output: output() });
  process.on('exit', () => {
    quietly(atExit);
    write({ type: 'end', output: output() });
  });
  return {
    /** @type {(parts: string[], file: string, status: Status) => void} */
    test: (parts, file, status) => write({ type: 'test', id: String(count++), parts, file, status }),
    /** @type {(file: string, status: Status) => void} */
    file: (file, status) => write({ type: 'file', path: file, status }),
  };
}

function output() {
  const stats = quietly(() => fstatSync(1));
  return stats ? [stats.ino, stats.size] : null;
}

/**
 * @template T
 * @param {() => T} act
 */
function quietly(act) {
  try {
    return act();
  } catch {
    // The names are lost, and the tests go on.
    return undefined;
  }
}

module.exports = { isWanted, quietly, startRecording };
