/** One SVG that holds a legend and several plots, so that a figure's file stands alone. */
import * as Plot from '@observablehq/plot';
import type { Axis, Style } from '../figure.ts';
import { printable } from '../printable.ts';

const SVG = 'http://www.w3.org/2000/svg';
const FONT_SIZE = 12;
export const LINE_HEIGHT = 20;

/** Text cannot be measured without a browser. This suits the widest of the common system fonts. */
export function textWidth(text: string): number {
  return Math.ceil(0.6 * FONT_SIZE * text.length);
}

export function shorten(name: string, most: number): string {
  const letters = [...printable(name)];
  return letters.length > most ? `${letters.slice(0, most - 1).join('')}…` : letters.join('');
}

export function scaleOf({ log, reverse, domain }: Axis): Plot.ScaleOptions {
  return { type: log ? 'log' : 'linear', reverse, domain, nice: !log && !domain };
}

/** 1, 2 and 5 times each power of ten, or fewer where they would not fit. Plot's own can overlap. */
export function logTicks(values: number[], most: number): number[] {
  const [least, largest] = [Math.min(...values), Math.max(...values)];
  const first = Math.floor(Math.log10(least));
  const powers = Array.from({ length: Math.ceil(Math.log10(largest)) - first + 1 }, (_, k) => first + k);
  const choices = [[1, 2, 5], [1, 3], [1]].map((steps) =>
    powers
      .flatMap((power) => steps.map((step) => Number(`${step}e${power}`)))
      .filter((tick) => tick >= least && tick <= largest),
  );
  const ticks = choices.find(({ length }) => length <= most) ?? choices[2];
  return ticks.length > 1 ? ticks : [...new Set([least, largest])];
}

export function ticksOf({ percent, log }: Axis) {
  return { tickSize: 0, tickPadding: 7, tickFormat: percent ? '~%' : log ? '.2~g' : undefined };
}

export function bottomAxis(axis: Axis, ticks?: number[]): Plot.Markish {
  const label = { label: axis.label, labelAnchor: 'center', labelArrow: 'none', labelOffset: 38 } as const;
  return Plot.axisX({ ...ticksOf(axis), ...label, ticks, tickSpacing: 64 });
}

export const BOTTOM_MARGIN = 44;
export const GUIDE_STYLE = { strokeOpacity: 0.55, strokeDasharray: '3 3' };

export interface LegendEntry extends Style {
  name: string;
  shape: 'line' | 'dot' | 'ring' | 'box';
  opacity?: number;
}

export class Sheet {
  private readonly svg: Element;
  private top = 0;

  constructor(
    readonly document: Document,
    readonly width: number,
    title: string,
  ) {
    this.svg = document.createElementNS(SVG, 'svg');
    this.add(this.svg, 'title', {}, printable(title));
  }

  addLegend(entries: LegendEntry[]): void {
    if (entries.length === 0) return;
    let left = 0;
    for (const { name, shape, colour, dash, opacity = 1 } of entries) {
      const [symbol, gap] = [shape === 'line' ? 22 : 12, 6];
      const needed = symbol + gap + textWidth(name);
      if (left > 0 && left + needed > this.width) [left, this.top] = [0, this.top + LINE_HEIGHT];
      const entry = this.add(this.svg, 'g', { transform: `translate(${left},${this.top + LINE_HEIGHT / 2})` });
      const pen = { stroke: colour, 'stroke-width': 2, 'stroke-dasharray': dash ?? 'none' };
      if (shape === 'line') this.add(entry, 'line', { x2: symbol, ...pen });
      else if (shape === 'box') this.add(entry, 'rect', { y: -6, width: 12, height: 12, fill: colour, opacity });
      else this.add(entry, 'circle', { cx: 6, r: 3.5, ...pen, fill: shape === 'dot' ? colour : 'none' });
      this.add(entry, 'text', { x: symbol + gap, dy: '0.35em', 'text-anchor': 'start' }, name);
      left += needed + 14;
    }
    this.top += LINE_HEIGHT + 6;
  }

  /** Lays plots of one height out in rows. `describe` is given the width that each one has. */
  addPlots<Item extends { title?: string }>(
    items: Item[],
    leastWidth: number,
    describe: (item: Item, width: number) => Plot.PlotOptions & { height: number },
  ): void {
    const fitting = Math.max(1, Math.floor(this.width / leastWidth));
    // Four panels look better as two pairs than as three and one.
    const across = Math.min(items.length, fitting === 3 && items.length % 3 && items.length % 2 === 0 ? 2 : fitting);
    const width = Math.floor(this.width / across);
    for (const [k, item] of items.entries()) {
      const options = describe(item, width);
      const heading = item.title ? LINE_HEIGHT : 0;
      const panel = this.add(this.svg, 'g', { transform: `translate(${(k % across) * width},${this.top + heading})` });
      const left = Math.max(0, Math.min(options.marginLeft ?? 0, width - textWidth(item.title ?? '') - 8));
      const place = { x: left, y: -4, 'text-anchor': 'start', 'font-weight': 600 };
      if (item.title) this.add(panel, 'text', place, item.title);
      const plot = Plot.plot({ ...options, width, document: this.document });
      panel.append(...[...plot.children].filter((child) => child.localName !== 'style'));
      if ((k + 1) % across === 0 || k === items.length - 1) this.top += heading + options.height + 6;
    }
  }

  finish(): SVGSVGElement {
    const { width, top: height } = this;
    const text = { fill: 'currentColor', 'font-family': 'system-ui, sans-serif', 'font-size': FONT_SIZE };
    const box = { width, height, viewBox: `0 0 ${width} ${height}` };
    return withAttributes(this.svg, { role: 'img', ...box, ...text, 'text-anchor': 'middle' }) as SVGSVGElement;
  }

  private add(parent: Element, tag: string, attributes: Attributes, text?: string): Element {
    const element = withAttributes(this.document.createElementNS(SVG, tag), attributes);
    if (text) element.textContent = text;
    return parent.appendChild(element);
  }
}

type Attributes = Record<string, string | number>;

function withAttributes(element: Element, attributes: Attributes): Element {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}
