/** Adjustments for testing many variables. A null p-value is no test, and stays null. */
export type PValues = (number | null)[];

/** Applies `adjust` to the p-values in ascending order, and puts the results back in place. */
function inOrder(pValues: PValues, adjust: (sorted: number[]) => number[]): PValues {
  const order = [...pValues.keys()].filter((j) => pValues[j] !== null);
  order.sort((a, b) => (pValues[a] as number) - (pValues[b] as number));
  const adjusted = pValues.slice();
  for (const [rank, value] of adjust(order.map((j) => pValues[j] as number)).entries()) {
    adjusted[order[rank]] = Math.min(1, value);
  }
  return adjusted;
}

/** Holm's (1979) adjustment for the familywise error. */
export function holm(pValues: PValues): PValues {
  return inOrder(pValues, (sorted) => {
    let most = 0;
    return sorted.map((pValue, k) => {
      most = Math.max(most, (sorted.length - k) * pValue);
      return most;
    });
  });
}

/** The step-up rule for values that are already multiplied by their number. Its guarantee needs the harmonic factor. */
function stepUp(sorted: number[]): number[] {
  const harmonic = sorted.reduce((sum, _, k) => sum + 1 / (k + 1), 0);
  let least = Number.POSITIVE_INFINITY;
  for (let k = sorted.length - 1; k >= 0; k--) {
    least = Math.min(least, sorted[k] / (k + 1));
    sorted[k] = harmonic * least;
  }
  return sorted;
}

/** Adjusts for the false discovery rate under any dependence (Benjamini and Yekutieli 2001). */
export function falseDiscovery(pValues: PValues): PValues {
  return inOrder(pValues, (sorted) => stepUp(sorted.map((pValue) => pValue * sorted.length)));
}

/** The same, from p-values that already control the familywise error (Meinshausen, Meier and Bühlmann 2009). */
export function falseDiscoveryFromFamilywise(pValues: PValues): PValues {
  // A value of 1 was capped, so dividing it by its rank would understate it.
  return inOrder(pValues, (sorted) => stepUp(sorted.map((pValue) => (pValue < 1 ? pValue : Number.POSITIVE_INFINITY))));
}
