import { columnOf, roundUp } from '../../data/matrix.ts';
import { heap } from '../../linalg/heap.ts';
import { kernels } from '../../linalg/kernels.ts';
import type { Solution } from './follower.ts';
import type { View } from './view.ts';

/** Predicts some rows of the design along a path. A column's values there are gathered when it first enters. */
export class HeldOutRows {
  private readonly length: number;
  private readonly columns = new Map<number, number>();
  private readonly predictors: number;

  constructor(
    private readonly view: View,
    private readonly rows: number[],
  ) {
    this.length = roundUp(rows.length, 4);
    this.predictors = heap.allocate(this.length);
  }

  /** Where the linear predictors are on the heap: on the data's scale, less the response's origin. */
  predict({ support, logistic }: Solution): number {
    const { length, predictors } = this;
    const columns = support.map(({ position }) => this.columns.get(position) ?? this.gather(position));
    const { top } = heap;
    const [list, factors] = [heap.allocateList(support.length), heap.reserve(support.length)];
    const { f64, i32 } = heap;
    for (let k = 0; k < support.length; k++) {
      i32[2 * list + k] = columns[k];
      f64[factors + k] = support[k].beta;
    }
    const intercept = logistic?.intercept ?? this.view.response.shift;
    for (let i = 0; i < length; i++) f64[predictors + i] = intercept;
    kernels.combine(list, support.length, factors, length, predictors);
    heap.top = top;
    return predictors;
  }

  private gather(position: number): number {
    const { view, rows } = this;
    const out = heap.allocate(this.length);
    const column = columnOf(view.matrix, view.columnAt(position));
    const [centre, scale] = [view.centre(position), view.response.scale / view.norm(position)];
    const { f64 } = heap;
    for (let i = 0; i < rows.length; i++) f64[out + i] = (column[rows[i]] - centre) * scale;
    this.columns.set(position, out);
    return out;
  }
}
