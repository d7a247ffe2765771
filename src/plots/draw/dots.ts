import * as Plot from '@observablehq/plot';
import type { Dot, DotFigure } from '../figure.ts';
import { GREY } from '../palette.ts';
import { BOTTOM_MARGIN, bottomAxis, GUIDE_STYLE, LINE_HEIGHT, type Sheet, shorten, textWidth } from './sheet.ts';

function extent({ x, dots, guide }: DotFigure): [number, number] {
  const values = [0, guide.x, ...dots.flatMap(({ value, range }) => [value, range?.lower ?? 0, range?.upper ?? 0])];
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = 0.04 * (most - least || 1);
  return x.domain ?? [least - margin, most + margin];
}

export function drawDots(figure: DotFigure, sheet: Sheet): void {
  const { x, dots, colour, guide, legend } = figure;
  if (legend) {
    const entries = [
      { name: legend[0], colour, shape: 'dot' as const },
      { name: legend[1], colour: GREY, shape: 'ring' as const },
    ];
    sheet.addLegend(entries.filter((_, faint) => dots.some((dot) => Number(dot.faint) === faint)));
  }
  const [least, most] = extent(figure);
  const rows = dots.map((dot, row) => ({ ...dot, row }));
  const stroke = ({ faint }: Dot) => (faint ? GREY : colour);
  const isOpen = ({ range }: Dot) => range?.lower === null || range?.upper === null;
  const bar = {
    y: 'row',
    x1: ({ range }: Dot) => range?.lower ?? least,
    x2: ({ range }: Dot) => range?.upper ?? most,
    stroke,
    strokeWidth: 2,
  };
  const top = guide.label ? LINE_HEIGHT : 4;

  sheet.addPlots([{}], sheet.width, (_, width) => {
    const names = dots.map(({ name }) => shorten(name, width < 480 ? 14 : 30));
    return {
      height: top + LINE_HEIGHT * dots.length + BOTTOM_MARGIN,
      marginTop: top,
      marginBottom: BOTTOM_MARGIN,
      marginLeft: 16 + Math.max(0, ...names.map(textWidth)),
      marginRight: 24,
      x: { domain: [least, most] },
      y: { type: 'point', domain: [...dots.keys()] },
      color: { type: 'identity' },
      marks: [
        Plot.gridY({ strokeOpacity: 0.07 }),
        Plot.frame({ anchor: 'bottom', strokeOpacity: 0.4 }),
        bottomAxis(x),
        Plot.axisY({ tickFormat: (row) => names[row], tickSize: 0, tickPadding: 10, label: null }),
        Plot.ruleX([guide.x], GUIDE_STYLE),
        Plot.textX([guide.x], { text: () => guide.label, frameAnchor: 'top', dy: -15 }),
        Plot.ruleY(rows, { ...bar, filter: (dot) => dot.range && !isOpen(dot) }),
        Plot.ruleY(rows, { ...bar, filter: isOpen, strokeDasharray: '1 4' }),
        Plot.dot(rows, {
          x: 'value',
          y: 'row',
          r: 3.5,
          stroke,
          strokeWidth: 2,
          fill: (dot) => (dot.faint ? 'none' : colour),
        }),
      ],
    };
  });
}
