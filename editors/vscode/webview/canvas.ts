// The window onto a drawing. It scrolls as any page does, pans by dragging, and zooms.

/** A drawing that would be smaller than this to fit is scrolled instead, as its labels could not be read. */
const legibleScale = 0.92;
const largestFit = 1.25;
const [leastScale, greatestScale] = [0.05, 4];
const margin = 24;
/** A hand moves the mouse by a few pixels in the course of a click. */
const clickTolerance = 5;

export class Canvas {
  private svg: SVGSVGElement | undefined;
  /** The scale that the user chose. Until then it follows the drawing and the panel. */
  private chosen: number | undefined;

  constructor(private readonly frame: HTMLElement) {
    new ResizeObserver(() => {
      this.resize();
    }).observe(frame);
    frame.addEventListener('wheel', (event) => {
      if (event.ctrlKey || event.metaKey) {
        event.preventDefault();
        const { left, top } = frame.getBoundingClientRect();
        this.zoom(Math.exp(-event.deltaY / 300), event.clientX - left, event.clientY - top);
      }
    });
    let pressed = { x: 0, y: 0, left: 0, top: 0 };
    frame.addEventListener('pointerdown', ({ x, y }) => (pressed = { x, y, left: frame.scrollLeft, top: frame.scrollTop }));
    frame.addEventListener('pointermove', ({ x, y, buttons, pointerType, pointerId }) => {
      const isDrag = frame.hasPointerCapture(pointerId) || Math.hypot(x - pressed.x, y - pressed.y) > clickTolerance;
      if (buttons === 1 && pointerType === 'mouse' && isDrag) {
        frame.setPointerCapture(pointerId); // This also keeps the end of a drag from being a click on an edge.
        frame.scrollTo(pressed.left + pressed.x - x, pressed.top + pressed.y - y);
      }
    });
  }

  /** Replaces the drawing. The zoom and the place are kept, unless it is of another model. */
  show(svg: SVGSVGElement | undefined, isAnother: boolean): void {
    const { scrollLeft, scrollTop } = this.frame;
    this.svg = svg;
    this.chosen = isAnother ? undefined : this.chosen;
    this.frame.replaceChildren(...(svg ? [svg] : []));
    this.resize();
    this.frame.scrollTo(scrollLeft, scrollTop);
    if (isAnother) {
      svg?.querySelector('.node')?.scrollIntoView({ block: 'end', inline: 'center' });
    }
  }

  /** Zooms around a point of the frame, by default its middle. */
  zoom(factor: number, x = this.frame.clientWidth / 2, y = this.frame.clientHeight / 2): void {
    const { scrollLeft, scrollTop } = this.frame;
    const before = this.scale();
    this.chosen = Math.min(Math.max(before * factor, leastScale), greatestScale);
    this.resize();
    const grown = this.chosen / before;
    this.frame.scrollTo((scrollLeft + x) * grown - x, (scrollTop + y) * grown - y);
  }

  fit(): void {
    this.chosen = this.fittingScale();
    this.resize();
  }

  private fittingScale(): number {
    const { width, height } = this.svg?.viewBox.baseVal ?? { width: 1, height: 1 };
    return Math.min((this.frame.offsetWidth - margin) / width, (this.frame.offsetHeight - margin) / height, largestFit);
  }

  private scale(): number {
    return this.chosen ?? Math.max(this.fittingScale(), legibleScale);
  }

  private resize(): void {
    const scale = this.scale();
    this.svg?.setAttribute('width', String(this.svg.viewBox.baseVal.width * scale));
    this.svg?.setAttribute('height', String(this.svg.viewBox.baseVal.height * scale));
  }
}
