import { type Design, type DesignInput, designWarnings, matrixOf, toDesign } from '../data/design.ts';
import { InputError, OptionError } from '../data/errors.ts';
import { indices, readIndices } from '../data/indices.ts';
import { readVector } from '../data/input.ts';
import type { Matrix } from '../data/matrix.ts';
import { flag, list, numberWhere, parseOptions, positive, v, wholeNumber } from '../data/options.ts';
import { rankSeconds } from '../engine/cost.ts';
import { centredAt, centredColumns, correlator } from '../engine/cpu/columns.ts';
import { type CommonOptions, type CommonResult, commonOptions, Session } from '../engine/session.ts';
import { runTask } from '../engine/threads/pool.ts';
import { screen } from '../estimators/screen.ts';
import { noiseOf } from '../inference/refit.ts';
import { dot, LeastSquares } from '../linalg/least-squares.ts';
import { selectModel } from '../selection/select-model.ts';
import { COMPATIBILITY_GAP, compatibilityTask } from './compatibility.ts';
import { condensedDesign, correlationsOf, smallestEigenvalue } from './correlations.ts';
import { meaningsOf } from './meanings.ts';
import { type CorrelatedPair, closestPairs } from './near-duplicates.ts';

export interface DiagnosisOptions extends CommonOptions {
  /** The variables taken to be active. Default: those that `selectModel` chooses for `y`. */
  support?: ArrayLike<number>;
  /** The signs of their coefficients. Default: those of least squares on `y`. */
  signs?: ArrayLike<number>;
  /** The standard deviation of the noise. Default: an estimate from `y`, or else 1. */
  sigma?: number;
  /** The correlation from which two columns are near duplicates. Default: 0.99. */
  nearDuplicate?: number;
  /** Whether to look for them among all pairs, or only beside the support. Default: all, if that takes under a minute's work. */
  allPairs?: boolean;
  /** Whether Σ is the matrix of correlations, or of covariances. Default: true. */
  standardize?: boolean;
}

export interface Conditions {
  /** φ². The bounds meet when it is `exact`. */
  compatibility: { lower: number; upper: number; exact: boolean };
  /** κ², over all sets as large as the support. */
  restrictedEigenvalue: { lower: number; upper: number };
  /** θ at the signs, if they are known, and at the worst signs. The condition is θ < 1. Null if the support is collinear. */
  irrepresentable: { value: number | null; worst: number | null };
  duplicates: { identical: number[][]; near: CorrelatedPair[]; threshold: number; allPairs: boolean };
  /**
   * Sizes of effect for one standard deviation: σ·√(2·ln p/n), and σ·√(s·ln p/n)/κ² at κ²'s upper bound,
   * which is null if that is 0.
   */
  betaMin: { uncorrelated: number; scale: number | null };
}

export interface Diagnosis extends Conditions, CommonResult {
  support: number[];
  sigma: number;
  /** A line on each of the conditions. */
  meanings: Record<keyof Conditions, string>;
  /** Null if nothing was random. */
  seed: number | null;
}

const ALL_PAIRS_SECONDS = 60;
/** Beyond this many variables, a dense eigenvalue problem is too slow. */
const MOST_DENSE = 500;

const schema = v.strictObject({
  ...commonOptions,
  support: v.optional(v.pipe(list(wholeNumber(0)), v.maxLength(MOST_DENSE, `at most ${MOST_DENSE} variables`))),
  signs: v.optional(list(numberWhere('1 or -1', (value) => Math.abs(value) === 1))),
  sigma: v.optional(positive),
  nearDuplicate: v.optional(
    numberWhere('a number from 0.5 to 1', (value) => value >= 0.5 && value <= 1),
    0.99,
  ),
  allPairs: v.optional(flag),
  standardize: v.optional(flag, true),
});

type Plan = v.InferOutput<typeof schema>;

