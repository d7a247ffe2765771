import type { ScreeningMethod } from '../estimators/methods.ts';
import type { Style } from './figure.ts';

/** Okabe and Ito's colours, which readers with any common colour blindness can tell apart, on light or dark. */
export const COLOURS = {
  blue: '#0072b2',
  orange: '#e69f00',
  green: '#009e73',
  pink: '#cc79a7',
  red: '#d55e00',
  sky: '#56b4e9',
};

export const GREY = '#8a919c';
export const DASH = '6 3';

/** The colours in turn, and then again with dashes. */
export function nthStyle(index: number): Style {
  const colours = Object.values(COLOURS);
  return { colour: colours[index % colours.length], dash: index < colours.length ? undefined : DASH };
}

/** A dashed method is a variant of the solid one of its colour. */
export const METHOD_STYLES: Record<ScreeningMethod, Style> = {
  lasso: { colour: COLOURS.blue },
  lenet: { colour: COLOURS.sky },
  henet: { colour: COLOURS.green },
  mer: { colour: COLOURS.orange },
  sis: { colour: COLOURS.pink },
  adaptive: { colour: COLOURS.blue, dash: DASH },
  scad: { colour: COLOURS.red },
  mcp: { colour: COLOURS.red, dash: DASH },
  isis: { colour: COLOURS.pink, dash: DASH },
};
