// Shows what the extension posts: a drawing, with the verdict above it and the rules below.
import { type Viz, instance } from '@viz-js/viz';
import type { ModelGraph, PictureContent, PictureRequest, PictureState } from '../src/protocol';
import { Canvas } from './canvas';
import { draw } from './graph';
import { type Entry, type Step, entriesOf, headline, marks, needsAttention } from './verdicts';

/** Past this, layout takes seconds and the picture says nothing. */
const maxEdges = 200;
const zoomStep = 1.25;

const host = acquireVsCodeApi<PictureState>();
const ask = (request: PictureRequest) => {
  host.postMessage(request);
};

function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, className = '', text = ''): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function button(text: string, title: string, onClick: () => void): HTMLButtonElement {
  return Object.assign(element('button', '', text), { title, ariaLabel: title, onclick: onClick });
}

/** Returns the whole model's edges if they are few enough, and otherwise what fits of the trace, with a note. */
function whatFits(model: ModelGraph, trace: Step[]): { shown: number[]; note?: string } {
  if (model.edges.length <= maxEdges) {
    return { shown: [...model.edges.keys()] };
  }
  const tooMany = `${model.edges.length} edges are too many to draw`;
  const steps = trace.length > maxEdges ? [...trace.slice(0, maxEdges / 2), ...trace.slice(-maxEdges / 2)] : trace;
  const part = steps.length < (trace.at(-1)?.number ?? 0) ? 'the chosen run, without its middle' : 'the chosen run';
  const note = trace.length === 0 ? `${tooMany}: the limit is ${maxEdges}.` : `${tooMany}, so this is only ${part}.`;
  return { shown: [...new Set(steps.map(({ edge }) => edge))], note };
}

/** Returns a reason why the contract does not pass, which leads to its place if it has one. */
function problemLine({ message, uri, line = 1 }: NonNullable<PictureContent['problems']>[number]): HTMLElement {
  const paragraph = element('p', '', message);
  if (uri) {
    const place = `${decodeURIComponent(uri.replace(/.*\//, ''))}:${line}`;
    paragraph.prepend(
      button(place, `Go to ${place}`, () => {
        ask({ kind: 'reveal', uri, line });
      }),
    );
  }
  return paragraph;
}

/** A contract that passes may still be one not to sign, so the picture says what its pending commit changes. */
function pendingLine(pending: string): HTMLElement {
  const paragraph = element('p', '', `The pending commit ${pending}. `);
  paragraph.append(
    button('Show what that means', 'Show what the pending commit means', () => {
      ask({ kind: 'showPending' });
    }),
  );
  return paragraph;
}

class Page {
  private readonly models = Object.assign(element('select'), { ariaLabel: 'Model' });
  private readonly verdict = element('strong');
  private readonly notes = element('div', 'notes');
  private readonly frame = Object.assign(element('div', 'canvas'), { tabIndex: 0 });
  private readonly whole = element('pre', 'whole');
  private readonly message = element('div', 'message');
  private readonly list = element('div', 'rules');
  private readonly canvas = new Canvas(this.frame);

  private content: PictureContent = { subject: '', models: [] };
  private state = host.getState() ?? { subject: '' };
  /** Which model the canvas holds. */
  private drawn = '';
  /** The entries as they were when last shown, by their keys. */
  private before: Map<string, Entry> | undefined;

  constructor(private readonly viz: Viz) {
    const zoom = (factor: number) => () => {
      this.canvas.zoom(factor);
    };
    const fit = () => {
      this.canvas.fit();
    };
    const header = element('header');
    header.append(this.models, this.verdict, button('−', 'Zoom out', zoom(1 / zoomStep)), button('+', 'Zoom in', zoom(zoomStep)), button('Fit', 'Fit', fit));
    const stage = element('div', 'stage');
    stage.append(this.frame, this.whole);
    document.querySelector('main')?.append(header, this.notes, stage, this.message, this.list);

    this.models.onchange = () => {
      this.choose({ model: this.models.selectedIndex });
    };
    this.frame.onpointerover = this.frame.onpointerleave = ({ target }) => {
      this.whole.textContent = (target as Element).closest('.move')?.querySelector('title')?.textContent ?? '';
    };
  }

