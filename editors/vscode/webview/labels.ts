// Shortens the labels of an edge until they fit a picture beside the editor.

const maxLines = 2;
const comfortableLength = 28;
const maxLength = 38;

/** Ways to shorten a label, the least lossy first. Each leaves a quoted text alone. */
const abbreviations = [
  /"[^"]*"|(?<=[(, ])\/(?=\w)|\.[a-z]+(?=[,)])/g, // The root and the extension of a path.
  /"[^"]*"|(?<=\()[\w/]+\/(?=\w+\))/g, // The folders of a lone argument.
];

function shorten(label: string): string {
  let short = label;
  for (const needless of abbreviations) {
    if (short.length > comfortableLength) {
      short = short.replace(needless, (found) => (found.startsWith('"') ? found : ''));
    }
  }
  const characters = Array.from(short);
  const half = maxLength / 2;
  return characters.length > maxLength ? [...characters.slice(0, half - 1), '…', ...characters.slice(-half)].join('') : short;
}

/** Returns the lines that stand for an edge: what it does first, then what it rules out. */
export function linesOf(labels: string[]): string[] {
  const ordered = labels.toSorted((a, b) => Number(a.startsWith('-')) - Number(b.startsWith('-')));
  const rest = ordered.slice(maxLines).join(' ');
  const lines = ordered.slice(0, maxLines).map(shorten);
  const count = `… ${labels.length - maxLines} more`;
  const ending = rest.length > count.length ? count : rest;
  return lines.length === 0 ? ['any commit'] : lines.map((line, i) => (ending && i === maxLines - 1 ? `${line} ${ending}` : line));
}
