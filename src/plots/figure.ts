/** Figures as plain data. Making one needs no DOM and no plotting code, so it can happen in a worker. */

export interface Style {
  colour: string;
  /** An SVG dash array. */
  dash?: string;
}

export interface Axis {
  label: string;
  log?: boolean;
  reverse?: boolean;
  /** Shows shares as percentages. */
  percent?: boolean;
  domain?: [number, number];
}

export type Point = [x: number, y: number];

export interface Series {
  name: string;
  style: Style;
  points: Point[];
  /** A band around the line: its lower and upper edge at each point. */
  band?: [number, number][];
  /** Points to single out. */
  dots?: Point[];
  /** Where its name goes. Default: nowhere. */
  naming?: 'legend' | 'end';
}

/** A reference line: upright, level, or between two points. */
export type Guide = { label: string } & ({ x: number } | { y: number } | { from: Point; to: Point });

export interface Panel {
  title?: string;
  x: Axis;
  y: Axis;
  series: Series[];
  guides: Guide[];
}

interface Captioned {
  /** Its file's name, without `.svg`. */
  name: string;
  title: string;
  /** How to read it. */
  caption: string;
}

export interface LineFigure extends Captioned {
  kind: 'lines';
  panels: Panel[];
}

export interface Dot {
  name: string;
  value: number;
  /** A null end is unbounded. */
  range?: { lower: number | null; upper: number | null } | null;
  /** Draws it hollow and grey. */
  faint?: boolean;
}

/** One row for each variable. */
export interface DotFigure extends Captioned {
  kind: 'dots';
  x: Axis;
  dots: Dot[];
  colour: string;
  guide: { x: number; label: string };
  /** What solid and faint dots stand for. */
  legend?: [solid: string, faint: string];
}

/** Tables of scores, with the best and second best of each row marked. */
export interface RankFigure extends Captioned {
  kind: 'ranks';
  rows: string[];
  columns: string[];
  panels: { title: string; values: number[][] }[];
}

export type Figure = LineFigure | DotFigure | RankFigure;

export function zip(x: readonly number[], y: readonly number[]): Point[] {
  return x.map((each, k) => [each, y[k]]);
}
