import { captionOf, type Line } from './lines.ts';

/** A heading and what is under it. */
export interface Section {
  line: Line;
  level: number;
  text: string;
  /** What the heading says, in lower case and with no number or decoration. */
  name: string;
  /** The number of its last line. It is infinite for a section that runs to the end. */
  end: number;
  parent: Section | null;
}

/** The document's sections, by their headings' lines and in their order. */
export function findSections(lines: readonly Line[]): Map<Line, Section> {
  const sections = new Map<Line, Section>();
  let open: Section | null = null;
  for (const line of lines) {
    if (!line.heading) continue;
    for (; open && open.level >= line.heading.level; open = open.parent) open.end = line.number - 1;
    open = { line, ...line.heading, name: captionOf(line) ?? '', end: Infinity, parent: open };
    sections.set(line, open);
  }
  return sections;
}

/** The section and those that it is in, the outermost first. */
export function chainOf(section: Section | null): Section[] {
  return section ? [...chainOf(section.parent), section] : [];
}

/** The section and those that it is in, the innermost first, less the document's title. */
export function sectionsOver(section: Section | null): Section[] {
  return !section || isTitle(section) ? [] : [section, ...sectionsOver(section.parent)];
}

export function isTitle({ level, end }: Section): boolean {
  return level === 1 && end === Infinity;
}
