import { heap } from '../../linalg/heap.ts';
import { kernels } from '../../linalg/kernels.ts';
import { largestByMagnitude } from '../../linalg/top-k.ts';
import type { Groups } from '../backend.ts';
import { RULES } from '../problem.ts';
import { Block, degreesOfFreedom, descendBlocks, extrapolateBlocks } from './block-descent.ts';
import { candidateThreshold, DRAFT_ERROR, type Draft, type Follower, LEAST_GOAL, type Solution } from './follower.ts';
import { buildGroupBasis, type GroupBasis } from './group-basis.ts';
import { GroupScanner } from './group-scanner.ts';
import { View } from './view.ts';
import { Member, WorkingSet } from './working-set.ts';

/** The group lasso with grpreg's objective (Breheny and Huang 2015). Its working set only grows. */
export class GroupLassoFollower implements Follower {
  readonly nullGradient: number;
  private readonly set: WorkingSet;
  private readonly basis: GroupBasis;
  private readonly scanner: GroupScanner;
  private readonly blocks: Block[] = [];
  /** 1 for the groups outside the working set that could enter it. */
  private readonly open: Uint8Array;
  private readonly leastWeight: number;
  private lastL1 = Number.NaN;
  private earlierL1 = Number.NaN;

  constructor(
    private readonly view: View,
    private readonly groups: Groups,
    private readonly tolerance: number,
    private readonly exactDf = false,
  ) {
    this.set = new WorkingSet(view);
    // Ranks need the digits that compressing loses.
    this.basis = heap.scoped(() =>
      buildGroupBasis(view.compressed ? new View(view.matrix, view.replicate, view.scaling) : view, groups),
    );
    this.scanner = new GroupScanner(view, groups, this.basis);
    const { ranks, weights } = this.basis;
    this.open = Uint8Array.from(ranks, (rank) => +(rank > 0));
    this.leastWeight = weights.reduce(
      (least, weight) => (weight > 0 ? Math.min(least, weight) : least),
      Number.MAX_VALUE,
    );
    this.admit([...weights.keys()].filter((group) => weights[group] === 0));
    descendBlocks(this.set, this.blocks, 0, LEAST_GOAL);
    const largest = this.scanner
      .exactPulls(this.set.residual, this.open)
      .reduce((most, pull) => Math.max(most, pull), 0);
    this.nullGradient = largest * this.leastWeight > 10 * LEAST_GOAL ? largest : 0;
  }

  solve(level: number, next: number, draft?: Draft): Solution {
    const { set, blocks } = this;
    const kkt = this.nullGradient > 0 ? this.optimise(level, next, draft) : 0;
    const active = blocks.filter((block) => block.norm > 0);
    const size = active.reduce((sum, block) => sum + block.members.length, 0);
    const df = this.exactDf ? degreesOfFreedom(set, active, level) : size;
    return { support: this.inColumns(active), size, df, residual: set.residual, kkt };
  }

  private optimise(l1: number, nextL1: number, draft?: Draft): number {
    const { set, blocks } = this;
    const scale = Math.max(l1, RULES.KKT_FLOOR * this.nullGradient);
    const allowance = Math.max(this.tolerance / 2, LEAST_GOAL) * scale;
    extrapolateBlocks(set, blocks, (l1 - this.lastL1) / (this.lastL1 - this.earlierL1));
    [this.earlierL1, this.lastL1] = [this.lastL1, l1];
    if (draft) this.admit(Array.from(draft.positions));
    descendBlocks(set, blocks, l1, allowance);
    for (let proven = draft && this.certifies(draft, l1); !proven; ) {
      const pulls = this.scanner.ceilings(set.residual, this.open);
      const strongest = largestByMagnitude(pulls, 16 + blocks.length);
      this.admit(strongest.filter((group) => pulls[group] > candidateThreshold(l1, nextL1)));
      proven = pulls[strongest[0]] <= l1;
      if (!proven) descendBlocks(set, blocks, l1, allowance);
    }
    return blocks.reduce((worst, block) => Math.max(worst, block.violation(l1)), 0) / scale;
  }

  private admit(wanted: number[]): void {
    const { view, basis } = this;
    for (const group of wanted) {
      if (!this.open[group]) continue;
      this.open[group] = 0;
      const members = Array.from(
        { length: basis.ranks[group] },
        (_, k) => new Member(k, heap.allocate(view.length), 1, 1, 1),
      );
      const positions = this.positionsOf(group);
      heap.scoped(() => {
        const { first, list } = heap.allocateVectors(positions.length, view.length);
        for (const [c, position] of positions.entries())
          if (view.norm(position) > 0) view.load(position, first + c * view.length);
        for (const [k, { column }] of members.entries()) {
          kernels.combine(list, positions.length, heap.copyOf(this.mapOf(group, k)), view.length, column);
        }
      });
      this.blocks.push(new Block(group, basis.weights[group], this.set.adopt(members)));
    }
  }

  /** Whether the residual is so near the draft's that no group outside its working set can violate. */
  private certifies({ positions, betas, rest }: Draft, l1: number): boolean {
    const drafted = new Map<Member, number>();
    for (const { group, members } of this.blocks) {
      const first = positions.indexOf(group);
      if (first >= 0) for (const [k, member] of members.entries()) drafted.set(member, betas[first + k]);
    }
    return rest + (this.set.distanceFrom((member) => drafted.get(member) ?? 0) + DRAFT_ERROR) / this.leastWeight <= l1;
  }

  /** The blocks' coefficients on their own columns, less the constant ones. */
  private inColumns(active: Block[]): Solution['support'] {
    const { positions, starts } = this.groups;
    const { maps, mapStarts } = this.basis;
    const support: Solution['support'] = [];
    for (const { group, members } of active) {
      const size = starts[group + 1] - starts[group];
      for (let c = 0; c < size; c++) {
        const position = positions[starts[group] + c];
        let beta = 0;
        for (let k = 0; k < members.length; k++) beta += maps[mapStarts[group] + k * size + c] * members[k].beta;
        if (this.view.norm(position) > 0) support.push({ position, beta });
      }
    }
    return support;
  }

  private positionsOf(group: number): Uint32Array {
    const { positions, starts } = this.groups;
    return positions.subarray(starts[group], starts[group + 1]);
  }

  /** The factors that make a group's basis vector `k` from its columns. */
  private mapOf(group: number, k: number): Float64Array {
    const size = this.groups.starts[group + 1] - this.groups.starts[group];
    const start = this.basis.mapStarts[group] + k * size;
    return this.basis.maps.subarray(start, start + size);
  }
}
