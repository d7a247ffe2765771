/** Reads what `path/record.wgsl` writes. */
import type { Summaries, Summary } from '../backend.ts';
import type { Draft } from '../cpu/follower.ts';
import { NONE } from './structs.ts';

export interface DevicePath {
  steps: number;
  kkt: number;
  entries: Uint32Array;
  capacity: number;
  responseScale: number;
}

const asFloats = (words: Uint32Array) => new Float32Array(words.buffer, words.byteOffset, words.length);

/** The summaries that the device makes by itself. */
export const readers: { [S in Summary]?: (path: DevicePath) => Summaries[S] } = {
  counts({ steps, entries }) {
    const half = entries.length / 2;
    return { sizes: entries.subarray(0, steps), hits: entries.subarray(half, half + steps) };
  },

  losses({ steps, entries, responseScale }) {
    return { losses: Array.from(asFloats(entries).subarray(0, steps), (loss) => loss * responseScale ** 2) };
  },
};

export function readDrafts({ steps, entries, capacity }: DevicePath): Draft[] {
  const floats = asFloats(entries);
  return Array.from({ length: steps }, (_, step) => {
    const start = step * (2 + 2 * capacity) + 2;
    const slots = entries.subarray(start, start + entries[start - 2]);
    return {
      positions: slots.filter((position) => position !== NONE),
      betas: floats
        .subarray(start + capacity, start + capacity + slots.length)
        .filter((_, slot) => slots[slot] !== NONE),
      rest: floats[start - 1],
    };
  });
}
