/** Times the same work on both backends, and compares their answers. */
import {
  crossValidate,
  Design,
  describeHardware,
  type Progress,
  screen,
  screeningStudy,
  simulateExpression,
  stabilitySelection,
} from 'lassoscreen';
import { createReport, type Report, tabulate } from 'lassoscreen/reports';

export interface Size {
  n: number;
  p: number;
  /** Of the study, and pairs of subsamples. */
  runs: number;
}

type Backend = 'cpu' | 'gpu';

interface Task {
  name: string;
  /** What `run` returns. */
  compared: string;
  run(x: Design, y: number[], backend: Backend, runs: number): Promise<number[]>;
}

const seed = 1;
const TASKS: Task[] = [
  {
    name: 'One screening',
    compared: 'scores',
    async run(x, y, backend) {
      const { ranking, scores } = await screen(x, y, { backend });
      return Array.from({ length: x.p }, (_, j) => scores[ranking.indexOf(j)] ?? 0);
    },
  },
  {
    name: 'Cross-validation',
    compared: 'held-out errors',
    run: async (x, y, backend) => (await crossValidate(x, y, { backend, seed })).meanLoss,
  },
  {
    name: 'Stability selection',
    compared: 'frequencies',
    run: async (x, y, backend, pairs) =>
      (await stabilitySelection(x, y, { backend, seed, pairs, q: 5, cutoff: 0.9, assumption: 'none' })).frequencies,
  },
  {
    name: 'Method study',
    compared: 'performances',
    async run(x, _, backend, runs) {
      const { scenarios } = await screeningStudy(x, { backend, seed, runs, snr: [2], s0: [5] });
      return scenarios.flatMap(({ methods }) =>
        methods.flatMap(({ performance }) => performance.map((each) => each.performance)),
      );
    },
  },
];

/** As a share of the largest value. */
function difference(reference: number[], other: number[]): number {
  const largest = (values: number[]) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return largest(reference.map((value, k) => value - (other[k] ?? 0))) / largest(reference);
}

function simulate({ n, p }: Size) {
  const { x, y } = simulateExpression({ n, p });
  return [new Design(x), y] as const;
}

export async function benchmark(size: Size, onProgress: (progress: Progress) => void): Promise<Report> {
  const { gpu, threads, reason } = await describeHardware();
  const [data, tiny] = [simulate(size), simulate({ n: 20, p: 30, runs: 2 })];
  const total = TASKS.length * (gpu ? 2 : 1);
  let done = 0;
  async function time({ run }: Task, backend: Backend) {
    // Compiling is paid for once, and is not what this measures.
    await run(...tiny, backend, 2);
    const start = performance.now();
    const values = await run(...data, backend, size.runs);
    const seconds = (performance.now() - start) / 1000;
    onProgress({ done: ++done, total });
    return { values, seconds };
  }
  const rows = [];
  for (const task of TASKS) {
    const onCpu = await time(task, 'cpu');
    const onGpu = gpu && (await time(task, 'gpu'));
    const versus = onGpu && {
      gpu: onGpu.seconds,
      ratio: onCpu.seconds / onGpu.seconds,
      apart: difference(onCpu.values, onGpu.values),
    };
    rows.push({ ...task, cpu: onCpu.seconds, versus });
  }

  const compared = rows.flatMap(({ versus }) => versus ?? []);
  const wins = compared.filter(({ ratio }) => ratio > 1).length;
  const apart = Number((100 * Math.max(...compared.map((each) => each.apart))).toPrecision(2));
  const table = tabulate(rows, {
    task: ['task', ({ name }) => name],
    cpu_seconds: ['CPU, s', ({ cpu }) => cpu, 'thousandths'],
    gpu_seconds: ['GPU, s', ({ versus }) => versus?.gpu ?? null, 'thousandths'],
    speed_up: ['speed-up', ({ versus }) => versus?.ratio ?? null, 'thousandths'],
    difference: ['difference', ({ versus }) => versus?.apart ?? null, 'p'],
    compared: ['in', ({ versus, compared }) => versus && compared],
  });
  const warnings = gpu?.software
    ? ['This GPU is a software adapter that runs on the CPU, so its times say nothing about hardware']
    : [];
  const outcome = { backend: gpu ? ('gpu' as const) : ('cpu' as const), seed, warnings };
  return createReport(outcome, {
    title: 'CPU against GPU on this device',
    facts: [
      `Simulated expression: ${size.n} samples, ${size.p} variables`,
      `CPU: ${threads} threads`,
      `GPU: ${gpu?.name ?? 'none'}`,
    ],
    conclusion: gpu
      ? [
          `The GPU was faster at ${wins} of ${TASKS.length} tasks.`,
          `Its answers differ from the CPU's by at most ${apart}%.`,
        ]
      : [`Only the CPU was timed. ${reason}.`],
    tables: [
      {
        name: 'benchmark',
        title: 'Times',
        note: gpu ? 'A difference is the largest one, as a share of the largest value.' : undefined,
        ...table,
      },
    ],
  });
}
