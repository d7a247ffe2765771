/**
 * The compatibility constant, φ² = s·min ‖Z·β‖² over ‖β_S‖₁ = 1 and ‖β_R‖₁ ≤ 3, for columns Z of norm 1.
 *
 * With the signs on S fixed, Z·β ranges over a polytope whose vertices are a signed column of S plus
 * three times a signed column of R. Wolfe's algorithm (1976) finds its point nearest the origin. It
 * needs one pass over Z for each vertex tried, and its cost does not depend on the conditioning.
 */
import type { Matrix } from '../data/matrix.ts';
import { rankSeconds } from '../engine/cost.ts';
import { mapOnHeap } from '../engine/cpu/tiles.ts';
import { View } from '../engine/cpu/view.ts';
import type { Task } from '../engine/threads/pool.ts';
import { Cholesky } from '../linalg/cholesky.ts';
import { heap } from '../linalg/heap.ts';
import { kernels } from '../linalg/kernels.ts';
import { addScaled, dot } from '../linalg/least-squares.ts';

export interface CompatibilityProblem {
  support: number[];
  standardize: boolean;
}

export interface CompatibilityBounds {
  lower: number;
  upper: number;
  /** ‖Z·β‖²/‖β_S‖₂² at the best β, which bounds the restricted eigenvalue from above. */
  rayleigh: number;
}

const CONE = 3;
/** Up to this size all 2^(s−1) sign patterns are tried. Beyond it, signs are flipped while that helps. */
const MOST_EXACT = 10;
/** The search ends, with the bounds it has, after work worth about this long. */
const BUDGET_SECONDS = 20;
/** What a step spends on each entry of the corral's vertices. */
const ENTRY_SECONDS = 2e-9;
export const COMPATIBILITY_GAP = 1e-9;

interface Vertex {
  point: Float64Array;
  /** Its variable's place in the support. */
  member: number;
  weight: number;
}

/** The vertices whose mixture is the present point, with a factor of 11ᵀ + VᵀV. */
class Corral {
  /** Each point is kept at `place` on the heap. */
  readonly vertices: (Omit<Vertex, 'point'> & { place: number })[] = [];
  private readonly freePlaces: number[] = [];
  private readonly factor: Cholesky;
  private readonly scratch: number;
  private readonly list: number;

  /** `unit` is the size of the squared norms, which stands in for the 1. */
  constructor(
    private readonly length: number,
    private readonly unit: number,
  ) {
    this.factor = new Cholesky(length + 1);
    this.scratch = heap.allocate(length + 8);
    this.list = heap.allocateList(length + 8);
  }

  /** False if the vertices already span it, so that nothing more can be gained. */
  add({ point, member, weight }: Vertex): boolean {
    const { vertices, factor, scratch, unit, length } = this;
    const place = this.freePlaces.pop() ?? heap.reserve(length);
    heap.f64.set(point, place);
    kernels.dots(this.places(), vertices.length, place, length, scratch);
    for (const k of vertices.keys()) heap.f64[scratch + k] += unit;
    const pivot = factor.pivot(scratch, unit + dot(point, point));
    if (pivot < 1e-13 * unit || vertices.length > length) return false;
    factor.append(scratch, pivot);
    vertices.push({ place, member, weight });
    return true;
  }

  /** Moves toward the nearest point of the vertices' plane, dropping each vertex whose weight reaches zero. */
  settle(): Float64Array {
    const { vertices, factor, scratch, length } = this;
    for (let leaving = 0; leaving >= 0; ) {
      heap.f64.fill(1, scratch, scratch + vertices.length);
      factor.solve(scratch);
      const solved = heap.f64.slice(scratch, scratch + vertices.length);
      const total = solved.reduce((sum, value) => sum + value);
      const moves = vertices.map(({ weight }, k) => solved[k] / total - weight);
      let step = 1;
      leaving = -1;
      for (const [k, { weight }] of vertices.entries()) {
        if (weight + step * moves[k] < 0) [step, leaving] = [-weight / moves[k], k];
      }
      for (const [k, vertex] of vertices.entries()) vertex.weight += step * moves[k];
      if (leaving >= 0) {
        this.freePlaces.push(vertices.splice(leaving, 1)[0].place);
        factor.remove(leaving);
      }
    }
    return heap.scoped(() => {
      const mixture = heap.allocate(length);
      for (const [k, { weight }] of vertices.entries()) heap.f64[scratch + k] = weight;
      kernels.combine(this.places(), vertices.length, scratch, length, mixture);
      return heap.f64.slice(mixture, mixture + length);
    });
  }

  /** The list of the points, as the kernels take it. */
  private places(): number {
    for (const [k, { place }] of this.vertices.entries()) heap.i32[2 * this.list + k] = place;
    return this.list;
  }
}

