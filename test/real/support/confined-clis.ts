import { join, resolve } from 'node:path';
import { offerSrt } from './srt.ts';

/** The tests' copies of the CLIs may lie in a folder that the sandbox hides, such as /tmp. */
const readable = [resolve('.cache', 'real')];

/** Each gives a CLI that `cliBox` runs in that kind of sandbox. */
export const SANDBOXES = {
  bubblewrap: (cli) => ({ ...cli, terms: () => ({ readable }) }),
  srt: (cli) => ({
    ...cli,
    terms(box, url) {
      offerSrt(join(box.root, 'bin'));
      return { readable, network: [new URL(url).host] };
    },
  }),
};
