import { Client } from '../client/client.ts';
import { runEnvironment } from '../system/environment/environment.ts';
import { homeFolder } from '../system/home-folder.ts';
import { printable } from '../text/printable.ts';

/** The client of the person's shell. The CLI and the screen take their home, folder and environment only from here. */
export const client = new Client({
  home: homeFolder(),
  env: runEnvironment(),
  // This throws in a folder that has been deleted, where commands such as `klique engine stop` must still work.
  get folder() {
    return process.cwd();
  },
});
client.onWait = (text) => console.error(printable(text));
