interface Point {
  at: number;
  value: number;
}

const PRECISION = 1e-10;

/**
 * A zero of a continuous function that is positive at `above` and not at `below`, by false position
 * with the Illinois correction. The function is not positive at the point returned.
 */
export function findRoot(f: (at: number) => number, above: Point, below: Point): number {
  const tolerance = PRECISION * Math.abs(above.at - below.at);
  let [high, low, lastSide] = [{ ...above }, { ...below }, 0];
  for (let step = 0; step < 200 && Math.abs(high.at - low.at) > tolerance; step++) {
    const at = low.at + ((high.at - low.at) * low.value) / (low.value - high.value);
    const value = f(at);
    if (value <= 0 && value > -PRECISION) return at;
    const side = value > 0 ? 1 : -1;
    if (side === lastSide) (value > 0 ? low : high).value /= 2;
    if (value > 0) high = { at, value };
    else low = { at, value };
    lastSide = side;
  }
  return low.at;
}
