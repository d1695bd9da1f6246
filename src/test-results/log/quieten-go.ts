import { createReadStream, createWriteStream, renameSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { bytesOf, type Line, linesOf } from '../../system/stream.ts';

/** Takes out the lines that -v adds for passing tests, since they would push a failure out of what an agent is shown. */
export async function quietenGoLog(log: string): Promise<void> {
  const temporary = `${log}.quiet`;
  await pipeline(createReadStream(log), quietened, createWriteStream(temporary, { mode: 0o600 }));
  renameSync(temporary, log);
}

async function* quietened(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  /** It is kept if output follows, to say whose that is. */
  let heading: Line[] = [];
  const kept = (line: Line): Line[] => {
    const before = heading;
    const isHeading = line.isStart && /^=== (?:RUN|PAUSE|CONT|NAME) /.test(line.text);
    heading = isHeading ? [line] : [];
    return isHeading || (line.isStart && /^ *--- PASS: /.test(line.text)) ? [] : [...before, line];
  };
  for await (const lines of linesOf(chunks)) yield bytesOf(lines.flatMap(kept));
  yield bytesOf(heading);
}
