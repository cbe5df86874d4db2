// Draws the models that the extension posts, with Graphviz compiled to WebAssembly.
import { type Viz, instance } from '@viz-js/viz';
import type { ModelGraph, PictureRequest } from '../src/protocol';
import { graphOf } from './graph';

/** Past this, layout takes seconds and the picture says nothing. */
const maxEdges = 200;

const host = acquireVsCodeApi();
const ask = (request: PictureRequest) => {
  host.postMessage(request);
};

/** The rule whose counterexample the user chose to see, by model name. */
const chosenRules = new Map<string, string>();

function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, text = ''): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function drawing(viz: Viz, model: ModelGraph, trace: number[]): Element[] {
  const isSmall = model.edges.length <= maxEdges;
  const shown = isSmall ? [...model.edges.keys()] : [...new Set(trace.slice(-maxEdges))];
  const svg = viz.renderSVGElement(graphOf(model, shown, trace));
  for (const index of shown) {
    svg.getElementById(`edge-${index}`)?.addEventListener('click', () => {
      ask({ kind: 'reveal', uri: model.uri, line: model.edges[index]?.line ?? 1 });
    });
  }
  const rest = shown.length > 0 ? ', so only the end of the counterexample is shown' : '';
  return isSmall ? [svg] : [element('p', `${model.edges.length} edges are too many to draw${rest}.`), svg];
}

function section(viz: Viz, model: ModelGraph): HTMLElement {
  const { counterexamples } = model;
  const chosen = counterexamples.find(({ rule }) => rule === chosenRules.get(model.name)) ?? counterexamples[0];
  const result = element('section');
  const choices = counterexamples.map((counterexample) => {
    const button = element('button');
    button.append(element('strong', `${counterexample.rule} fails: `), counterexample.message);
    button.ariaPressed = String(counterexample === chosen);
    button.addEventListener('click', () => {
      chosenRules.set(model.name, counterexample.rule);
      result.replaceWith(section(viz, model));
    });
    return button;
  });
  result.append(element('h2', model.name), ...choices, ...drawing(viz, model, chosen?.edges ?? []));
  return result;
}

void instance().then((viz) => {
  window.addEventListener('message', ({ data: models }: MessageEvent<ModelGraph[]>) => {
    const sections = models.map((model) => section(viz, model));
    const nothing = element('p', 'No model to draw: this file neither holds one nor is paired with one.');
    document.querySelector('main')?.replaceChildren(...(sections.length > 0 ? sections : [nothing]));
  });
  ask({ kind: 'ready' });
});
