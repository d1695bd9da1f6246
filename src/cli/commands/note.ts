import { KliqueError } from '../../errors.ts';
import { client } from '../../startup/local-client.ts';
import { bullets } from '../../text/words.ts';
import { bold, plain, print } from '../output.ts';

/** Adds a standing note, takes one back, or does neither. Each ends with the list, whose numbers may have changed. */
export async function note(words: string[], { remove, plan: typed }: { remove?: number; plan?: string }) {
  if (words.length > 0 && remove !== undefined)
    throw new KliqueError('--remove takes no text.', 'Take the note back first, and then add the new one.');
  const plan = await client.findRun(typed);
  if (words.length > 0) {
    await client.act({ kind: 'addNote', plan, text: words.join(' ') });
    print(plain('Every later brief carries your note. An agent that is at work now does not see it.'));
  } else if (remove !== undefined) {
    await client.act({ kind: 'removeNote', plan, number: remove });
    print(plain(`Note ${remove} is taken back. An agent that has had it may still go by it.`));
  }
  const { path, notes } = await client.notes(plan);
  if (notes.length === 0) return print(plain(`${path} has no standing notes. To add one: klique note "TEXT"`));
  const lines = notes.map((text, index) => bullets([text], `  ${index + 1}  `));
  print(`${bold(`Standing notes of ${path}`)}\n${plain(`${lines.join('\n')}\nTo take one back, use --remove N.`)}`);
}