  /** Shows new content. A new failure takes the place of whatever was chosen, and so does a test that is being written. */
  show(content: PictureContent): void {
    this.content = content;
    const model = this.model();
    const entries = model ? entriesOf(model) : [];
    const { before } = this;
    const hasBegunToFail = (entry: Entry) => needsAttention(entry) && before?.get(entry.key)?.tone !== entry.tone;
    const hasNewSteps = ({ key, trace }: Entry) => key.startsWith('test ') && before?.get(key)?.trace.length !== trace.length;
    const fresh = before && (entries.find(hasBegunToFail) ?? (content.subject.endsWith('.json') ? entries.find(hasNewSteps) : undefined));
    if (model && !content.errors?.length) {
      this.before = new Map(entries.map((entry) => [entry.key, entry])); // In the middle of a word, nothing is known to fail or not to.
    }
    this.choose({ subject: content.subject, entry: fresh?.key ?? this.state.entry });
    if (fresh) {
      this.list.querySelector('[aria-pressed="true"]')?.scrollIntoView({ block: 'nearest' });
      this.scrollToEnd(fresh, 'nearest');
    }
  }

  private model(): ModelGraph | undefined {
    return this.content.models[this.state.model ?? 0] ?? this.content.models[0];
  }

  private choose(choice: Partial<PictureState>): void {
    this.state = host.setState({ ...this.state, ...choice });
    const { models, errors = [], problems = [], pending, failure } = this.content;
    const model = this.model();
    const entries = model ? entriesOf(model) : [];
    const chosen = entries.find(({ key }) => key === this.state.entry) ?? entries.find(needsAttention);

    this.models.replaceChildren(...models.map((each) => new Option(each.name, '', false, each === model)));
    this.models.disabled = models.length < 2;
    const { tone, text } = headline(this.content);
    document.body.dataset.tone = tone;
    this.verdict.textContent = `${marks[tone]} ${text}`;
    this.verdict.title = this.content.summary ?? '';
    this.showMessage(chosen);
    this.showEntries(entries, chosen);

    const absence = failure ? `No picture: ${failure}.` : 'No model to draw: this file neither holds one nor is paired with one.';
    const note = model ? this.showModel(model, chosen?.trace ?? []) : absence;
    const told = [...errors, ...entries.filter(needsAttention).map(({ message }) => message.replace(/\n.*/s, ''))].filter(Boolean);
    const untold = problems.filter(({ message }) => !told.some((each) => each.includes(message) || message.includes(each)));
    this.notes.replaceChildren(
      ...errors.map((line) => element('p', '', line)),
      ...untold.map(problemLine),
      ...(pending ? [pendingLine(pending)] : []),
      ...(note ? [element('p', '', note)] : []),
    );
    if (!model) {
      this.canvas.show(undefined, false);
    }
  }

  private showMessage(entry: Entry | undefined): void {
    const commits = element('ol');
    commits.append(...(entry?.commits ?? []).map((commit) => element('li', '', commit)));
    this.message.replaceChildren(...(entry?.message ? [element('p', '', entry.message), commits] : []));
    this.frame.dataset.tone = this.message.dataset.tone = entry?.tone ?? '';
  }

  private scrollToEnd({ trace }: Entry, place: ScrollLogicalPosition): void {
    this.frame.querySelector(`#edge-${trace.at(-1)?.edge ?? 'none'}`)?.scrollIntoView({ block: place, inline: place });
  }

  private showEntries(entries: Entry[], chosen: Entry | undefined): void {
    const { scrollTop } = this.list;
    const hadFocus = this.list.contains(document.activeElement);
    const rows = entries.map((entry) => {
      const row = button(entry.title, entry.title, () => {
        this.choose({ entry: entry.key });
        this.scrollToEnd(entry, 'center');
      });
      row.prepend(element('span', 'mark', marks[entry.tone]));
      row.dataset.tone = entry.tone;
      row.ariaPressed = String(entry === chosen);
      return row;
    });
    this.list.replaceChildren(...rows);
    this.list.scrollTop = scrollTop;
    if (hadFocus) {
      rows.find(({ ariaPressed }) => ariaPressed === 'true')?.focus();
    }
  }

  /** Returns what must be said of the drawing. */
  private showModel(model: ModelGraph, trace: Step[]): string | undefined {
    const { shown, note } = whatFits(model, trace);
    const reveal = ({ line }: { line: number }) => {
      ask({ kind: 'reveal', uri: model.uri, line });
    };
    const drawn = `${model.uri} ${this.models.selectedIndex}`;
    this.canvas.show(note && shown.length === 0 ? undefined : draw(this.viz, model, shown, trace, reveal), drawn !== this.drawn);
    this.drawn = drawn;
    return note;
  }
}

void instance().then((viz) => {
  const page = new Page(viz);
  window.addEventListener('message', ({ data }: MessageEvent<PictureContent>) => {
    page.show(data);
  });
  ask({ kind: 'ready' });
});
