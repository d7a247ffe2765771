import * as Plot from '@observablehq/plot';
import type { Guide, LineFigure, Panel, Point, Series } from '../figure.ts';
import {
  BOTTOM_MARGIN,
  bottomAxis,
  GUIDE_STYLE,
  logTicks,
  type Sheet,
  scaleOf,
  shorten,
  textWidth,
  ticksOf,
} from './sheet.ts';

const TOP_MARGIN = 20;
const LEFT_MARGIN = 56;
const LABEL_SPACING = 14;
const LEADER = 14;

function seriesMarks({ points, band, dots = [], style, naming }: Series, crowded: boolean): Plot.Markish {
  const background = crowded && !naming;
  const pen = { stroke: style.colour, strokeDasharray: style.dash, strokeLinecap: 'butt' };
  const edge = (side: number) => band?.map((edges) => edges[side]);
  return [
    band && Plot.areaY(points, { x: '0', y1: edge(0), y2: edge(1), fill: style.colour, fillOpacity: 0.16 }),
    Plot.line(points, { ...pen, strokeWidth: background ? 1 : 2, strokeOpacity: background ? 0.5 : 1 }),
    Plot.dot(dots, { fill: style.colour, r: dots.length > 1 ? 3 : 5 }),
  ];
}

/** Of two upright guides, the first is labelled to its left and the second to its right, so that they never collide. */
function guideMarks(guide: Guide, index: number, guides: Guide[]): Plot.Markish {
  const text = () => guide.label;
  if ('y' in guide)
    return [Plot.ruleY([guide.y], GUIDE_STYLE), Plot.textY([guide.y], { text, frameAnchor: 'right', dy: -8 })];
  if ('x' in guide) {
    const side = guides.length > 1 ? ({ textAnchor: index ? 'start' : 'end', dx: index ? 2 : -2 } as const) : {};
    return [Plot.ruleX([guide.x], GUIDE_STYLE), Plot.textX([guide.x], { text, frameAnchor: 'top', dy: -15, ...side })];
  }
  return [
    Plot.line([guide.from, guide.to], { ...GUIDE_STYLE, strokeWidth: 1 }),
    Plot.text([guide.to], { text, dy: -9 }),
  ];
}

/** Names beside the lines' right ends, moved apart where they would overlap. */
function endLabels(series: Series[], names: string[]): Plot.RenderFunction {
  return (_index, { x, y }, _values, { height, marginBottom }, context) => {
    const ends = series
      .map(({ points, style }, k) => {
        const [right, level] = points.at(-1) as Point;
        return { name: names[k], style, left: x?.(right), from: y?.(level), to: 0 };
      })
      .sort((a, b) => a.from - b.from);
    let above = Number.NEGATIVE_INFINITY;
    for (const [k, end] of ends.entries()) {
      const lowest = height - marginBottom - (ends.length - 1 - k) * LABEL_SPACING;
      end.to = above = Math.min(lowest, Math.max(end.from, above + LABEL_SPACING));
    }
    const leaders = ends.map(({ left, from, to, style }) =>
      Plot.line(
        [
          [left + 2, from],
          [left + LEADER - 3, to],
        ],
        { stroke: style.colour },
      ),
    );
    const labels = Plot.text(ends, { x: 'left', y: 'to', text: 'name', textAnchor: 'start', dx: LEADER });
    const pixels = { type: 'identity', axis: null } as const;
    const layer = Plot.plot({ document: context.document, x: pixels, y: pixels, marks: [leaders, labels] });
    const group = context.document.createElementNS(layer.namespaceURI, 'g');
    group.append(...layer.querySelectorAll('svg > g'));
    return group as SVGElement;
  };
}

function describePanel({ x, y, series, guides }: Panel, width: number) {
  const ended = series.filter(({ naming }) => naming === 'end');
  const names = ended.map(({ name }) => shorten(name, width < 480 ? 10 : 20));
  const yLabel = { label: y.label, labelAnchor: 'center', labelArrow: 'none', labelOffset: LEFT_MARGIN - 4 } as const;
  return {
    height: Math.round(Math.min(360, Math.max(230, 0.6 * width))),
    marginTop: TOP_MARGIN,
    marginBottom: BOTTOM_MARGIN,
    marginLeft: LEFT_MARGIN,
    marginRight: Math.max(16, ...names.map((name) => LEADER + textWidth(name) + 4)),
    x: scaleOf(x),
    y: scaleOf(y),
    marks: [
      Plot.gridY({ tickSpacing: 45 }),
      Plot.frame({ anchor: 'bottom', strokeOpacity: 0.4 }),
      bottomAxis(x, x.log ? logTicks(series[0]?.points.map(([at]) => at) ?? [], width / 70) : undefined),
      Plot.axisY({ ...ticksOf(y), ...yLabel, tickSpacing: 45 }),
      guides.map(guideMarks),
      series.map((each) => seriesMarks(each, ended.length > 0)),
      ended.length > 0 ? endLabels(ended, names) : null,
    ],
  };
}

export function drawLines({ panels }: LineFigure, sheet: Sheet): void {
  const listed = panels.flatMap(({ series }) => series.filter(({ naming }) => naming === 'legend'));
  const styles = new Map(listed.map(({ name, style }) => [name, style]));
  sheet.addLegend([...styles].map(([name, style]) => ({ name, ...style, shape: 'line' })));
  sheet.addPlots(panels, panels.length > 4 ? 215 : 260, describePanel);
}
