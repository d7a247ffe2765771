import { heap } from './heap.ts';
import { kernels } from './kernels.ts';

/** A positive definite matrix A, known by what it does to vectors on the heap. */
export interface Operator {
  size: number;
  /** out ← A·vector */
  multiply(vector: number, out: number): void;
  /** out ← roughly A⁻¹·vector */
  precondition?(vector: number, out: number): void;
}

/**
 * Solves A·solution = remainder until the norm of what is left in `remainder` is at most `goal`.
 * The caller frees what this puts on the heap.
 */
export function conjugateGradients(operator: Operator, remainder: number, goal: number, mostIterations: number) {
  const { size } = operator;
  const scaled = operator.precondition ? heap.allocate(size) : remainder;
  const solution = heap.allocate(size);
  const direction = heap.allocate(size);
  const image = heap.reserve(size);
  let progress = Number.POSITIVE_INFINITY;
  let iterations = 0;
  for (; iterations < mostIterations && kernels.dot(remainder, remainder, size) > goal * goal; iterations++) {
    operator.precondition?.(remainder, scaled);
    const next = kernels.dot(remainder, scaled, size);
    kernels.addScaled(scaled, next / progress, direction, size, direction);
    progress = next;
    operator.multiply(direction, image);
    const length = progress / kernels.dot(direction, image, size);
    if (!(length > 0 && length < 1e14)) break;
    kernels.addScaled(solution, length, direction, size, solution);
    kernels.addScaled(remainder, -length, image, size, remainder);
  }
  return { solution, iterations };
}
