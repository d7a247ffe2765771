import alea from 'seedrandom/lib/alea.js';

/** A fresh seed, for calls that were given none. Results report it. */
export function randomSeed(): number {
  return crypto.getRandomValues(new Uint32Array(1))[0];
}

/** The random numbers of one replicate. They depend on nothing but the seed, the purpose and the index. */
export class RandomStream {
  /** Uniform on [0, 1). */
  readonly uniform: () => number;

  constructor(seed: number, purpose: string, index: number) {
    this.uniform = alea(`${seed}:${purpose}:${index}`);
  }

  /** Uniform on 0, …, count − 1. */
  below(count: number): number {
    return Math.floor(this.uniform() * count);
  }

  sign(): number {
    return this.uniform() < 0.5 ? -1 : 1;
  }

  /** Standard normal, by the Box–Muller transform. */
  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }

  /** Moves a sample without replacement, in random order, to the first `count` places of `deck`. */
  deal(deck: Uint32Array, count: number): Uint32Array {
    for (let i = 0; i < count; i++) {
      const other = i + this.below(deck.length - i);
      const card = deck[other];
      deck[other] = deck[i];
      deck[i] = card;
    }
    return deck.subarray(0, count);
  }
}
