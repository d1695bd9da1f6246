import { homedir } from 'node:os';
import { basename, dirname, resolve } from 'node:path';
import type { InstanceAction, InstanceView } from '../../client/views/index.ts';
import { count, paragraphs } from '../../text/words.ts';
import type { App } from '../app.ts';
import { lineField, pickField } from '../dialogs/fields.ts';
import { instanceRowId } from '../rows.ts';

export async function newInstance(app: App, withPrompt: boolean): Promise<void> {
  const { program, autoyes = false } = app.options;
  const { profiles } = await app.client.instanceChoices(program, null);
  const title = lineField('Title');
  const prompt = withPrompt ? app.draft('first prompt', 'Prompt') : null;
  const profile = pickField(
    'Agent',
    profiles.map(({ name, command }) => ({ value: name ?? '', label: name ? `${name}: ${command}` : command })),
  );
  const bases = [{ value: '', label: 'HEAD' }];
  const base = pickField('Base', bases);
  const required = prompt ? [title, prompt] : [title];
  const consent = () => profiles.find(({ name }) => (name ?? '') === profile.value)?.consent;
  app.form({
    title: 'New instance',
    text: `It gets a worktree and a branch of its own.${autoyes ? ' Permission requests are approved for you.' : ''}`,
    consent,
    fields: [...required, profile, base],
    required,
    verb: 'create',
    async submit() {
      const { id, message } = await app.client.createInstance({
        title: title.value,
        prompt: prompt?.value ?? null,
        profile: profile.value || null,
        base: base.value || null,
        program: program ?? null,
        autoyes,
        wait: false,
        agreed: consent()?.commands ?? [],
      });
      await app.refresh();
      app.list.jumpTo(instanceRowId({ id }));
      app.say(message);
    },
  });
  const { current, others } = await app.client.branches();
  bases.splice(0, 1, { value: '', label: current }, ...others.map((name) => ({ value: name, label: name })));
}

export async function steer(app: App, { id }: InstanceView, action: InstanceAction, agreed: string[] = []) {
  const { message } = await app.client.steerInstance({ id, action, agreed });
  await app.refresh();
  app.say(message);
}

export function sendPrompt(app: App, instance: InstanceView): void {
  const prompt = app.draft(`prompt ${instance.id}`);
  app.form({
    title: `Send a prompt to ${instance.title}`,
    fields: [prompt],
    required: [prompt],
    verb: 'send',
    submit: () => steer(app, instance, { kind: 'send', text: prompt.value }),
  });
}

/** Says where the work would go before any of it does. */
export async function publish(app: App, instance: InstanceView, kind: 'push' | 'pr'): Promise<void> {
  const opensPr = kind === 'pr';
  const { remote, prCommand, consent } = await app.client.pushTarget(instance.id);
  const message = lineField(opensPr ? 'Title' : 'Message', '', instance.title);
  const push = remote ? `pushes ${instance.branch} to ${remote}` : 'pushes nothing, as the repository has no remote';
  app.form({
    title: opensPr ? 'Open a pull request' : 'Commit and push',
    text: paragraphs(
      `This commits any open changes, and ${push}.\nThe whole change since ${instance.base} is +${instance.added} -${instance.removed} lines.`,
      opensPr &&
        `Then it opens a pull request against ${instance.base} with${consent.isNeeded ? " the repository's command:" : `: ${prCommand}`}`,
    ),
    consent: () => (opensPr ? consent : undefined),
    fields: [message],
    verb: opensPr ? 'open' : 'commit and push',
    submit: () => steer(app, instance, { kind, message: message.value || instance.title }, consent.commands),
  });
}

export function killInstance(app: App, instance: InstanceView): void {
  const text = 'Its agent ends and its worktree goes. Its work is saved first, and klique recover brings that back.';
  app.confirm(`Kill ${instance.title}`, text, 'kill it', () => steer(app, instance, { kind: 'kill' }));
}

export async function switchRepo(app: App): Promise<void> {
  const repos = await app.client.repoChoices([...app.visited]);
  const choices = repos.map(({ repo, counts }) => {
    const contents = Object.entries(counts).flatMap(([noun, amount]) => (amount > 0 ? count(amount, noun) : []));
    const detail = [...contents, `in ${dirname(repo)}`].join(', ');
    return { label: basename(repo), detail, pick: () => showRepo(app, repo) };
  });
  app.choose({
    title: 'Switch repository',
    initial: repos.findIndex(({ repo }) => repo === app.view.repo),
    choices: [...choices, { label: 'another…', pick: () => askForRepo(app) }],
  });
}

function askForRepo(app: App): void {
  const path = lineField('Path');
  const submit = () => showRepo(app, path.value);
  app.form({ title: 'Open a repository', fields: [path], required: [path], verb: 'open', submit });
}

async function showRepo(app: App, typed: string): Promise<void> {
  const client = app.client.at(resolve(app.view.repo, typed.replace(/^~(?=\/|$)/, homedir)));
  await app.follow(client, await client.snapshot());
  await app.refresh();
}
