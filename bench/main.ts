/** `npm run bench`: the CPU, the GPU and glmnet in one table. docs/performance.md explains it. */
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { formatTable } from '../src/cli/terminal.ts';
import { describeHardware } from '../src/index.ts';
import { hugeCases, pathCases, selectionCases, studyCases } from './cases.ts';
import { loadDatasets } from './data.ts';
import { glmnetVersion, type Measurement } from './peer.ts';

const { values: flags } = parseArgs({
  options: {
    data: { type: 'string', default: process.env.DATA_DIR ?? '../shared/data' },
    runs: { type: 'string', default: '200' },
    only: { type: 'string', default: '' },
  },
});

/** Calls that take longer than this are timed once, warm-up included, since it no longer matters. */
const LONG_SECONDS = 10;

/** The median time of repeated calls, after a warm-up. */
async function measure(run: () => Promise<{ kkt: number }>): Promise<Measurement> {
  const times: number[] = [];
  for (let total = 0; ; ) {
    const started = performance.now();
    const { kkt } = await run();
    times.push((performance.now() - started) / 1000);
    total += times[times.length - 1];
    if (times[0] > LONG_SECONDS) return { seconds: times[0], kkt };
    const warm = times.slice(1).sort((a, b) => a - b);
    if (warm.length >= 3 && total > 1) return { seconds: warm[warm.length >> 1], kkt };
  }
}

function time(measurement?: Measurement): string {
  if (!measurement) return '-';
  const { seconds } = measurement;
  return seconds < 1 ? `${(1000 * seconds).toPrecision(3)} ms` : `${seconds.toPrecision(3)} s`;
}

const { threads, gpu } = await describeHardware();
const peerVersion = glmnetVersion();
const { datasets, source } = await loadDatasets(flags.data);
const hasGpu = gpu !== null && !gpu.software;
console.log(`CPU: ${cpus()[0].model}, ${threads} threads. Node ${process.version}`);
console.log(`GPU: ${hasGpu ? gpu.name : `not measured (${gpu ? 'the adapter is software' : 'none'})`}`);
console.log(`glmnet: ${peerVersion ?? 'not installed'}. Study data: ${source}\n`);

const rows = [
  ['', 'glmnet, 1 core', 'CPU, 1 core', 'speed-up', `CPU, ${threads} cores`, 'GPU', 'kkt: glmnet', 'CPU', 'GPU'],
];
const cases = [
  ...studyCases(
    datasets.map(({ design }) => design),
    Number(flags.runs),
  ),
  ...pathCases,
  ...selectionCases(datasets.find(({ design }) => design.name === 'riboflavin') ?? datasets[0]),
  ...(flags.only || hasGpu ? hugeCases : []),
];
for (const { name, prepare } of cases) {
  if (!new RegExp(flags.only).test(name)) continue;
  if (process.stderr.isTTY) console.error(name);
  const { run, peer } = prepare();
  const theirs = peerVersion ? peer?.() : undefined;
  const one = await measure(() => run({ backend: 'cpu', threads: 1 }));
  const all = await measure(() => run({ backend: 'cpu' }));
  const device = hasGpu ? await measure(() => run({ backend: 'gpu' })) : undefined;
  const speedUp = theirs ? `${(theirs.seconds / one.seconds).toFixed(1)}×` : '-';
  const accuracy = [theirs, one, device].map((each) => each?.kkt.toExponential(0) ?? '-');
  rows.push([name, time(theirs), time(one), speedUp, time(all), time(device), ...accuracy]);
}
console.log(formatTable(rows));
