export { type DrawOptions, drawFigure, figureSvg } from './draw/figure.ts';
export type { Axis, Dot, DotFigure, Figure, Guide, LineFigure, Panel, RankFigure, Series, Style } from './figure.ts';
export { intervalFigure, pValueFigure, stabilityFigure } from './inference-figures.ts';
export { criterionFigure, crossValidationFigure, pathFigure, screenFigure } from './model-figures.ts';
export { METHOD_STYLES } from './palette.ts';
export { mirrorFigure, performanceFigure, rocFigure, zonalFigure } from './study-figures.ts';
