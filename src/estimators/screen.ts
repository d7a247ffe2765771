import { type DesignInput, designWarnings, identicalSetsAmong, matrixOf, toDesign } from '../data/design.ts';
import { OptionError } from '../data/errors.ts';
import { type PerResponse, type Responses, readResponses } from '../data/input.ts';
import type { Matrix } from '../data/matrix.ts';
import { oneOf, parseOptions, v, wholeNumber } from '../data/options.ts';
import type { Backend, Control, Fit } from '../engine/backend.ts';
import { cpuBackend } from '../engine/cpu/backend.ts';
import { defaultGrid, STANDARD_SCALING } from '../engine/problem.ts';
import { type CommonOptions, type CommonResult, commonOptions, Session } from '../engine/session.ts';
import { largestByMagnitude } from '../linalg/top-k.ts';
import { constantResponseWarnings } from './fit-options.ts';
import { METHODS, methodSeconds, SCREENING_METHODS, type ScreeningMethod } from './methods.ts';

export interface ScreenOptions extends CommonOptions {
  /** Default: `lasso`. */
  method?: ScreeningMethod;
  /** How many variables to keep. Default: half the number of samples. */
  keep?: number;
}

export interface ScreenResult extends CommonResult {
  method: ScreeningMethod;
  /** The kept variables, strongest first. */
  ranking: number[];
  /** In the order of `ranking`: the correlation for `sis`, otherwise the coefficient of the standardised column. */
  scores: number[];
  /** The kept variables in ascending order. */
  selected: number[];
  /** The penalty of the fit that was ranked, on glmnet's scale; null for `sis`. */
  lambda: number | null;
  /** The fit's largest relative optimality violation; 0 for `sis`. */
  kkt: number;
  /** The sets of identical columns that have a kept member. Each set is one finding. */
  identical: number[][];
}

type Screening = Pick<ScreenResult, 'ranking' | 'scores' | 'lambda' | 'kkt'>;

interface Request {
  matrix: Matrix;
  responses: Float64Array[];
  keep: number;
  tolerance: number;
}

const schema = v.strictObject({
  ...commonOptions,
  method: v.optional(oneOf(SCREENING_METHODS), 'lasso'),
  keep: v.optional(wholeNumber(1)),
});

/** Picks a few variables that should include all those that matter (Bühlmann and Mandozzi 2014). */
export async function screen<Y extends Responses>(
  x: DesignInput,
  y: Y,
  options: ScreenOptions = {},
): Promise<PerResponse<Y, ScreenResult>> {
  const parsed = parseOptions(schema, options);
  const design = toDesign(x);
  const { n, p } = design;
  const { responses, likeInput } = readResponses(y, n);
  const { method, tolerance, keep = Math.min(p, Math.floor(n / 2)) } = parsed;
  if (keep > p) throw new OptionError(`keep must be at most ${p}, the number of variables, but is ${keep}`);

  const seconds = responses.length * methodSeconds(method, n, p);
  const session = await Session.open(parsed, { replicates: responses.length, seconds, hostShare: 0.3 });
  session.warn(...designWarnings(design));
  const request = { matrix: matrixOf(design), responses, keep, tolerance };
  const definition = METHODS[method];
  const screenings = await session.run((backend, control) => {
    if ('alpha' in definition) return screenByPath(request, definition.alpha, backend, control);
    if (definition.score === 'ridge') return screenByPath(request, 0, backend, control);
    return screenByCorrelation(request, backend, control);
  });

  return likeInput(
    screenings.map((screening, k) => {
      const { ranking, kkt } = screening;
      const warnings = constantResponseWarnings({ y: responses[k] }, true);
      if (warnings.length === 0 && ranking.length < (parsed.keep ?? 0)) {
        warnings.push(`${method} gives weight to only ${ranking.length} variables, fewer than the ${keep} asked for`);
      }
      const selected = ranking.toSorted((a, b) => a - b);
      const identical = identicalSetsAmong(design, [selected]);
      return { method, ...screening, selected, identical, ...session.outcome(kkt, warnings) };
    }),
  );
}

function rankFit(matrix: Matrix, { indices, values, lambda, kkt }: Fit, keep: number): Screening {
  const standardised = values.map((value, k) => value * matrix.scales[indices[k]]);
  // Compared in f32, the coefficients of identical columns tie, and so come in index order.
  const order = largestByMagnitude(Float32Array.from(standardised), keep);
  return { ranking: order.map((k) => indices[k]), scores: order.map((k) => standardised[k]), lambda, kkt };
}

/** Follows the path to its first model of `keep` variables, or else takes its largest model. Ridge has just one. */
async function screenByPath(request: Request, alpha: number, backend: Backend, control: Control) {
  const { matrix, responses, keep, tolerance } = request;
  const replicates = responses.map((y) => ({ y, alpha, maxSize: keep, minimalRidge: alpha === 0 }));
  const batch = { ...STANDARD_SCALING, replicates, grid: defaultGrid(matrix.n, matrix.p), tolerance };
  const paths = await backend.solvePaths(matrix, { ...batch, summary: 'coefficients' }, control);
  return paths.map(({ fits }) => {
    const largest = fits.reduce((best, fit) => (fit.indices.length >= best.indices.length ? fit : best));
    return rankFit(matrix, largest, keep);
  });
}

/** The backend makes a shortlist, with room for near-ties, and the CPU scores that in f64. */
async function screenByCorrelation({ matrix, responses, keep }: Request, backend: Backend, control: Control) {
  const score = 'correlation';
  const everything = { replicates: responses.map((y) => ({ y })), keep: Math.min(matrix.p, keep + 32) };
  const shortlists = await backend.rank(matrix, { ...everything, score }, control);
  const replicates = responses.map((y, k) => ({ y, columns: Uint32Array.from(shortlists[k].positions).sort() }));
  const rankings = await cpuBackend.rank(matrix, { replicates, score, keep }, control);
  return rankings.map(({ positions, scores }, k): Screening => {
    const nonzero = Array.from(scores).filter((correlation) => correlation !== 0);
    const ranking = nonzero.map((_, rank) => replicates[k].columns[positions[rank]]);
    return { ranking, scores: nonzero, lambda: null, kkt: 0 };
  });
}
