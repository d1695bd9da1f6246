import type { ComponentChildren } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Question } from '../../server/pages.ts';
import { MAX_TEXT_CHARS } from '../../shared.ts';
import { to } from '../router.ts';
import { Refusal } from '../server.ts';
import { useAction } from '../use-action.ts';
import { useDraft } from '../use-draft.ts';
import { useSettled } from '../use-settled.ts';
import { Button } from './button.tsx';
import { confirm } from './confirm.tsx';
import { Failure } from './loading.tsx';

type Choice = Question['choices'][number];

/** From the page that shows the change: what stands beside an approval, and what is asked before one. */
export interface Approval {
  caution: ComponentChildren;
  isMeant: (choice: string) => Promise<boolean>;
}

interface Props {
  question: Question;
  subject: string;
  tree: string | null | undefined;
  approval?: Approval;
  answered: () => void;
}

export function Choices({ question, subject, tree, approval, answered }: Props) {
  const { id, kind, choices } = question;
  const { act, isBusy, refusal } = useAction();
  const [draft, setDraft] = useDraft(`${subject} ${kind}`);
  const [lack, setLack] = useState<Refusal | null>(null);
  const box = useRef<HTMLTextAreaElement>(null);
  const isSettled = useSettled(`${id} ${tree}`);
  if (kind === 'attention')
    return <ChoiceLink question={question} name="Open its pane" does="read and answer it" isFirst />;

  const withheld = tree === undefined ? choices.filter((choice) => choice.is_approval) : [];
  const offered = choices.filter((choice) => !withheld.includes(choice));
  const takers = offered.filter((choice) => choice.text);
  async function choose(choice: Choice): Promise<void> {
    const { name } = choice;
    const text = takers.length > 0 ? draft.trim() : '';
    const fault = faultOf(choice, text);
    setLack(fault);
    if (fault) return box.current?.focus();
    if (choice.is_approval && approval && !(await approval.isMeant(name))) return;
    if (!(await isMeant(question, choice, text))) return;
    const answer = { id, choice: name, text: choice.text && text, tree: tree ?? undefined };
    if (!(await act({ kind: 'answer', ...answer }, `Answered ${name}.`))) return;
    setDraft('');
    answered();
  }
  const leadsToChange = offered[0] !== choices[0];
  const toChange = withheld.length > 0 && (
    <ChoiceLink
      question={question}
      name="Review the change"
      does={`to answer ${namesOf(withheld)}`}
      isFirst={leadsToChange}
    />
  );
  return (
    <>
      {takers.length > 0 && (
        <label class="field">
          <span>Your words, for {namesOf(takers)}</span>
          <textarea ref={box} rows={2} value={draft} onInput={(event) => setDraft(event.currentTarget.value)} />
        </label>
      )}
      {offered.some((choice) => choice.is_approval) && approval?.caution}
      <Failure refusal={lack ?? refusal} />
      <div class="choices">
        {leadsToChange && toChange}
        {offered.map((choice) => (
          <Button
            key={choice.name}
            look={choice === choices[0] && kind !== 'alert' ? 'choice primary' : 'choice'}
            isOff={isBusy || !isSettled}
            onPress={() => choose(choice)}
          >
            <b>{choice.name}</b> <span>{choice.does}</span>
          </Button>
        ))}
        {!leadsToChange && toChange}
      </div>
    </>
  );
}

function namesOf(choices: Choice[]): string {
  return choices.map(({ name }) => `“${name}”`).join(' or ');
}

function ChoiceLink(props: { question: Question; name: string; does: string; isFirst: boolean }) {
  const { question, name, does, isFirst } = props;
  return (
    <a class={isFirst ? 'button choice primary' : 'button choice'} href={to.answer(question)}>
      <b>{name}</b> <span>{does}</span>
    </a>
  );
}

function faultOf({ name, text: takes }: Choice, text: string): Refusal | null {
  if (takes === 'required' && !text) return new Refusal(0, `“${name}” needs your words.`, 'Write them in the box.');
  const excess = takes ? text.length - MAX_TEXT_CHARS : 0;
  return excess > 0 ? new Refusal(0, 'Your words are too long.', `Take out ${excess} characters.`) : null;
}

/** An accepted alert may commit or push a secret, and a choice that takes no words would drop them. */
async function isMeant({ kind, text: asked }: Question, { name, text: takes }: Choice, text: string): Promise<boolean> {
  if (kind === 'alert' && name === 'accept')
    return confirm({ title: 'Let this through, as your decision?', text: asked, verb: 'Accept', isGrave: true });
  if (takes || !text) return true;
  return confirm({
    title: `“${name}” takes no words`,
    text: 'What you wrote will be dropped.',
    verb: `Answer ${name}`,
  });
}
