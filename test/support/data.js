import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import seedrandom from 'seedrandom';
import { SHARED } from './environment.js';

const loaded = new Map();

/** Read without the product's own reader. */
export function realData(name) {
  if (!loaded.has(name)) {
    const [, ...lines] = gunzipSync(readFileSync(new URL(`data/${name}.csv.gz`, SHARED)))
      .toString()
      .trim()
      .split('\n');
    const rows = lines.map((line) => line.split(',').map(Number));
    loaded.set(name, { x: rows.map((row) => row.slice(1)), y: rows.map((row) => row[0]) });
  }
  return loaded.get(name);
}

/** The cases of a reference file, each with its `x` and `y`. */
export function referenceCases(name) {
  const { cases } = JSON.parse(readFileSync(new URL(`reference/peers/${name}.json`, SHARED)));
  return cases.map((each) => {
    const { file, rows, columns, dropColumns, y } = each.data;
    const all = realData(file.split('.')[0]);
    const keptRows = rows ?? all.x.map((_, i) => i);
    const kept = columns ?? all.x[0].map((_, j) => j).filter((j) => !dropColumns?.includes(j));
    return { ...each, x: keptRows.map((i) => kept.map((j) => all.x[i][j])), y: y ?? keptRows.map((i) => all.y[i]) };
  });
}

export function normals(seed) {
  const uniform = seedrandom(String(seed));
  return () => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform());
}

/** Correlated columns of unequal means and scales. The first three drive the response. */
export function randomData(n, p, seed) {
  const normal = normals(seed);
  const x = Array.from({ length: n }, () => {
    const shared = normal();
    return Array.from({ length: p }, (_, j) => (j % 5) - 1 + (1 + (j % 3)) * (0.6 * shared + normal()));
  });
  return { x, y: x.map((row) => 3 + row[0] - (row[1] ?? 0) + (row[2] ?? 0) / 2 + normal()) };
}

export function dense({ indices, values }, p) {
  const all = new Array(p).fill(0);
  for (const [k, j] of Array.from(indices).entries()) all[j] = values[k];
  return all;
}

export function largestDifference(a, b) {
  if (a.length !== b.length) throw new Error(`Lengths differ: ${a.length} and ${b.length}`);
  return Array.from(a).reduce((largest, value, k) => Math.max(largest, Math.abs(value - b[k])), 0);
}
