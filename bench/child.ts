/** Times one library call in a process of its own, so that its peak memory is its own too. */
import { readFileSync } from 'node:fs';
import * as library from '../src/index.ts';
import { loadDatasets } from './data.ts';
import { type Call, runCall } from './jobs.ts';
import { unpackSample } from './shapes.ts';
import { measure, type Timing } from './timing.ts';

export interface Request {
  call: Call;
  common: library.CommonOptions;
  /** The sample's file and shape, or for a study the folder of its designs. */
  file: string;
  n?: number;
  p?: number;
}

async function prepare({ call, common, file, n, p }: Request): Promise<() => Promise<Omit<Timing, 'seconds'>>> {
  if (n && p) {
    const sample = unpackSample(readFileSync(file).buffer, n, p);
    return () => runCall(library, call, sample, common);
  }
  const options = { ...common, ...call.options };
  if (call.name === 'mirrorStudy') return async () => ({ digest: (await library.mirrorStudy(options)).runs });
  if (call.name === 'zonalStudy')
    return () => library.zonalStudy(null, options).then(({ kkt, points }) => ({ kkt, digest: points }));
  const designs = (await loadDatasets(file)).datasets.map(({ design }) => design);
  return () => library.screeningStudy(designs, options).then(({ kkt, byDataset }) => ({ kkt, digest: byDataset }));
}

const timing = await measure(await prepare(JSON.parse(process.argv[2])));
console.log(JSON.stringify({ ...timing, megabytes: process.resourceUsage().maxRSS / 1024 }));
