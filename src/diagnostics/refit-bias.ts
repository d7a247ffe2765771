/** The bias of least squares after a screening that missed some variables (Bühlmann and Mandozzi 2014). */
import { columnsOf, type DesignInput } from '../data/design.ts';
import { InputError, OptionError } from '../data/errors.ts';
import { indices, readIndices } from '../data/indices.ts';
import { readVector } from '../data/input.ts';
import { flag, list, nonNegative, numberWhere, parseOptions, positive, v, wholeNumber } from '../data/options.ts';
import { centredAt } from '../engine/cpu/columns.ts';
import { type CommonOptions, type CommonResult, commonOptions } from '../engine/session.ts';
import { criticalValue, twoSidedP } from '../inference/distributions.ts';
import { significanceOption } from '../inference/findings.ts';
import { noiseOf } from '../inference/refit.ts';
import { symmetricEigen } from '../linalg/eigen.ts';
import { dot, LeastSquares } from '../linalg/least-squares.ts';
import { largestByMagnitude } from '../linalg/top-k.ts';

export interface RefitBiasOptions extends CommonOptions {
  /** The variables that are refitted. */
  selected: ArrayLike<number>;
  /** The rows that they are refitted on, which the screening should not have seen. Default: all. */
  rows?: ArrayLike<number>;
  /** The true coefficients of all variables, on the data's own scale. They give the exact bias. */
  beta?: ArrayLike<number>;
  /** The screening's largest error, a: larger coefficients are always selected. Default: the largest omitted one. */
  threshold?: number;
  /** The zone's lower edge, u. Default: the largest coefficient up to `threshold`. */
  small?: number;
  /** The standard deviation of the noise. Default: an estimate from `y`, or else 1. */
  sigma?: number;
  /** For the sensitivity: how many omitted variables act together. Default: 1. */
  omitted?: number;
  /** For the sensitivity: the familywise level that the findings are judged at. Default: 0.05. */
  significance?: number;
  /** Default: true. */
  intercept?: boolean;
}

/** The arrays have an entry for each selected variable. */
export interface ExactBias {
  /** Equation 16. */
  bias: number[];
  /** Equation 21: (UᵀU)^½·bias/σ, the mean of the whitened estimate's error. */
  shift: number[];
  /** The bias over the estimate's own standard error, by which its z-score moves. */
  zShift: number[];
  /** On the largest absolute bias. Null where a bound's assumption fails. */
  bounds: { proposition2: number | null; equation17: number | null; proposition3: number | null };
  /** The nonzero coefficients: above a, in (u, a], and up to u. The zonal assumption is that `middle` is empty. */
  zones: { threshold: number; smallLimit: number; large: number[]; middle: number[]; small: number[] };
}

export interface RefitSensitivity {
  variable: number;
  estimate: number;
  /** Multiplied by the number selected. */
  pValue: number;
  /** The omitted variables that would bias it most. */
  confounders: number[];
  /**
   * The change in the response, for one standard deviation of each of those, that would account for its
   * significance. It is 0 if there is none, and null if no omitted variable can bias it.
   */
  effect: number | null;
}

export interface RefitBiasResult extends CommonResult {
  /** Null without `beta`. */
  exact: ExactBias | null;
  /** One for each selected variable; null without `y`. */
  sensitivity: RefitSensitivity[] | null;
  sigma: number;
}

const WORK_PER_PAUSE = 5e7;

const schema = v.strictObject({
  ...commonOptions,
  selected: list(wholeNumber(0)),
  rows: v.optional(list(wholeNumber(0))),
  beta: v.optional(list(numberWhere('a finite number', () => true))),
  threshold: v.optional(nonNegative),
  small: v.optional(nonNegative),
  sigma: v.optional(positive),
  omitted: v.optional(wholeNumber(1), 1),
  significance: significanceOption,
  intercept: v.optional(flag, true),
});

type Plan = v.InferOutput<typeof schema>;

/** The refit, and M = (UᵀU)⁻¹UᵀV by rows. M has an entry for every variable, and 0 for the selected ones. */
async function biasMap(x: DesignInput, { selected, intercept, signal, ...plan }: Plan) {
  const { n, p, read } = columnsOf(x);
  readIndices('selected', selected, p, 'columns');
  const rows = plan.rows ? readIndices('rows', plan.rows, n, 'rows') : Array.from(indices(n));
  const onRows = (values: Float64Array) =>
    intercept ? centredAt(values, rows) : Float64Array.from(rows, (i) => values[i]);
  const whole = new Float64Array(n);
  function columnAt(j: number): Float64Array {
    read(j, 1, whole, n);
    return onRows(whole);
  }
  const columns = selected.map(columnAt);
  const fit = new LeastSquares(columns);
  if (fit.rank < selected.length)
    throw new InputError('The selected columns are collinear on these rows, so the refit is not unique');
  const map = selected.map(() => new Float64Array(p));
  const spreads = new Float64Array(p);
  const columnsPerPause = Math.ceil(WORK_PER_PAUSE / (n * (selected.length + 4)));
  const isSelected = new Set(selected);
  for (let k = 0; k < p; k++) {
    // A pause now and then lets a signal arrive.
    if (k % columnsPerPause === columnsPerPause - 1) await new Promise((resume) => setTimeout(resume));
    signal?.throwIfAborted();
    if (isSelected.has(k)) continue;
    const column = columnAt(k);
    spreads[k] = Math.sqrt(dot(column, column) / rows.length);
    for (const [j, dual] of fit.duals.entries()) map[j][k] = dot(dual, column);
  }
  return { n, p, onRows, df: rows.length - selected.length - Number(intercept), columns, fit, map, spreads };
}

