import { Design, type DesignInput, matrixOf, toDesign } from '../data/design.ts';
import { OptionError } from '../data/errors.ts';
import { isList } from '../data/input.ts';
import { list, numberWhere, oneOf, parseOptions, positive, v, wholeNumber } from '../data/options.ts';
import { worstKkt } from '../engine/problem.ts';
import { type CommonOptions, type CommonResult, commonOptions, Session } from '../engine/session.ts';
import { runTask } from '../engine/threads/pool.ts';
import { methodSeconds, PAPER_METHODS, SCREENING_METHODS, type ScreeningMethod } from '../estimators/methods.ts';
import { averagePerformance, meanCurve, type Performance, performanceAt, type RocCurve } from './performance.ts';
import {
  CORRELATIONS,
  combineSettings,
  drawSeconds,
  drawTask,
  type RunRange,
  type SettingValues,
  type StudySetting,
  unpackDraws,
} from './scenario.ts';
import { traceMethods } from './traces.ts';

/** `p`, `snr`, `s0` and `corr` list values to combine. Their defaults give the paper's 16 settings. */
export interface ScreeningStudyOptions extends CommonOptions, SettingValues {
  /** Exactly these settings, instead of combinations. */
  settings?: readonly StudySetting[];
  /** Default: the paper's five. */
  methods?: readonly ScreeningMethod[];
  /** Simulated data sets in each scenario. Default: 200. */
  runs?: number;
  /** The model sizes to judge at, as shares of n. Default: 0.5 and 0.9. */
  limits?: readonly number[];
}

export interface MethodScore {
  method: ScreeningMethod;
  /** One for each of `limits`. */
  performance: Performance[];
}

/** One design under one setting. */
export interface ScenarioResult extends StudySetting {
  dataset: string;
  n: number;
  /** Each curve ends at its first point on or past the largest limit, or where the method does. */
  methods: (MethodScore & { curve: RocCurve })[];
}

export interface ScreeningStudyResult extends CommonResult {
  scenarios: ScenarioResult[];
  /** Averages over the designs. */
  bySetting: (StudySetting & { methods: MethodScore[] })[];
  /** Averages over the settings. */
  byDataset: { dataset: string; n: number; methods: MethodScore[] }[];
  runs: number;
  seed: number;
  /** The largest relative optimality violation in any path. */
  kkt: number;
}

const MOST_RUNS = 20_000;
/** Column numbers held for one batch of scenarios, and for one scenario at the very most. */
const BATCH_CELLS = 2 ** 21;
const MOST_CELLS = 2 ** 28;
/** Batches in progress at once, so that drawing, solving and summing up overlap. */
const BATCHES_AT_ONCE = 3;
const RUNS_PER_RANGE = 100;

const setting = v.strictObject({ p: wholeNumber(1), snr: positive, s0: wholeNumber(1), corr: oneOf(CORRELATIONS) });
const limit = numberWhere('a share of n, above 0 and at most 2', (value) => value > 0 && value <= 2);
const schema = v.strictObject({
  ...commonOptions,
  settings: v.optional(list(setting)),
  p: v.optional(list(setting.entries.p)),
  snr: v.optional(list(setting.entries.snr)),
  s0: v.optional(list(setting.entries.s0)),
  corr: v.optional(list(setting.entries.corr)),
  methods: v.optional(list(oneOf(SCREENING_METHODS)), PAPER_METHODS),
  runs: v.optional(wholeNumber(1, MOST_RUNS), 200),
  limits: v.optional(list(limit), [0.5, 0.9]),
});

type Plan = v.InferOutput<typeof schema>;

interface Dataset {
  design: Design;
  name: string;
}

/**
 * Compares screening methods on real designs with simulated responses (Bühlmann and Mandozzi 2014):
 * which method finds the active variables, and how many variables must be kept?
 */
