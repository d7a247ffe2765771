/** `npm run bench`: every function beside its peer, on each backend and interface. docs/performance.md explains it. */
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { pathSeconds } from '../src/engine/cost.ts';
import { describeHardware } from '../src/index.ts';
import { openBrowser } from './browser.ts';
import type { Request } from './child.ts';
import { CLI, timeCommand, timeReading, writeCsv } from './command.ts';
import { loadDatasets } from './data.ts';
import { JOBS } from './jobs.ts';
import { peerVersions, timePeer } from './peer.ts';
import { makeSample, SHAPES, type Shape, unpackSample } from './shapes.ts';
import { studyCalls, timeStudyPeer } from './study.ts';
import { COLUMNS, disagreement, formatRows, type Row } from './table.ts';
import type { Timing } from './timing.ts';

const { values: flags } = parseArgs({
  options: {
    data: { type: 'string', default: process.env.DATA_DIR ?? '../shared/data' },
    only: { type: 'string', default: '' },
    columns: { type: 'string', default: COLUMNS.join() },
    budget: { type: 'string', default: '30' },
    runs: { type: 'string', default: '200' },
    json: { type: 'string' },
    'need-gpu': { type: 'boolean', default: false },
  },
});
/** A GPU's rows may be this many times the budget in CPU work. */
const GPU_REACH = 50;
/** Larger samples are not written as CSV, nor sent to the browser. */
const MOST_VALUES_AS_TEXT = 1e7;
/** The GPU's f32 losses and near-ties may move a result this far. */
const MOST_DISAGREEMENT = 0.02;

const hardware = await describeHardware();
const hasGpu = hardware.gpu !== null && !hardware.gpu.software;
if (flags['need-gpu'] && !hasGpu)
  throw new Error(`There is no hardware GPU. ${hardware.reason ?? 'The adapter is software'}`);
const wants = (column: (typeof COLUMNS)[number]) => flags.columns.split(',').includes(column);
const chosen = (job: string, data: string) => new RegExp(flags.only).test(`${job}: ${data}`);
const folder = await mkdtemp(join(tmpdir(), 'lassoscreen-bench-'));
const file = join(folder, 'sample.bin');
const csv = join(folder, 'sample.csv');
const browser = wants('browser') ? await openBrowser(folder) : null;
const rows: Row[] = [];

function timeLibrary(request: Omit<Request, 'common'>, onCpu: boolean): Partial<Row> {
  function run(column: (typeof COLUMNS)[number], common: Request['common']): Timing | null {
    const args = [fileURLToPath(new URL('child.js', import.meta.url)), JSON.stringify({ ...request, common })];
    return wants(column)
      ? JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8', maxBuffer: 2 ** 28 }))
      : null;
  }
  return {
    ...(onCpu && {
      oneCore: run('oneCore', { backend: 'cpu', threads: 1 }),
      allCores: run('allCores', { backend: 'cpu' }),
    }),
    ...(hasGpu && { gpu: run('gpu', { backend: 'gpu' }), auto: run('auto', {}) }),
  };
}

function add(row: Row): void {
  rows.push(row);
  console.error(formatRows([row]).split('\n')[1]);
}

async function timeShape(shape: Shape): Promise<void> {
  const { name: data, n, p } = shape;
  const load = (paths: number) => (paths * pathSeconds(n, p)) / Number(flags.budget);
  const jobs = JOBS.filter((job) => chosen(job.name, data) && load(job.paths(n, p)) <= (hasGpu ? GPU_REACH : 1));
  if (jobs.length === 0) return;
  await writeFile(file, await makeSample(shape, flags.data));
  const asText = n * p <= MOST_VALUES_AS_TEXT;
  const commands = asText && wants('command') && existsSync(CLI);
  if (commands) await writeCsv(csv, unpackSample((await readFile(file)).buffer, n, p));
  if (asText) await browser?.load(file, shape);
  for (const { name, paths, call, command, peer } of jobs) {
    const onCpu = load(paths(n, p)) <= 1;
    add({
      job: name,
      data,
      peer: peer && onCpu && wants('peer') ? timePeer(file, n, p, peer(n, p)) : null,
      ...timeLibrary({ call, file, n, p }, onCpu),
      command: command && commands ? await timeCommand(csv, command) : null,
      browser: asText && onCpu ? await browser?.time(call) : null,
    });
  }
}

async function timeStudies(): Promise<void> {
  const runs = Number(flags.runs);
  for (const [job, call] of Object.entries(studyCalls(runs))) {
    const data = call.name === 'screeningStudy' ? `8 designs, ${runs} runs` : 'defaults';
    if (!chosen(job, data)) continue;
    const designs = call.options.methods && wants('peer') ? (await loadDatasets(flags.data)).datasets : null;
    const peer =
      designs &&
      (await timeStudyPeer(
        designs.map(({ design }) => design),
        runs,
        file,
      ));
    add({ job, data, peer, ...timeLibrary({ call, file: flags.data }, true) });
  }
}

async function timeLargeCsv(): Promise<void> {
  const [n, p] = [1000, 21_000];
  if (!chosen('readTable', 'CSV') || !existsSync(CLI)) return;
  const data = Float64Array.from({ length: n * p }, (_, k) => Math.sin(k));
  await writeCsv(csv, {
    x: { data, shape: [n, p], order: 'column-major' },
    y: new Array(n).fill(1),
    classes: new Array(n).fill(0),
  });
  const { ours, bare } = await timeReading(csv);
  add({ job: 'readTable', data: `CSV of ${((await stat(csv)).size / 1e6).toFixed(0)} MB`, peer: bare, oneCore: ours });
}

try {
  for (const shape of SHAPES) await timeShape(shape);
  await timeStudies();
  await timeLargeCsv();
} finally {
  await browser?.close();
  await rm(folder, { recursive: true });
}

const machine = {
  cpu: `${cpus()[0].model}, ${hardware.threads} threads, Node ${process.version}`,
  gpu: hasGpu ? hardware.gpu?.name : 'not measured',
  peers: peerVersions(),
  data: existsSync(flags.data) ? flags.data : 'simulated in place of the real sets',
};
for (const [key, value] of Object.entries(machine)) console.log(`${key}: ${value}`);
console.log(`\n${formatRows(rows)}`);
const judged = rows.map((row) => ({ ...row, disagreement: disagreement(row) }));
if (flags.json)
  await writeFile(
    flags.json,
    JSON.stringify({ ...machine, rows: judged }, (key, value) => (key === 'digest' ? undefined : value), 2),
  );
for (const { job, data } of judged.filter((row) => (row.disagreement ?? 0) > MOST_DISAGREEMENT)) {
  console.error(`error: the GPU disagrees with the CPU on ${job}, ${data}`);
  process.exitCode = 1;
}
