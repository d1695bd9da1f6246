import { basename, dirname } from 'node:path';
import {
  createInstance,
  type InstanceAction,
  instanceChoices,
  pushTarget,
  steerInstance,
} from '../../client/actions/instances.ts';
import type { InstanceView } from '../../client/views/views.ts';
import { paragraphs } from '../../text/words.ts';
import type { App } from '../app.ts';
import { lineField, pickField } from '../dialogs/fields.ts';
import { instanceRowId } from '../rows.ts';

/** The form opens within the key press, so that whatever is typed next goes into it. */
export function newInstance(app: App, withPrompt: boolean): void {
  const { program, autoyes = false } = app.options;
  const { profiles, setup, notify } = instanceChoices(app.board.project, program);
  const title = lineField('Title');
  const prompt = withPrompt ? app.draft('first prompt', 'Prompt') : null;
  const profile = pickField(
    'Agent',
    profiles.map(({ name, command }) => ({ value: name, label: name ? `${name}: ${command}` : command })),
  );
  const bases = [{ value: '', label: 'HEAD' }];
  const base = pickField('Base', bases);
  app.attempt(() =>
    app.holdKeys(async () => {
      const { current, others } = await app.board.branches();
      bases.splice(0, 1, { value: '', label: current }, ...others.map((name) => ({ value: name, label: name })));
    }),
  );
  const required = prompt ? [title, prompt] : [title];
  app.form({
    title: 'New instance',
    text: [
      `It gets a worktree and a branch of its own.${autoyes ? ' Permission requests are approved for you.' : ''}`,
      ...setup.map((command) => `Set-up: ${command}`),
      ...(notify ? [`When it needs you: ${notify}`] : []),
    ].join('\n'),
    fields: [...required, profile, base],
    required,
    verb: 'create',
    async submit() {
      const request = {
        title: title.value,
        prompt: prompt?.value ?? null,
        profile: profile.value || null,
        base: base.value || null,
      };
      const { id, message } = await createInstance(app.board.project, {
        ...request,
        program: program ?? null,
        autoyes,
      });
      app.dropDraft('first prompt');
      app.board.refresh();
      app.list.setSearch('');
      app.list.select(instanceRowId({ id }));
      app.say(message);
    },
  });
}

export async function steer(app: App, { id }: InstanceView, action: InstanceAction): Promise<void> {
  const message = await steerInstance(app.board.project, id, action);
  app.board.refresh();
  app.say(message);
}

export function sendPrompt(app: App, instance: InstanceView): void {
  const draft = `prompt ${instance.id}`;
  const prompt = app.draft(draft);
  app.form({
    title: `Send a prompt to ${instance.title}`,
    fields: [prompt],
    required: [prompt],
    verb: 'send',
    async submit() {
      await steer(app, instance, { kind: 'send', text: prompt.value });
      app.dropDraft(draft);
    },
  });
}

/** Says where the work would go before any of it does. */
export function publish(app: App, instance: InstanceView, opensPr: boolean): Promise<void> {
  return app.holdKeys(() => askToPublish(app, instance, opensPr));
}

async function askToPublish(app: App, instance: InstanceView, opensPr: boolean): Promise<void> {
  const { remote, prCommand } = await pushTarget(app.board.project, instance);
  const message = lineField(opensPr ? 'Title' : 'Message', '', instance.title);
  const push = remote ? `pushes ${instance.branch} to ${remote}` : 'pushes nothing, as the repository has no remote';
  app.form({
    title: opensPr ? 'Open a pull request' : 'Commit and push',
    text: paragraphs(
      `This commits any open changes, and ${push}.\nThe whole change since ${instance.base} is +${instance.added} -${instance.removed} lines.`,
      opensPr && `Then it opens a pull request against ${instance.base} with: ${prCommand}`,
    ),
    fields: [message],
    verb: opensPr ? 'open' : 'commit and push',
    submit: () => steer(app, instance, { kind: opensPr ? 'pr' : 'push', message: message.value || instance.title }),
  });
}

export function killInstance(app: App, instance: InstanceView): void {
  app.choose({
    title: `Kill ${instance.title}`,
    text: 'Its agent ends and its worktree goes. Its work is saved first, and klique recover brings that back.',
    choices: [{ key: 'y', label: 'kill it', pick: () => app.attempt(() => steer(app, instance, { kind: 'kill' })) }],
  });
}

export function switchRepo(app: App): void {
  const { board } = app;
  const path = lineField('Path');
  const other = () =>
    app.form({
      title: 'Open a repository',
      fields: [path],
      required: [path],
      verb: 'open',
      submit: () => board.showRepo(path.value),
    });
  const repos = board.repos();
  app.choose({
    title: 'Switch repository',
    initial: repos.findIndex(({ repo }) => repo === app.view.repo),
    choices: [
      ...repos.map(({ repo, summary }) => ({
        label: basename(repo),
        detail: [summary, `in ${dirname(repo)}`].filter(Boolean).join(', '),
        pick: () => app.attempt(() => board.showRepo(repo)),
      })),
      { label: 'another…', pick: other },
    ],
  });
}
