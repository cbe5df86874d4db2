// Draws the models that the extension posts, with Graphviz compiled to WebAssembly.
import { type Viz, instance } from '@viz-js/viz';
import type { ModelGraph, PictureContent, PictureRequest } from '../src/protocol';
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

function drawing(viz: Viz, model: ModelGraph, shown: number[], trace: number[]): Element {
  const svg = viz.renderSVGElement(graphOf(model, shown, trace));
  for (const index of shown) {
    svg.getElementById(`edge-${index}`)?.addEventListener('click', () => {
      ask({ kind: 'reveal', uri: model.uri, line: model.edges[index]?.line ?? 1 });
    });
  }
  return svg;
}

/** Draws the whole model if it is small enough, and otherwise what fits of the trace. */
function whatFits(viz: Viz, model: ModelGraph, trace: number[]): Element[] {
  if (model.edges.length <= maxEdges) {
    return [drawing(viz, model, [...model.edges.keys()], trace)];
  }
  const tooMany = `${model.edges.length} edges are too many to draw`;
  if (trace.length === 0) {
    return [element('p', `${tooMany}: the limit is ${maxEdges}.`)];
  }
  const part = trace.length > maxEdges ? `the last ${maxEdges} steps of the counterexample` : 'the counterexample';
  const shown = [...new Set(trace.slice(-maxEdges))];
  return [element('p', `${tooMany}, so this is only ${part}.`), drawing(viz, model, shown, trace)];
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
  result.append(element('h2', model.name), ...choices, ...whatFits(viz, model, chosen?.edges ?? []));
  return result;
}

function sections(viz: Viz, content: PictureContent): Element[] {
  if ('failure' in content) {
    return [element('p', `No picture: ${content.failure}.`)];
  }
  if (content.models.length === 0) {
    return [element('p', 'No model to draw: this file neither holds one nor is paired with one.')];
  }
  return content.models.map((model) => section(viz, model));
}

void instance().then((viz) => {
  window.addEventListener('message', ({ data }: MessageEvent<PictureContent>) => {
    document.querySelector('main')?.replaceChildren(...sections(viz, data));
  });
  ask({ kind: 'ready' });
});
