import type { Matrix } from '../data/matrix.ts';

/**
 * One regression in a batch: a response and a view of the design. The view has its own column
 * means and scales. Replicates that share an array, by identity, share its upload too.
 * A *position* is an index into the view's columns.
 */
export interface Replicate {
  y: Float64Array;
  /** One for each row, summing to 1. A fold or split has zeros. Equal if absent. */
  weights?: Float64Array;
  /** The design's columns in this view. All of them if absent. */
  columns?: Uint32Array;
  /** One for each position; 0 leaves a variable unpenalised. All 1 if absent. */
  penaltyFactors?: Float64Array;
}

/** How a view's columns are centred and scaled, with glmnet's meaning. */
export interface Scaling {
  intercept: boolean;
  standardize: boolean;
}

/** `count` log-spaced values of λ, from the largest useful one down to `minRatio` times that. */
export interface Grid {
  count: number;
  minRatio: number;
}

/** Groups of positions that enter a model together, each penalised by the norm of its fitted values. */
export interface Groups {
  /** Every position once, group by group. */
  positions: Uint32Array;
  /** Where each group begins in `positions`, and finally where the last one ends. */
  starts: Uint32Array;
  /** Each group's multiplier of the penalty. NaN stands for the square root of its rank. */
  weights: Float64Array;
}

/** `binomial` is the logistic loss, for a response of 0 and 1. */
export const FAMILIES = ['gaussian', 'binomial'] as const;

export type Family = (typeof FAMILIES)[number];

/**
 * A penalty whose slope falls with the size t of a standardised coefficient: from λ up to t = `start`·λ,
 * in a straight line to 0 at t = `end`·λ. SCAD starts at 1 and MCP at 0.
 */
export interface Taper {
  start: number;
  end: number;
}

export interface PathReplicate extends Replicate {
  alpha: number;
  /** Default: `gaussian`. It is the same throughout a batch. A binomial fit has no groups and no refit. */
  family?: Family;
  /** Makes the lasso's penalty concave. It needs α = 1. */
  taper?: Taper;
  /** Positions that may not enter the model. */
  excluded?: number[];
  /** Makes this a group lasso. It needs α = 1, standard scaling and no penalty factors. */
  groups?: Groups;
  /** Decreasing values that replace the batch's grid. They are never cut short by the fit's quality. */
  lambdas?: Float64Array;
  /** With α = 0, asks for one fit, penalised by the smallest nonzero eigenvalue of XᵀX/n. */
  minimalRidge?: boolean;
  /** Stop after this many values of λ. */
  maxSteps?: number;
  /** Stop after the first model with at least this many variables. A group counts as its rank. */
  maxSize?: number;
  /** Summarise the least-squares fit on each support, instead of the penalised fit. */
  refit?: boolean;
  /** Work out a group lasso's degrees of freedom, which is dear. Otherwise they are given as its size. */
  exactDf?: boolean;
  /** For `counts`: the positions of the truly active variables. */
  truth?: Uint32Array;
  /** For `losses`: a weight for each row, summing to 1. */
  heldOut?: Float64Array;
  /** For `losses` of a binomial fit: what to measure instead of the deviance. */
  measure?: ClassMeasure;
  /** For `projections`: a value for each row. */
  probe?: Float64Array;
}

/** The share misclassified, or one less the area under the ROC curve. */
export type ClassMeasure = 'class' | 'auc';

/** One fitted model, on the data's own scale. */
export interface Fit {
  lambda: number;
  intercept: number;
  /** The positions of the nonzero coefficients, ascending. Typed, since plain arrays are slow to cross threads. */
  indices: Uint32Array;
  values: Float64Array;
  devianceRatio: number;
  /** Degrees of freedom, without the intercept: the rank of a refit, or the size of a lasso. */
  df: number;
  /** The largest optimality violation over all variables, relative to max(λα, 0.01·g₀). */
  kkt: number;
}

/** What can be brought back from a path. Unless it says otherwise, each array has one entry for each λ solved. */
export interface Summaries {
  /** Always finished in f64. */
  coefficients: { fits: Fit[] };
  /** The last fit's coefficients in the scaled problem, one for each position. Always finished in f64. */
  scaled: { betas: Float64Array };
  /** Model sizes, and how many of each model's variables are in `truth`. */
  counts: { sizes: Uint32Array; hits: Uint32Array };
  /** Squared errors of prediction, or binomial deviances, averaged with the `heldOut` weights. */
  losses: { losses: number[] };
  /** Degrees of freedom, and the product of the residuals with `probe`. Always finished in f64. */
  projections: { dfs: number[]; products: number[] };
}

export type Summary = keyof Summaries;

export type Path<S extends Summary> = Summaries[S] & {
  /** The largest violation along the path. */
  kkt: number;
};

export interface PathBatch<S extends Summary = Summary> extends Scaling {
  replicates: PathReplicate[];
  grid: Grid;
  /** The largest relative optimality violation allowed. */
  tolerance: number;
  summary: S;
}

export interface RankBatch {
  replicates: Omit<Replicate, 'penaltyFactors'>[];
  /** The correlation with y, or the standardised coefficient of the minimal ridge. */
  score: 'correlation' | 'ridge';
  keep: number;
}

/** The positions with the largest absolute scores, best first; ties go to the lower position. */
export interface Ranking {
  positions: ArrayLike<number>;
  /** Signed, for y scaled to variance 1, in the backend's own precision. */
  scores: ArrayLike<number>;
}

/** What a batch's replicates have in common. */
export type Settings<Whole> = Omit<Whole, 'replicates'>;

/** What a backend needs to know about the call it is working for. */
export interface Control {
  signal?: AbortSignal;
  threads: number;
  /** The call is long, so even its small batches should stay off the calling thread. */
  background: boolean;
  /** Told how many more replicates have finished. */
  advance(replicates: number): void;
  /** Told how many replicates the GPU has left to the CPU, and why. */
  handOver(replicates: number, reason: string): void;
}

export type BackendName = 'cpu' | 'gpu';

/** The operations that procedures are built from. Results come in the order of the replicates. */
export interface Backend {
  readonly name: BackendName;
  solvePaths<S extends Summary>(matrix: Matrix, batch: PathBatch<S>, control: Control): Promise<Path<S>[]>;
  rank(matrix: Matrix, batch: RankBatch, control: Control): Promise<Ranking[]>;
}
