/**
 * The double nearest to a decimal number, without making a string for `Number`, which would take most
 * of the time of reading a table. Each function returns NaN where it cannot be sure of the last bit.
 */

/** Those that a double holds exactly. */
const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** Any whole number of this many digits is exact in a double. */
export const EXACT_DIGITS = 15;

/**
 * `digits` · 10^power. One operation on exact values rounds correctly (Clinger 1990, "How to read
 * floating point numbers accurately").
 */
export function shortDecimal(digits: number, power: number): number {
  if (power < -22 || power > 22) return Number.NaN;
  return power < 0 ? digits / POWERS_OF_TEN[-power] : digits * POWERS_OF_TEN[power];
}

/** (`head` · 10^tailLength + `tail`) · 10^power, for the 16 to 19 digits that pandas and NumPy write. */
export function longDecimal(head: number, tail: number, tailLength: number, power: number): number {
  if (tailLength > 8 || power < -22 || power > 0) return Number.NaN;
  const shift = POWERS_OF_TEN[tailLength];
  const divisor = POWERS_OF_TEN[-power];
  const shifted = head * shift;
  const quotient = (shifted + tail) / divisor;
  const remainder = shifted - quotient * divisor + tail + productError(head, shift) - productError(quotient, divisor);
  const correction = remainder / divisor;
  const value = quotient + correction * (1 + 1e-9);
  return value === quotient + correction * (1 - 1e-9) ? value : Number.NaN;
}

/** What rounding takes from a·b (Dekker 1971, "A floating-point technique for extending the available precision"). */
function productError(a: number, b: number): number {
  const aHigh = upperHalf(a);
  const bHigh = upperHalf(b);
  return aHigh * bHigh - a * b + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

function upperHalf(value: number): number {
  const spread = value * (2 ** 27 + 1);
  return spread - (spread - value);
}
