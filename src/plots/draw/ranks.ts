import * as Plot from '@observablehq/plot';
import type { RankFigure } from '../figure.ts';
import { COLOURS } from '../palette.ts';
import { type Sheet, shorten, textWidth } from './sheet.ts';

const ROW_HEIGHT = 24;
const SECOND_OPACITY = 0.28;

function layout({ rows, columns }: RankFigure) {
  const names = rows.map((name) => shorten(name, 28));
  const marginLeft = 4 + Math.max(...names.map(textWidth));
  return { names, marginLeft, leastWidth: marginLeft + columns.length * Math.max(40, ...columns.map(textWidth)) + 12 };
}

/** A table cannot be squeezed as a plot can. */
export function leastRanksWidth(figure: RankFigure): number {
  return layout(figure).leastWidth;
}

export function drawRanks(figure: RankFigure, sheet: Sheet): void {
  const { rows, columns, panels } = figure;
  const { names, marginLeft, leastWidth } = layout(figure);
  sheet.addLegend([
    { name: 'best', colour: COLOURS.blue, shape: 'box' },
    { name: 'second best', colour: COLOURS.blue, shape: 'box', opacity: SECOND_OPACITY },
  ]);
  sheet.addPlots(panels, leastWidth, ({ values }) => {
    // Scores that print alike share a place.
    const cells = values.flatMap((scores, y) => {
      const texts = scores.map((score) => score.toFixed(1));
      const order = texts.map(Number).sort((a, b) => b - a);
      return texts.map((text, k) => ({ x: columns[k], y, text, place: order.indexOf(Number(text)) }));
    });
    const at = { x: 'x', y: 'y' };
    const placed = (test: (place: number) => boolean) => cells.filter(({ place }) => test(place));
    const [best, second, rest] = [placed((k) => k === 0), placed((k) => k === 1), placed((k) => k > 0)];
    return {
      height: ROW_HEIGHT * (rows.length + 1) + 8,
      marginTop: ROW_HEIGHT,
      marginBottom: 8,
      marginLeft,
      marginRight: 12,
      x: { type: 'band', domain: columns, axis: 'top', tickSize: 0, label: null, padding: 0.06 },
      y: { type: 'band', domain: [...rows.keys()], tickFormat: (row) => names[row], tickSize: 0, label: null },
      marks: [
        Plot.cell(best, { ...at, fill: COLOURS.blue, rx: 3 }),
        Plot.cell(second, { ...at, fill: COLOURS.blue, fillOpacity: SECOND_OPACITY, rx: 3 }),
        Plot.text(best, { ...at, text: 'text', fill: 'white', fontWeight: 700 }),
        Plot.text(rest, { ...at, text: 'text' }),
      ],
    };
  });
}
