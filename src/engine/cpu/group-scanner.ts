import { heap } from '../../linalg/heap.ts';
import type { Groups } from '../backend.ts';
import type { GroupBasis } from './group-basis.ts';
import { Sketcher } from './sketch.ts';
import type { View } from './view.ts';

/** Measures the pull of groups, the norm of their gradient over their weight, exactly or from above. */
export class GroupScanner {
  private readonly sketcher: Sketcher;
  private readonly everyPosition: number;
  private readonly rough: Float64Array;
  private readonly centres: Float64Array;
  private readonly inverseNorms: Float64Array;
  /** What an error of 1 in each product with the matrix's own columns can add to a group's pull. */
  private readonly magnifications: Float64Array;

  constructor(
    private readonly view: View,
    private readonly groups: Groups,
    private readonly basis: GroupBasis,
  ) {
    const { width } = view;
    this.sketcher = new Sketcher(view);
    this.everyPosition = heap.allocateList(width);
    [this.rough, this.centres, this.inverseNorms] = [0, 1, 2].map(() => new Float64Array(width));
    for (let j = 0; j < width; j++) {
      heap.i32[2 * this.everyPosition + j] = j;
      this.centres[j] = view.centre(j);
      this.inverseNorms[j] = view.norm(j) && 1 / view.norm(j);
    }
    this.magnifications = this.pullsOf(
      this.inverseNorms,
      basis.maps.map(Math.abs),
      Uint8Array.from(basis.weights, (weight) => +(weight > 0)),
    );
  }

  /** Groups that are not `open` get 0. */
  exactPulls(residual: number, open: Uint8Array): Float64Array {
    return this.pullsOf(this.view.products(residual), this.basis.maps, open);
  }

  /** Upper bounds, from the design's 16-bit copy. */
  ceilings(residual: number, open: Uint8Array): Float64Array {
    const { view, sketcher, rough, centres, inverseNorms, magnifications } = this;
    if (view.compressed) return this.exactPulls(residual, open);
    sketcher.multiply(residual, this.everyPosition, view.width);
    const { products, unit, sum, error } = sketcher;
    const { i32 } = heap;
    for (let j = 0; j < rough.length; j++)
      rough[j] = (i32[2 * products + j] * unit - centres[j] * sum) * inverseNorms[j];
    const pulls = this.pullsOf(rough, this.basis.maps, open);
    for (let group = 0; group < pulls.length; group++) if (open[group]) pulls[group] += error * magnifications[group];
    return pulls;
  }

  private pullsOf(products: Float64Array, maps: Float64Array, open: Uint8Array): Float64Array {
    const { positions, starts } = this.groups;
    const { ranks, weights, mapStarts } = this.basis;
    const pulls = new Float64Array(ranks.length);
    for (let group = 0; group < ranks.length; group++) {
      if (!open[group]) continue;
      let squares = 0;
      for (let k = 0, at = mapStarts[group]; k < ranks[group]; k++) {
        let gradient = 0;
        for (let j = starts[group]; j < starts[group + 1]; j++) gradient += maps[at++] * products[positions[j]];
        squares += gradient * gradient;
      }
      pulls[group] = Math.sqrt(squares) / weights[group];
    }
    return pulls;
  }
}
