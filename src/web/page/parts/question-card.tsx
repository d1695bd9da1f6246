import type { ComponentChildren } from 'preact';
import { useId, useState } from 'preact/hooks';
import type { Question } from '../../server/pages.ts';
import { Button } from './button.tsx';
import { type Approval, Choices } from './choices.tsx';
import { Prose, Text } from './text.tsx';

interface Props {
  question: Question;
  /** The tree of the change on the screen, or null if it has none. Without it, a link stands for the approvals. */
  tree?: string | null;
  approval?: Approval;
  /** A line above the question that says where it is from. */
  place?: ComponentChildren;
}

/** What a question is about. As a card's key, it lets the card see that its question was replaced. */
function subjectOf({ run, planner, key, delivery }: Question): string {
  return [run ?? planner, key, delivery].join(' ');
}

function QuestionCard({ question, tree, approval, place }: Props) {
  const heading = useId();
  // Null after an answer, when the person expects the next question.
  const [readId, setReadId] = useState<string | null>(question.id);
  const [answeredId, setAnsweredId] = useState('');
  if (readId === null && answeredId !== question.id) setReadId(question.id);
  const [headline = '', ...rest] = question.text.split('\n');
  const body = rest.join('\n').replace(/^\n+/, '');
  const answered = () => {
    setReadId(null);
    setAnsweredId(question.id);
  };
  return (
    <article class="card question" aria-labelledby={heading}>
      {place && <div class="facts">{place}</div>}
      <h3 id={heading}>
        <Text>{headline}</Text>
      </h3>
      {body && <Prose>{body}</Prose>}
      {readId === null || readId === question.id ? (
        <Choices
          key={question.id}
          question={question}
          subject={subjectOf(question)}
          {...{ tree, approval, answered }}
        />
      ) : (
        <div class="notice tone-warn" role="alert">
          This question has replaced the one that was here.
          <Button onPress={() => setReadId(question.id)}>Show its choices</Button>
        </div>
      )}
    </article>
  );
}

/** Cards under a heading of level 2. */
export function Questions({ questions, ...rest }: Omit<Props, 'question'> & { questions: Question[] }) {
  const subjects = questions.map(subjectOf);
  return (
    <>
      {questions.map((question, index) => {
        const subject = subjectOf(question);
        const key = subjects.indexOf(subject) === index ? subject : question.id;
        return <QuestionCard key={key} question={question} {...rest} />;
      })}
    </>
  );
}