/** The conditions under which the lasso is known to work (Bühlmann and van de Geer 2011), for one set of variables. */
export async function diagnoseDesign(
  x: DesignInput,
  y: ArrayLike<number> | null = null,
  options: DiagnosisOptions = {},
): Promise<Diagnosis> {
  const plan = parseOptions(schema, options);
  const design = toDesign(x);
  const matrix = matrixOf(design);
  const { n, p } = design;
  const { standardize, nearDuplicate: threshold } = plan;
  const { support, signs, sigma, seed, warnings } = await assumptions(
    design,
    y && readVector('y', y, n, 'row of x'),
    plan,
  );
  const s = support.length;

  const pass = rankSeconds(n, p, 'correlation');
  const { allPairs = p * pass < ALL_PAIRS_SECONDS } = plan;
  const paired = allPairs ? Array.from(indices(p)) : support;
  const session = await Session.open(plan, {
    replicates: paired.length,
    seconds: paired.length * pass,
    hostShare: 0.05,
  });
  const all = p < n && p <= MOST_DENSE ? await correlationsOf(matrix, Array.from(indices(p)), session.quiet) : null;
  // φ² depends on the covariances alone, and each step of its search costs in proportion to the rows.
  const short = all && n > 4 * p ? await condensedDesign(all) : matrix;
  const [[searched], { pairs, largest }] = await Promise.all([
    runTask(compatibilityTask, short, null, [{ support, standardize }], () => 100 * s * pass, session.quiet),
    closestPairs(matrix, paired, threshold, session),
  ]);

  const irrepresentable = irrepresentableOf(matrix, support, signs, standardize);
  const onSupport = await smallestEigenvalue(await correlationsOf(matrix, support, session.quiet), standardize);
  const overall = all ? await smallestEigenvalue(all, standardize) : 0;
  const incoherent = standardize && allPairs && !matrix.twins && design.constantColumns.length === 0;
  const eigenvalueLower = Math.max(overall, incoherent ? 1 - (7 * s - 1) * largest : 0);
  // Van de Geer and Bühlmann (2009).
  const uniform = Math.max(0, 1 - 3 * (irrepresentable.worst ?? 1)) ** 2 * onSupport;
  const gap = COMPATIBILITY_GAP * s * Math.max(...support.map((j) => (standardize ? 1 : matrix.scales[j] ** 2)));
  const upper = searched.upper < gap ? 0 : searched.upper;
  const lower = Math.min(upper, Math.max(searched.lower, eigenvalueLower, uniform));
  const eigenvalueUpper = matrix.twins && standardize ? 0 : Math.min(upper, onSupport, searched.rayleigh);

  const conditions: Conditions = {
    compatibility: { lower, upper, exact: upper - lower <= gap },
    restrictedEigenvalue: { lower: Math.min(eigenvalueLower, eigenvalueUpper), upper: eigenvalueUpper },
    irrepresentable,
    duplicates: { identical: design.identicalColumns.map((set) => [...set]), near: pairs, threshold, allPairs },
    betaMin: {
      uncorrelated: sigma * Math.sqrt((2 * Math.log(p)) / n),
      scale: eigenvalueUpper > 0 ? (sigma * Math.sqrt((s * Math.log(p)) / n)) / eigenvalueUpper : null,
    },
  };
  const outcome = session.outcome(0, [...designWarnings(design), ...warnings]);
  return { support, sigma, ...conditions, meanings: meaningsOf(conditions), seed, ...outcome };
}

/** The support, its signs and σ, each as given or else from the response. */
async function assumptions(design: Design, y: Float64Array | null, plan: Plan) {
  const { backend, threads, signal, tolerance } = plan;
  const common = { backend, threads, signal, tolerance };
  if (!y && !plan.support) throw new OptionError('diagnoseDesign needs a support, or y to choose one from');
  const model =
    y && !plan.support ? await selectModel(design, y, { ...common, sigma: plan.sigma, seed: plan.seed }) : null;
  const empty = y && model?.selected.length === 0;
  const chosen = empty ? (await screen(design, y, { ...common, method: 'sis', keep: 1 })).selected : model?.selected;
  const support = readIndices('support', plan.support ?? chosen ?? [], design.p, 'columns').slice(0, MOST_DENSE);
  if (support.length === 0) throw new InputError('The response is constant, so it points to no variables');
  const constant = support.find((column) => design.constantColumns.includes(column));
  if (constant !== undefined)
    throw new OptionError(`support has the constant column ${design.names?.[constant] ?? constant}`);
  if (plan.signs && plan.signs.length !== plan.support?.length)
    throw new OptionError('signs needs a support of its own length');

  const rows = indices(design.n);
  const fit = new LeastSquares(centredColumns(matrixOf(design), support, rows));
  const centred = y && centredAt(y, rows);
  const df = design.n - fit.rank - 1;
  return {
    support,
    signs: plan.signs ?? (centred && fit.coefficients(centred).map(Math.sign)),
    sigma: plan.sigma ?? model?.sigma ?? (centred && df > 0 ? noiseOf(centred, fit.residual(centred), df) : 1),
    seed: model?.seed ?? null,
    warnings: empty ? ['No variable was selected, so the one most correlated with the response is examined'] : [],
  };
}

/** W = Σ_RS·Σ_SS⁻¹ holds the coefficients of the other columns on the support. θ is ‖W·signs‖∞. */
function irrepresentableOf(matrix: Matrix, support: number[], signs: number[] | null, standardize: boolean) {
  const rows = indices(matrix.n);
  const fit = new LeastSquares(centredColumns(matrix, support, rows));
  if (fit.rank < support.length) return { value: null, worst: null };
  const others = indices(matrix.p).filter((column) => !support.includes(column));
  const { products, norms } = correlator(matrix, rows, others, fit.duals);
  const scaleOf = (column: number) => (standardize ? 1 : matrix.scales[column]);
  let [value, worst] = [0, 0];
  for (const [k, column] of others.entries()) {
    const row = support.map((member, j) => (products[j][k] * norms[k] * scaleOf(column)) / scaleOf(member));
    value = Math.max(value, signs ? Math.abs(dot(row, signs)) : 0);
    worst = Math.max(worst, dot(row, row.map(Math.sign)));
  }
  return { value: signs && value, worst };
}