class Search {
  best = { upper: Number.POSITIVE_INFINITY, rayleigh: Number.POSITIVE_INFINITY };
  private readonly view: View;
  private readonly scratch: number;
  private readonly members: Float64Array[];
  /** Each column's norm, and 0 for those of the support. */
  private readonly outsideNorms: Float64Array;
  private readonly unit: number;
  private readonly passSeconds: number;
  private secondsLeft = BUDGET_SECONDS;

  constructor(matrix: Matrix, { support, standardize }: CompatibilityProblem) {
    this.view = new View(matrix, { y: new Float64Array(matrix.n) }, { intercept: true, standardize: true });
    this.scratch = heap.allocate(this.view.length);
    this.outsideNorms = matrix.scales.map((scale) => (standardize ? Math.sign(scale) : scale));
    this.members = support.map((column) => this.column(column, this.outsideNorms[column]));
    this.unit = Math.max(...this.members.map((member) => dot(member, member)));
    for (const column of support) this.outsideNorms[column] = 0;
    this.passSeconds = rankSeconds(matrix.n, matrix.p, 'correlation');
  }

  /** Solves under one pattern of signs, or stops once it cannot beat the best. Returns its lower bound. */
  solve(signs: number[]): number {
    return heap.scoped(() => {
      const corral = new Corral(this.view.length, this.unit);
      corral.add({ ...this.extremeVertex(this.members[0], signs), weight: 1 });
      for (let lower = 0; ; ) {
        const point = corral.settle();
        this.secondsLeft -= ENTRY_SECONDS * corral.vertices.length * point.length;
        const value = dot(point, point);
        if (value < this.best.upper) this.record(value, corral);
        const vertex = this.extremeVertex(point, signs);
        // The whole polytope lies beyond the plane through that vertex.
        lower = Math.max(lower, value && Math.max(0, dot(point, vertex.point)) ** 2 / value);
        const decided = this.best.upper - lower <= 1e-3 * COMPATIBILITY_GAP * this.unit;
        if (decided || this.secondsLeft <= 0 || !corral.add(vertex)) return lower;
      }
    });
  }

  get finished(): boolean {
    return this.secondsLeft <= 0 || this.best.upper <= 1e-3 * COMPATIBILITY_GAP * this.unit;
  }

  private record(upper: number, { vertices }: Corral): void {
    const beta = new Float64Array(this.members.length);
    for (const { member, weight } of vertices) beta[member] += weight;
    this.best = { upper, rayleigh: Math.min(this.best.rayleigh, upper / dot(beta, beta)) };
  }

  /** The vertex that lies furthest against `direction`. */
  private extremeVertex(direction: Float64Array, signs: number[]): Vertex {
    const { members, outsideNorms, view, scratch } = this;
    this.secondsLeft -= this.passSeconds;
    const inside = members.map((column, k) => signs[k] * dot(column, direction));
    const member = inside.indexOf(Math.min(...inside));
    heap.f64.set(direction, scratch);
    const products = view.products(scratch);
    let [rival, pull] = [-1, 0];
    for (let j = 0; j < products.length; j++) {
      const each = Math.abs(products[j]) * outsideNorms[j];
      if (each > pull) [rival, pull] = [j, each];
    }
    const point = members[member].map((value) => signs[member] * value);
    if (rival >= 0) addScaled(point, -CONE * Math.sign(products[rival]), this.column(rival, outsideNorms[rival]));
    return { point, member, weight: 0 };
  }

  private column(column: number, norm: number): Float64Array {
    this.view.load(column, this.scratch, norm);
    return heap.f64.slice(this.scratch, this.scratch + this.view.length);
  }
}

function boundCompatibility(matrix: Matrix, problem: CompatibilityProblem): CompatibilityBounds {
  const s = problem.support.length;
  const search = new Search(matrix, problem);
  let lower = 0;
  if (s <= MOST_EXACT) {
    lower = Number.POSITIVE_INFINITY;
    for (let pattern = 0; pattern < 2 ** (s - 1); pattern++) {
      const signs = problem.support.map((_, k) => 1 - 2 * ((pattern >> k) & 1));
      lower = pattern > 0 && search.finished ? 0 : Math.min(lower, search.solve(signs));
    }
  } else {
    const signs = problem.support.map(() => 1);
    search.solve(signs);
    for (let k = 0, failures = 0; failures < s && !search.finished; k = (k + 1) % s) {
      const before = search.best.upper;
      signs[k] *= -1;
      search.solve(signs);
      failures = search.best.upper < before * (1 - 1e-6) ? 0 : failures + 1;
      if (failures > 0) signs[k] *= -1;
    }
  }
  const { upper, rayleigh } = search.best;
  return { lower: s * Math.min(lower, upper), upper: s * upper, rayleigh };
}

export const compatibilityTask: Task<null, CompatibilityProblem, CompatibilityBounds> = {
  name: 'compatibility',
  run: (matrix, _, problems) => mapOnHeap(matrix, problems, (problem) => boundCompatibility(matrix, problem)),
};
