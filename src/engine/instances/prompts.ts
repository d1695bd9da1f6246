import * as z from 'zod';
import type { Home } from '../../store/home.ts';
import { type Instance, launchFolder, promptPath } from '../../store/instances.ts';
import { readIfPresent, readStored, writeAtomic } from '../../system/files.ts';
import { firstLine } from '../../text/words.ts';
import { InstanceWatch } from './status.ts';

// What the person has told an instance's agent, from which a review learns what the work was meant to do.

const sentSchema = z.array(z.object({ launch: z.int(), text: z.string(), is_findings: z.boolean() }));

export function recordPrompt(home: Home, instance: Instance, text: string, isFindings: boolean): void {
  const sent = [...sentTo(home, instance), { launch: instance.launches, text, is_findings: isFindings }];
  writeAtomic(sentPath(home, instance), JSON.stringify(sent));
}

/** A review's own findings are left out: one that names a deleted test would read as a request to delete it. */
export function promptsOf(home: Home, instance: Instance): string[] {
  const sent = sentTo(home, instance);
  const findings = sent.filter(({ is_findings: isFindings }) => isFindings).map(({ text }) => firstLine(text));
  const all = [readIfPresent(promptPath(home, instance)) ?? ''];
  for (let launch = 1; launch <= instance.launches; launch++) {
    // An agent with hooks tells of every prompt, also of those typed in its pane.
    const { typed } = new InstanceWatch(launchFolder(home, { ...instance, launches: launch })).peek();
    all.push(...(typed ?? []), ...sent.filter((one) => one.launch === launch).map(({ text }) => text));
  }
  const prompts = all
    .map((text) => text.trim())
    .filter((text) => text && !findings.some((line) => text.includes(line)));
  return [...new Set(prompts)];
}

function sentTo(home: Home, instance: Instance) {
  return readStored(sentPath(home, instance), sentSchema) ?? [];
}

function sentPath(home: Home, { id }: Instance): string {
  return home.instance(id, 'sent.json');
}