type Refit = Awaited<ReturnType<typeof biasMap>>;

/** With `beta`, the exact bias and its bounds. With `y`, how large omitted coefficients must be to overturn each finding. */
export async function refitBias(
  x: DesignInput,
  y: ArrayLike<number> | null,
  options: RefitBiasOptions,
): Promise<RefitBiasResult> {
  const plan = parseOptions(schema, options ?? {});
  if (!y && !plan.beta) throw new OptionError('refitBias needs y, or the true coefficients as beta');
  const refit = await biasMap(x, plan);
  const { fit, df } = refit;
  if (y && df < 1) throw new InputError('The refit has no residual degree of freedom; select fewer variables');
  const response = y && refit.onRows(readVector('y', y, refit.n, 'row of x'));
  const sigma = plan.sigma ?? ((response && noiseOf(response, fit.residual(response), df)) || 1);
  const exact = plan.beta
    ? await exactBias(refit, readVector('beta', plan.beta, refit.p, 'column of x'), sigma, plan)
    : null;
  const missed = exact?.bounds.proposition2 === null;
  return {
    exact,
    sensitivity: response && sensitivities(refit, response, sigma, plan),
    sigma,
    backend: 'cpu',
    warnings: missed ? ['A coefficient above the threshold was not selected, so the bounds do not hold'] : [],
  };
}

function largestOf(values: ArrayLike<number>, count: number): { members: number[]; sum: number } {
  const members = largestByMagnitude(values, count).filter((k) => values[k] !== 0);
  return { members, sum: members.reduce((sum, k) => sum + Math.abs(values[k]), 0) };
}

async function exactBias(
  { columns, fit, map }: Refit,
  beta: Float64Array,
  sigma: number,
  plan: Plan,
): Promise<ExactBias> {
  const bias = map.map((row) => dot(row, beta));
  const { values, vectors } = await symmetricEigen(columns.map((a) => columns.map((b) => dot(a, b))));
  const whitened = values.map(
    (value, k) =>
      (Math.sqrt(Math.max(0, value)) *
        dot(
          bias,
          vectors.map((row) => row[k]),
        )) /
      sigma,
  );

  const active = [...beta.keys()].filter((j) => beta[j] !== 0);
  const largestAmong = (variables: number[]) => variables.reduce((most, j) => Math.max(most, Math.abs(beta[j])), 0);
  const within = (low: number, high: number) =>
    active.filter((j) => Math.abs(beta[j]) > low && Math.abs(beta[j]) <= high);
  const largestOmitted = largestAmong(active.filter((j) => !plan.selected.includes(j)));
  const { threshold: a = largestOmitted, small: u = largestAmong(within(0, a)) } = plan;
  if (u > a) throw new OptionError(`small must be at most the threshold, ${a}, but is ${u}`);
  const r = within(0, a).length;
  const worstRow = (count: number) => Math.max(...map.map((row) => largestOf(row, count).sum));
  const screened = largestOmitted <= a;
  const middle = within(u, a);
  return {
    bias,
    shift: vectors.map((row) => dot(row, whitened)),
    zShift: bias.map((each, j) => each / (sigma * Math.sqrt(dot(fit.duals[j], fit.duals[j])))),
    bounds: {
      proposition2: screened ? a * worstRow(r) : null,
      equation17: screened ? a * r * worstRow(1) : null,
      proposition3: screened && middle.length === 0 ? u * worstRow(r) : null,
    },
    zones: { threshold: a, smallLimit: u, large: within(a, Number.MAX_VALUE), middle, small: within(0, u) },
  };
}

function sensitivities(refit: Refit, y: Float64Array, sigma: number, plan: Plan): RefitSensitivity[] {
  const { fit, map, spreads } = refit;
  const { selected } = plan;
  const df = plan.sigma ? null : refit.df;
  const critical = criticalValue(plan.significance / selected.length, df);
  return fit.duals.map((dual, j) => {
    const estimate = dot(dual, y);
    const standardError = sigma * Math.sqrt(dot(dual, dual));
    const { members, sum } = largestOf(
      map[j].map((entry, k) => spreads[k] && entry / spreads[k]),
      plan.omitted,
    );
    const margin = Math.max(0, Math.abs(estimate) - critical * standardError);
    return {
      variable: selected[j],
      estimate,
      pValue: Math.min(1, selected.length * twoSidedP(estimate / standardError, df)),
      confounders: members,
      effect: margin === 0 ? 0 : sum > 0 ? margin / sum : null,
    };
  });
}
