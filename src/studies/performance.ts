/** Mean ROC curves and the α-performance of Bühlmann and Mandozzi (2014). */

/** One run's models in order: their sizes, and how many active variables each holds. */
export interface Trace {
  sizes: ArrayLike<number>;
  hits: ArrayLike<number>;
}

/** Means over the runs, at each step of the λ grid or each number of variables kept. */
export interface RocCurve {
  truePositives: number[];
  falsePositives: number[];
  /** The share of runs whose selected set contains every active variable. */
  containment: number[];
}

/** A method's quality when it may keep `limit` times n variables. */
export interface Performance {
  limit: number;
  /** The area under the mean ROC curve, closed by the line of that size, in percent of a perfect method's. */
  performance: number;
  /** Its Monte Carlo standard error; null for a single run. */
  standardError: number | null;
  /** The probability that the selected set contains every active variable, where the mean size reaches the limit. */
  containment: number;
}

/** The mean over `traces` at each of `steps` steps. A run that ended sooner repeats its last model. */
export function meanCurve(traces: Trace[], s0: number, steps: number): RocCurve {
  const [allHits, misses, complete] = [0, 1, 2].map(() => new Float64Array(steps));
  for (const { sizes, hits } of traces) {
    for (let step = 0, size = 0, found = 0; step < steps; step++) {
      if (step < sizes.length) {
        size = sizes[step];
        found = hits[step];
      }
      allHits[step] += found;
      misses[step] += size - found;
      if (found === s0) complete[step]++;
    }
  }
  const mean = (sums: Float64Array) => Array.from(sums, (sum) => sum / traces.length);
  return { truePositives: mean(allHits), falsePositives: mean(misses), containment: mean(complete) };
}

/** The first step at which a curve's mean size is at least `size`, or -1. */
function stepReaching({ truePositives, falsePositives }: RocCurve, size: number): number {
  return truePositives.findIndex((hits, step) => hits + falsePositives[step] >= size);
}

/**
 * Cuts a curve where it first reaches `size`, or extends it horizontally to there. Returns the area
 * that the oblique line closes, and the derivative of that area in each point's two coordinates.
 */
function closedArea(curve: RocCurve, size: number) {
  const crossing = stepReaching(curve, size);
  const count = crossing < 0 ? curve.truePositives.length : crossing + 1;
  // With the size s = TP + FP as abscissa, the area is the plain integral of TP from 0 to `size`.
  const byHits = new Float64Array(count);
  const bySize = new Float64Array(count);
  let [area, hits, reached, contained] = [0, 0, 0, 0];
  for (let step = 0; step < count; step++) {
    const rise = curve.truePositives[step] - hits;
    const width = curve.truePositives[step] + curve.falsePositives[step] - reached;
    const share = step === crossing ? (size - reached) / width : 1;
    const far = share ** 2 / 2;
    area += width * (share * hits + far * rise);
    byHits[step] += far * width;
    bySize[step] += step === crossing ? -far * rise : hits + rise / 2;
    if (step > 0) {
      byHits[step - 1] += (share - far) * width;
      bySize[step - 1] -= hits + (share - far) * rise;
    }
    hits += share * rise;
    reached += share * width;
    contained += share * (curve.containment[step] - contained);
  }
  if (crossing < 0) {
    area += hits * (size - reached);
    byHits[count - 1] += size - reached;
    bySize[count - 1] -= hits;
  }
  return { area, contained, byHits, bySize };
}

/** The standard error is the delta method's: each run's effect on the area, to first order. */
export function performanceAt(traces: Trace[], curve: RocCurve, s0: number, n: number, limit: number): Performance {
  const size = limit * n;
  const perfect = size >= s0 ? size * s0 - s0 ** 2 / 2 : size ** 2 / 2;
  const { area, contained, byHits, bySize } = closedArea(curve, size);
  const effects = traces.map(({ sizes, hits }) => {
    const last = sizes.length - 1;
    let effect = 0;
    for (let step = 0; step < byHits.length; step++) {
      const at = Math.min(step, last);
      effect += byHits[step] * hits[at] + bySize[step] * sizes[at];
    }
    return effect;
  });
  const runs = traces.length;
  const mean = effects.reduce((sum, effect) => sum + effect) / runs;
  const squares = effects.reduce((sum, effect) => sum + (effect - mean) ** 2, 0);
  const standardError = runs > 1 ? (100 * Math.sqrt(squares / (runs - 1) / runs)) / perfect : null;
  return { limit, performance: (100 * area) / perfect, standardError, containment: contained };
}

/** The average of independent scenarios' figures at one limit. */
export function averagePerformance(parts: Performance[]): Performance {
  const mean = (value: (part: Performance) => number) =>
    parts.reduce((sum, part) => sum + value(part), 0) / parts.length;
  const variance = mean((part) => (part.standardError ?? 0) ** 2) / parts.length;
  return {
    limit: parts[0].limit,
    performance: mean((part) => part.performance),
    standardError: parts[0].standardError === null ? null : Math.sqrt(variance),
    containment: mean((part) => part.containment),
  };
}
