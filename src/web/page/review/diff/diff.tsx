import { useEffect, useMemo, useState } from 'preact/hooks';
import { File } from './file.tsx';
import { FileList } from './file-list.tsx';
import type { Line, ShownFile } from './hunks.ts';
import './diff.css';

const WIDE = matchMedia('(min-width: 1100px)');

/** `comment` has to be the same function at each drawing. */
export function Diff({ files, comment }: { files: ShownFile[]; comment: ((path: string, line: Line) => void) | null }) {
  const [isWide, setWide] = useState(WIDE.matches);
  const [drawsAll, setDrawsAll] = useState(false);
  useEffect(() => {
    const resized = () => setWide(WIDE.matches);
    // The browser's own search finds only what is drawn.
    const searched = ({ key, ctrlKey, metaKey }: KeyboardEvent) =>
      key === 'f' && (ctrlKey || metaKey) && setDrawsAll(true);
    WIDE.addEventListener('change', resized);
    addEventListener('keydown', searched);
    return () => {
      WIDE.removeEventListener('change', resized);
      removeEventListener('keydown', searched);
    };
  }, []);
  return useMemo(
    () => (
      <div class="diff">
        <FileList files={files} isWide={isWide} />
        <div class="files">
          {files.map((file, index) => (
            <File key={file.path} {...{ file, index, isWide, drawsAll, comment }} />
          ))}
        </div>
      </div>
    ),
    [files, isWide, drawsAll, comment],
  );
}
