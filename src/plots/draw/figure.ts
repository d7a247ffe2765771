import type { Figure } from '../figure.ts';
import { drawDots } from './dots.ts';
import { drawLines } from './lines.ts';
import { drawRanks, leastRanksWidth } from './ranks.ts';
import { Sheet } from './sheet.ts';

export interface DrawOptions {
  /** Default: the page's. In Node, pass one from a library such as linkedom. */
  document?: Document;
  /** In pixels. Panels wrap to fit it, and the height follows. Default: 880. */
  width?: number;
}

/** Text and axes take the colour of the text around the figure, so that it suits a light page or a dark one. */
export function drawFigure(figure: Figure, { document = globalThis.document, width = 880 }: DrawOptions = {}) {
  if (!document) throw new TypeError('There is no page to draw in, so pass a document, such as linkedom makes');
  const sheet = new Sheet(
    document,
    Math.max(width, figure.kind === 'ranks' ? leastRanksWidth(figure) : 260),
    figure.title,
  );
  if (figure.kind === 'lines') drawLines(figure, sheet);
  else if (figure.kind === 'dots') drawDots(figure, sheet);
  else drawRanks(figure, sheet);
  return sheet.finish();
}

/** The text of an SVG file, dark on white. */
export function figureSvg(figure: Figure, options?: DrawOptions): string {
  const svg = drawFigure(figure, options);
  svg.setAttribute('xmlns', svg.namespaceURI as string);
  svg.setAttribute('style', 'background: white; color: #1b2028');
  return `${svg.outerHTML}\n`;
}
