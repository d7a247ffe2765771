import { type DesignInput, matrixOf, toDesign } from '../data/design.ts';
import { InputError } from '../data/errors.ts';
import { cut } from '../data/indices.ts';
import { type PerResponse, type Responses, readResponses } from '../data/input.ts';
import { columnOf, distinctColumns, type Matrix } from '../data/matrix.ts';
import { parseOptions, v } from '../data/options.ts';
import { rankSeconds } from '../engine/cost.ts';
import { Session } from '../engine/session.ts';
import { runTask } from '../engine/threads/pool.ts';
import { readCovariates } from '../estimators/fit-options.ts';
import { addScaled, dot } from '../linalg/least-squares.ts';
import type { Direction } from './correction.ts';
import {
  inferByProjection,
  mergeOutcomes,
  type ProjectionOptions,
  type ProjectionResult,
  projectionOptions,
} from './projection.ts';
import { ridgeDirectionsTask, rowGramTask } from './ridge-directions.ts';

/** The lasso's total error is taken to be at most σ·(ln p/n)^(½ − ξ). */
const XI = 0.05;
const MOST_SAMPLES = 5000;
const COLUMNS_AT_ONCE = 8192;
/** The Gram matrix is summed in this many parts, whatever the number of threads, so that it does not depend on it. */
const PARTS = 8;
/** Beyond itself, a direction's closest columns are measured again in f64. */
const SHORTLIST = 4;

/**
 * Bias-corrected ridge p-values (Bühlmann 2013). They allow for the bias that the correction leaves,
 * so they need no assumption on the design, and are cautious.
 */
export async function ridgeProjection<Y extends Responses>(
  x: DesignInput,
  y: Y,
  options: ProjectionOptions = {},
): Promise<PerResponse<Y, ProjectionResult>> {
  const plan = parseOptions(v.strictObject(projectionOptions), options);
  const design = toDesign(x);
  const { n, p } = design;
  if (n > MOST_SAMPLES)
    throw new InputError(`ridgeProjection takes at most ${MOST_SAMPLES} samples, but has ${n}; use debiasedLasso`);
  const { responses, likeInput } = readResponses(y, n);
  const covariates = readCovariates(design, plan.covariates);
  const session = await Session.open(plan, {
    replicates: p,
    seconds: p * rankSeconds(n, p, 'correlation'),
    hostShare: 0.1,
  });
  const results = await inferByProjection(design, responses, plan, directions(matrixOf(design), covariates, session));
  return likeInput(results.map((result) => ({ ...result, ...mergeOutcomes(result, session.outcome(0)) })));
}

function inParts(columns: Uint32Array): Uint32Array[] {
  return cut(columns, Math.ceil(columns.length / PARTS));
}

async function* directions(matrix: Matrix, covariates: number[], session: Session): AsyncIterable<Direction> {
  const { n, p, stride } = matrix;
  // Identical columns are there once, so that their one test is of their joint effect.
  const distinct = distinctColumns(matrix);
  const columns = distinct.length < p ? distinct : undefined;
  const seconds = (list: Uint32Array) => 3e-10 * n * n * (list.length + n);
  const gram = new Float64Array(stride * stride);
  for (const part of await runTask(rowGramTask, matrix, null, inParts(distinct), seconds, session.quiet))
    addScaled(gram, 1, part);

  const tested = distinctColumns(matrix, covariates);
  const lassoError = (Math.log(p) / n) ** (0.5 - XI);
  for (const variables of cut(tested, COLUMNS_AT_ONCE)) {
    const parts = await runTask(ridgeDirectionsTask, matrix, { gram }, inParts(variables), seconds, session.quiet);
    const zs = parts.flatMap((part) => cut(part, n));
    const batch = { replicates: zs.map((y) => ({ y, columns })), score: 'correlation' as const, keep: 1 + SHORTLIST };
    const closest = await session.run((backend, control) => backend.rank(matrix, batch, control));
    for (const [k, variable] of variables.entries()) {
      const overlap = (column: number) => Math.abs(dot(zs[k], columnOf(matrix, column)));
      const others = Array.from(closest[k].positions, (position) => distinct[position]).filter(
        (column) => column !== variable,
      );
      yield { variable, z: zs[k], leak: (lassoError * Math.max(0, ...others.map(overlap))) / overlap(variable) };
    }
  }
}
