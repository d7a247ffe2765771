/** What each of `diagnoseDesign`'s quantities means for its user. */
import type { Conditions } from './diagnose-design.ts';

const short = (value: number) => String(Number(value.toPrecision(2)));

/** Below this, the lasso's error bounds are a hundred times those of an orthogonal design. */
const WEAK = 0.01;

function strength({ lower, upper }: { lower: number; upper: number }, name: string, guarantee: string): string {
  if (upper === 0)
    return `Other variables can imitate these exactly, so the ${name} is 0 and nothing guarantees ${guarantee}.`;
  if (upper < WEAK) return `Other variables can imitate these closely, so there is little guarantee of ${guarantee}.`;
  if (lower < WEAK) return `The ${name} may be near 0, so ${guarantee} cannot be guaranteed.`;
  return `The bounds on ${guarantee} are at most ${short(1 / lower)} times those of uncorrelated variables.`;
}

function recovery({ value, worst }: Conditions['irrepresentable']): string {
  if (worst === null) return 'These variables are collinear, so no method can recover exactly this set.';
  if (worst < 1) return 'With strong enough effects the lasso can select exactly this set, whatever their signs.';
  if (value === null)
    return 'For some signs of the effects, the lasso selects extra variables however little noise there is.';
  return value < 1
    ? 'With strong enough effects of these signs the lasso can select exactly this set.'
    : 'The lasso selects extra variables however little noise there is. Treat its choice as a screening.';
}

export function meaningsOf({ compatibility, restrictedEigenvalue, irrepresentable, duplicates, betaMin }: Conditions) {
  const { identical, near, threshold, allPairs } = duplicates;
  const scope = allPairs ? '' : ' Only pairs with one of the examined variables were checked.';
  return {
    compatibility: strength(compatibility, 'constant', "the lasso's accuracy in prediction"),
    restrictedEigenvalue: strength(restrictedEigenvalue, 'eigenvalue', "the accuracy of the lasso's coefficients"),
    irrepresentable: recovery(irrepresentable),
    duplicates:
      identical.length + near.length === 0
        ? `No two columns correlate by ${threshold} or more.${scope}`
        : `Sets of identical columns: ${identical.length}. Pairs that correlate by ${threshold} or more: ${near.length}. ` +
          `Which member of one is selected is chance.${scope}`,
    betaMin:
      `Effects below ${short(betaMin.uncorrelated)} for each standard deviation would be missed even without correlation. ` +
      (betaMin.scale === null
        ? 'On this design no size of effect is sure to be selected.'
        : `Selection is not assured below about ${short(betaMin.scale)}.`),
  };
}