export async function screeningStudy(
  designs: DesignInput | readonly DesignInput[],
  options: ScreeningStudyOptions = {},
): Promise<ScreeningStudyResult> {
  const plan = parseOptions(schema, options);
  const methods = [...new Set(plan.methods)];
  const { runs, seed } = plan;
  const datasets = readDatasets(designs);
  const narrowest = Math.min(...datasets.map(({ design }) => usableColumns(design)));
  if (plan.settings && (plan.p || plan.snr || plan.s0 || plan.corr)) {
    throw new OptionError('Give either settings, or lists of p, snr, s0 and corr to combine, but not both');
  }
  const settings = plan.settings ?? combineSettings(plan, narrowest);
  for (const dataset of datasets) checkSettings(settings, dataset, runs);

  let seconds = 0;
  for (const { design } of datasets) {
    for (const { p } of settings) for (const method of methods) seconds += runs * methodSeconds(method, design.n, p);
  }
  const replicates = datasets.length * settings.length * runs * methods.length;
  const session = await Session.open(plan, { replicates, seconds, hostShare: 0.02 });
  for (const { design, name } of datasets) {
    const { length } = design.constantColumns;
    if (length > 0) session.warn(`${name} has ${length} constant ${length > 1 ? 'columns' : 'column'}, never drawn`);
  }

  const table = datasets.map(() => new Array<ScenarioResult>(settings.length));
  const queue = datasets.flatMap((_, d) => batchesOf(settings, runs).map((members) => ({ d, members })));
  let kkt = 0;
  async function work(): Promise<void> {
    for (let next = queue.shift(); next; next = queue.shift()) {
      const { d, members } = next;
      const batch = members.map((s) => settings[s]);
      const result = await runScenarios(datasets[d], batch, { ...plan, methods }, session);
      for (const [k, s] of members.entries()) table[d][s] = result.scenarios[k];
      kkt = Math.max(kkt, result.kkt);
    }
  }
  await Promise.all(Array.from({ length: BATCHES_AT_ONCE }, work)).finally(() => queue.splice(0));

  return {
    scenarios: table.flat(),
    bySetting: settings.map((each, s) => ({ ...each, methods: averageScores(table.map((row) => row[s])) })),
    byDataset: datasets.map(({ name, design }, d) => ({
      dataset: name,
      n: design.n,
      methods: averageScores(table[d]),
    })),
    runs,
    seed,
    kkt,
    ...session.outcome(kkt),
  };
}

function readDatasets(input: DesignInput | readonly DesignInput[]): Dataset[] {
  // An array of rows is one design; an array of anything else is several.
  const first = Array.isArray(input) ? input[0] : undefined;
  const several = first instanceof Design || isList(first?.data) || isList(first?.[0]);
  const datasets = ((several ? input : [input]) as DesignInput[]).map((x, index) => {
    const design = toDesign(x);
    return { design, name: design.name ?? `design ${index + 1}` };
  });
  const repeated = datasets.find(({ name }, index) => datasets.findIndex((other) => other.name === name) < index);
  if (repeated) throw new OptionError(`Two designs are named ${repeated.name}; each needs its own name`);
  return datasets;
}

function usableColumns(design: Design): number {
  return design.p - design.constantColumns.length;
}

function checkSettings(settings: StudySetting[], { design, name }: Dataset, runs: number): void {
  const usable = usableColumns(design);
  for (const { p, s0 } of settings) {
    if (p > usable) throw new OptionError(`p is ${p}, but ${name} has only ${usable} columns that vary`);
    if (s0 >= p) throw new OptionError(`s0 must be less than p, but s0 is ${s0} and p is ${p}`);
    if (runs * p > MOST_CELLS) throw new OptionError(`runs times p must be at most ${MOST_CELLS}, but is ${runs * p}`);
  }
}

/** Groups the settings' indices into batches that share p, and so a λ grid, and fit the memory budget. */
function batchesOf(settings: StudySetting[], runs: number): number[][] {
  const batches: number[][] = [];
  for (const [index, { p }] of settings.entries()) {
    const open = batches.find(
      (batch) => settings[batch[0]].p === p && (batch.length + 1) * runs * Math.max(p, 250) <= BATCH_CELLS,
    );
    if (open) open.push(index);
    else batches.push([index]);
  }
  return batches;
}

async function runScenarios({ design, name }: Dataset, settings: StudySetting[], plan: Plan, session: Session) {
  const { runs, seed, limits, methods, tolerance } = plan;
  const matrix = matrixOf(design);
  const { n } = matrix;
  const ranges: RunRange[] = [];
  for (const setting of settings) {
    for (let first = 0; first < runs; first += RUNS_PER_RANGE) {
      ranges.push({ setting, first, count: Math.min(RUNS_PER_RANGE, runs - first) });
    }
  }
  const packed = await runTask(
    drawTask,
    matrix,
    { seed, dataset: name },
    ranges,
    (range) => drawSeconds(n, range),
    session.quiet,
  );
  const draws = packed.flatMap((each, k) => unpackDraws(each, ranges[k], n));
  const scenarios = settings.map((_, s) => draws.slice(s * runs, (s + 1) * runs));

  const request = { matrix, p: settings[0].p, scenarios, size: Math.max(...limits) * n, tolerance, session };
  const traced = await traceMethods(request, methods);
  return {
    kkt: worstKkt(traced.flat()),
    scenarios: settings.map((setting, s): ScenarioResult => {
      const scores = methods.map((method, m) => {
        const { traces, steps } = traced[m][s];
        const curve = meanCurve(traces, setting.s0, steps);
        return { method, curve, performance: limits.map((each) => performanceAt(traces, curve, setting.s0, n, each)) };
      });
      return { dataset: name, n, ...setting, methods: scores };
    }),
  };
}

export function averageScores(scenarios: ScenarioResult[]): MethodScore[] {
  return scenarios[0].methods.map(({ method, performance }, m) => ({
    method,
    performance: performance.map((_, k) => averagePerformance(scenarios.map((each) => each.methods[m].performance[k]))),
  }));
}
