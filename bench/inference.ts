/** `npm run bench:inference`: error rates, coverage and power on real designs. docs/which-method.md explains the table. */
import { parseArgs } from 'node:util';
import { matrixOf } from '../src/data/design.ts';
import { indices } from '../src/data/indices.ts';
import { RandomStream } from '../src/data/random.ts';
import {
  type Design,
  debiasedLasso,
  type Family,
  type Finding,
  type Interval,
  multiSplit,
  type Nodewise,
  nodewiseLasso,
  ridgeProjection,
  stabilitySelection,
} from '../src/index.ts';
import { loadDatasets } from './data.ts';
import { mean, mostVariable, percent, quantile, signalOn } from './simulation.ts';
import { formatTable } from './text-table.ts';

const { values: flags } = parseArgs({
  options: {
    data: { type: 'string', default: process.env.DATA_DIR ?? '../shared/data' },
    designs: { type: 'string', default: 'riboflavin|colon|leukemia' },
    methods: { type: 'string', default: '' },
    columns: { type: 'string', default: '500' },
    splits: { type: 'string', default: '50' },
    nulls: { type: 'string', default: '1000' },
    runs: { type: 'string', default: '200' },
    threads: { type: 'string' },
  },
});
const SNR = 8;
const threads = flags.threads ? Number(flags.threads) : undefined;

interface Outcome {
  findings: Pick<Finding, 'variable' | 'standIns'>[];
  unadjustedIntervals?: Interval[];
}

type Method = (design: Design, y: number[], seed: number) => Promise<Outcome>;

/** Each design's nodewise regressions serve all its runs. */
const nodewiseOf = new Map<Design, Promise<Nodewise>>();

async function splitting(design: Design, y: number[], seed: number, family: Family): Promise<Outcome> {
  const result = await multiSplit(design, y, { splits: Number(flags.splits), family, seed, threads });
  // The classes come from a threshold, so they have no true log-odds to cover.
  return {
    findings: result.findings,
    unadjustedIntervals: family === 'gaussian' ? result.unadjustedIntervals : undefined,
  };
}

const METHODS: Record<string, Method> = {
  multiSplit: (design, y, seed) => splitting(design, y, seed, 'gaussian'),
  async debiasedLasso(design, y, seed) {
    nodewiseOf.set(design, nodewiseOf.get(design) ?? nodewiseLasso(design, { seed: 1, threads }));
    return debiasedLasso(design, y, { nodewise: await nodewiseOf.get(design), seed, threads });
  },
  ridgeProjection: (design, y, seed) => ridgeProjection(design, y, { seed, threads }),
  stabilitySelection: (design, y, seed) => stabilitySelection(design, y, { seed, threads }),
  'logistic split': (design, y, seed) =>
    splitting(
      design,
      y.map((value) => Number(value > 0)),
      seed,
      'binomial',
    ),
};

/** Random actives with coefficients of ±1 for each standard deviation. */
async function simulate(design: Design, method: Method, actives: number, seed: number) {
  const random = new RandomStream(seed, `inference ${design.name}`, actives);
  const beta = new Map(Array.from(random.deal(indices(design.p), actives), (j) => [j, random.sign()]));
  const signal = signalOn(design, [...beta]);
  const sigma = actives > 0 ? Math.sqrt(mean(signal.map((value) => value ** 2))) / SNR : 1;
  const y = signal.map((value) => value + sigma * random.normal());
  const { findings, unadjustedIntervals: intervals } = await method(design, y, seed);
  const sets = findings.map(({ variable, standIns }) => [variable, ...standIns]);
  const { scales } = matrixOf(design);
  const coverage = (variables: number[]) =>
    variables.flatMap((j) => {
      const { lower = null, upper = null } = intervals?.[j] ?? {};
      const truth = (beta.get(j) ?? 0) / scales[j];
      return lower === null || upper === null ? [] : Number(lower <= truth && truth <= upper);
    });
  return {
    wrongVariable: Number(findings.some(({ variable }) => !beta.has(variable))),
    wrongSet: Number(sets.some((set) => !set.some((j) => beta.has(j)))),
    falseCount: findings.filter(({ variable }) => !beta.has(variable)).length,
    found: [...beta.keys()].map((j) => Number(findings.some(({ variable }) => variable === j))),
    sizes: sets.map((set) => set.length),
    activeCoverage: coverage([...beta.keys()]),
    inactiveCoverage: coverage(Array.from(indices(design.p)).filter((j) => !beta.has(j))),
  };
}

const header = ['method', 'design', 'actives', 'runs', 'wrong variable', 'wrong set', 'false per run', 'power'];
const rows = [[...header, 'set size: median', '90%', 'coverage: active', 'inactive']];
const { datasets } = await loadDatasets(flags.data);
for (const [name, method] of Object.entries(METHODS).filter(([name]) => new RegExp(flags.methods).test(name))) {
  for (const dataset of datasets.filter(({ design }) => new RegExp(flags.designs).test(design.name ?? ''))) {
    const design = mostVariable(dataset.design, Number(flags.columns));
    for (const actives of [5, 20, 0]) {
      const runs: Awaited<ReturnType<typeof simulate>>[] = [];
      while (runs.length < Number(actives > 0 ? flags.runs : flags.nulls)) {
        runs.push(await simulate(design, method, actives, runs.length));
      }
      if (runs.length === 0) continue;
      const all = (key: keyof (typeof runs)[0]) => runs.flatMap((run) => run[key]);
      rows.push([
        ...[name, design.name, actives, runs.length].map(String),
        percent(all('wrongVariable')),
        percent(all('wrongSet')),
        mean(all('falseCount')).toFixed(2),
        percent(all('found')),
        ...[0.5, 0.9].map((share) => String(quantile(all('sizes'), share) ?? '-')),
        percent(all('activeCoverage')),
        percent(all('inactiveCoverage')),
      ]);
      console.error(rows[rows.length - 1].join('  '));
    }
  }
}
console.log(formatTable(rows));
