import { type DesignInput, designWarnings, identicalSetsAmong, matrixOf, toDesign } from '../data/design.ts';
import { OptionError } from '../data/errors.ts';
import { type PerResponse, type Responses, readResponses } from '../data/input.ts';
import { oneOf, parseOptions, v, wholeNumber } from '../data/options.ts';
import type { Family } from '../engine/backend.ts';
import { type CommonOptions, type CommonResult, commonOptions, Session } from '../engine/session.ts';
import { checkFamily, familyOption } from './families.ts';
import { constantResponseWarnings, covariatesOption, readCovariates } from './fit-options.ts';
import { methodSeconds, SCREENING_METHODS, type ScreeningMethod } from './methods.ts';
import { type Screening, screenSamples } from './screeners.ts';

export interface ScreenOptions extends CommonOptions {
  /** Default: `lasso`. */
  method?: ScreeningMethod;
  /** How many variables to keep. Default: half the number of samples. */
  keep?: number;
  /** With `binomial`, the methods that follow a path use the logistic loss. Default: `gaussian`. */
  family?: Family;
  /** Columns that are adjusted for, and never ranked. */
  covariates?: readonly number[];
}

export interface ScreenResult extends Screening, CommonResult {
  method: ScreeningMethod;
  /** The kept variables in ascending order. */
  selected: number[];
  /** The sets of identical columns that have a kept member. Each set is one finding. */
  identical: number[][];
}

const schema = v.strictObject({
  ...commonOptions,
  method: v.optional(oneOf(SCREENING_METHODS), 'lasso'),
  keep: v.optional(wholeNumber(1)),
  family: familyOption,
  covariates: covariatesOption,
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
  const covariates = readCovariates(design, parsed.covariates);
  for (const response of responses) checkFamily(parsed.family, response);
  const { method, tolerance, family, keep = Math.min(p, Math.floor(n / 2)) } = parsed;
  if (keep > p) throw new OptionError(`keep must be at most ${p}, the number of variables, but is ${keep}`);

  const seconds = responses.length * methodSeconds(method, n, p);
  const session = await Session.open(parsed, { replicates: responses.length, seconds, hostShare: 0.3 });
  session.warn(...designWarnings(design));
  const screener = { matrix: matrixOf(design), session, tolerance, family, covariates };
  const samples = responses.map((response) => ({ y: response }));
  const screenings = await screenSamples(screener, method, samples, keep);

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
