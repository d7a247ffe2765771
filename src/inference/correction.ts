import { InputError } from '../data/errors.ts';
import { indices } from '../data/indices.ts';
import { columnOf, type Matrix } from '../data/matrix.ts';
import { centredAt, centredColumns } from '../engine/cpu/columns.ts';
import { addScaled, dot, LeastSquares } from '../linalg/least-squares.ts';
import type { PValues } from './adjust.ts';
import { criticalValue, twoSidedP } from './distributions.ts';
import { type Interval, UNBOUNDED } from './findings.ts';
import { noiseOf } from './refit.ts';

/** One variable's direction. `leak` bounds the bias that is left, in units of σ for one standard deviation. */
export interface Direction {
  variable: number;
  z: Float64Array;
  leak: number;
}

/** The lasso that is corrected, for one response, and the tests made so far. */
export class Correction {
  readonly estimates: (number | null)[];
  readonly standardErrors: (number | null)[];
  readonly robustStandardErrors: (number | null)[];
  readonly rawPValues: PValues;
  readonly unadjustedIntervals: Interval[];
  readonly sigma: number;
  private readonly residual: Float64Array;
  private readonly critical: number;
  /** The directions of the variables that may turn out significant. */
  private readonly promising = new Map<number, Float64Array>();

  /** `beta` holds the standardised coefficients. */
  constructor(
    private readonly matrix: Matrix,
    private readonly plan: { sigma?: number; robust: boolean; significance: number },
    y: Float64Array,
    private readonly beta: Map<number, number>,
  ) {
    const { n, p } = matrix;
    const centred = centredAt(y, indices(n));
    this.residual = centred.slice();
    for (const [j, value] of beta) addScaled(this.residual, -value, columnOf(matrix, j));
    const df = n - beta.size - 1;
    if (!plan.sigma && df < 1)
      throw new InputError('The first lasso leaves no residual to estimate σ from; give sigma or a larger lambda');
    this.sigma = plan.sigma ?? noiseOf(centred, this.residual, df);
    this.critical = criticalValue(plan.significance);
    [this.estimates, this.standardErrors, this.robustStandardErrors, this.rawPValues] = [0, 1, 2, 3].map(() =>
      new Array(p).fill(null),
    );
    this.unadjustedIntervals = new Array(p).fill(UNBOUNDED);
  }

  test({ variable, z, leak }: Direction): void {
    const { matrix, residual, sigma } = this;
    const scale = matrix.scales[variable];
    const slope = dot(z, columnOf(matrix, variable)) * scale;
    const product = dot(z, residual);
    let squares = 0;
    for (let i = 0; i < z.length; i++) squares += (z[i] * residual[i] - product / z.length) ** 2;
    const estimate = (this.beta.get(variable) ?? 0) / scale + product / slope;
    const [plain, robust] = [sigma * Math.sqrt(dot(z, z)), Math.sqrt(squares)].map((error) => error / Math.abs(slope));
    const error = this.plan.robust ? robust : plain;
    if (!(error > 0 && Number.isFinite(error))) return;
    const bias = (leak * sigma) / scale;
    this.estimates[variable] = estimate;
    this.standardErrors[variable] = plain;
    this.robustStandardErrors[variable] = robust;
    this.rawPValues[variable] = twoSidedP(Math.max(0, Math.abs(estimate) - bias) / error);
    if (this.rawPValues[variable] <= this.plan.significance / 10) this.promising.set(variable, z);
    const reach = bias + this.critical * error;
    this.unadjustedIntervals[variable] = { lower: estimate - reach, upper: estimate + reach };
  }

  /**
   * The lasso shrinks real effects, and what it leaves of them leaks into a neighbour's estimate. These are
   * the fewest variables whose shrinkage, if least squares undid it, would take a finding's significance away.
   */
  leakingInto(variable: number, adjustedP: number): number[] {
    const { matrix, residual, plan } = this;
    const z = this.promising.get(variable);
    if (!z) return [];
    const others = [...this.beta.keys()].filter((j) => j !== variable);
    const columns = centredColumns(matrix, [...others, variable], indices(matrix.n));
    const shrinkage = new LeastSquares(columns).coefficients(residual);
    const estimate = this.estimates[variable] as number;
    const error = (plan.robust ? this.robustStandardErrors : this.standardErrors)[variable] as number;
    const unit = Math.sign(estimate) * error * matrix.scales[variable] * dot(z, columns[others.length]);
    const leaks = others
      .map((j, k) => ({ j, size: (shrinkage[k] * dot(z, columns[k])) / unit }))
      .sort((a, b) => b.size - a.size);
    const rawP = this.rawPValues[variable] as number;
    let margin =
      rawP > 0
        ? criticalValue(rawP) - criticalValue((plan.significance * rawP) / adjustedP)
        : Math.abs(estimate) / error;
    const count =
      1 +
      leaks.findIndex(({ size }) => {
        margin -= size;
        return margin < 0;
      });
    return leaks.slice(0, count).map(({ j }) => j);
  }
}
