// Turns a model into Graphviz's input. Names and labels go in as data, never as DOT text.
import type { Graph } from '@viz-js/viz';
import type { ModelGraph } from '../src/protocol';

/** Graphviz reads backslash escapes and HTML entities inside a label. */
const asText = (text: string) => text.replaceAll('\\', '\\\\').replaceAll('&', '&amp;');

/** A font whose widths Graphviz knows, so that the browser's text fits the layout. */
const font = { fontname: 'Helvetica', fontsize: 11 };

const startMark = 'start mark'; // No state's name has a space.

/** Lays out the given edges, and marks those of the trace with their step numbers. */
export function graphOf(model: ModelGraph, shown: number[], trace: number[]): Graph {
  const edges = shown.flatMap((index) => {
    const edge = model.edges[index];
    if (!edge) {
      return [];
    }
    const steps = trace.flatMap((traced, step) => (traced === index ? [step + 1] : []));
    const lines = [...(steps.length > 0 ? [`step ${steps.join(', ')}`] : []), ...edge.labels];
    const label = lines.map((line) => `  ${asText(line)}  \\l`).join('');
    const attributes = { label, id: `edge-${index}`, class: steps.length > 0 ? 'trace' : '' };
    return [{ tail: edge.from, head: edge.to, attributes }];
  });

  const isWhole = shown.length === model.edges.length;
  const ends = new Set(edges.flatMap(({ tail, head }) => [tail, head]));
  const states = model.states.filter((state) => isWhole || ends.has(state));
  const entry = states.includes(model.initial) ? [{ tail: startMark, head: model.initial }] : [];
  return {
    graphAttributes: { bgcolor: 'transparent', ranksep: 0.35 },
    nodeAttributes: { ...font, shape: 'box', style: 'rounded', height: 0.35, width: 0.5 },
    edgeAttributes: { ...font, arrowsize: 0.7 },
    nodes: [
      ...entry.map(() => ({ name: startMark, attributes: { shape: 'point', width: 0.08, class: 'start' } })),
      ...states.map((name) => ({ name, attributes: { label: asText(name) } })),
    ],
    edges: [...entry, ...edges],
  };
}
