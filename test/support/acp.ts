import { resolve } from 'node:path';
import { testBox } from './box.ts';
import { linesOf } from './instances.ts';

const AGENT = resolve('test/support/acp-agent.cjs');

/** A box in which every role is the scripted ACP agent. The script's functions run in its process, as their text. */
export function acpBox(script = {}, { flags = [], config, ...options } = {}) {
  const stages = ['planning', 'implementing', 'spec_review'];
  const box = testBox({
    ...options,
    config: {
      reviews: [],
      profiles: { acp: { program: 'acp-agent', flags, adapter: 'acp' } },
      phase_roles: Object.fromEntries(stages.map((stage) => [stage, 'acp'])),
      ...config,
    },
  });
  installAcpAgent(box, 'acp-agent', script);
  return box;
}

export function installAcpAgent(box, name, script = {}) {
  const entries = Object.entries(script).map(([key, play]) => `${JSON.stringify(key)}: ${play}`);
  box.write(`../bin/${name}`, `#!${process.execPath}\nrequire(${JSON.stringify(AGENT)})({${entries.join(',\n')}});\n`);
}

/** The messages of this method that the agents got, as { role, session, text, mode, args }. */
export function received(box, method) {
  return logOf(box).filter((entry) => entry.method === method);
}

export function prompts(box) {
  return received(box, 'session/prompt').map(({ text }) => text);
}

/** Each answered request as [what was asked, the option's id or "cancelled"], without the reports. */
export function answers(box) {
  return logOf(box).flatMap(({ asked, got }) => (got && !asked.includes(' report ') ? [[asked, got]] : []));
}

function logOf(box) {
  return linesOf(box, 'acp.log').map((line) => JSON.parse(line));
}
