import { randomSeed } from '../data/random.ts';
import {
  type Design,
  type MethodScore,
  type ScreeningStudyOptions,
  type ScreeningStudyResult,
  screeningStudy,
} from '../index.ts';
import { type Dataset, type DatasetOptions, type Table, toDataset } from '../io/index.ts';
import { performanceFigure, rocFigure } from '../plots/study-figures.ts';
import { combineSettings } from '../studies/scenario.ts';
import { averageScores } from '../studies/screening.ts';
import { type Contents, count, createReport, type Outcome, type Report, sizeOf } from './report.ts';
import { METHOD_NAMES } from './screen.ts';
import { studyTables } from './study-tables.ts';
import { type Fields, tabulate } from './table.ts';

/** A study simulates its responses, so a table's own, which is `y` unless it is named, is only left out. */
export async function toStudyDataset(table: Table, options: DatasetOptions = {}): Promise<Dataset> {
  const { response, case: _, ignore = [], ...rest } = options;
  const variables = (rest.transpose ?? table.transposed) ? table.rowNames : table.columnNames;
  const left = response ?? (variables?.includes('y') ? 'y' : null);
  const data = await toDataset(table, { ...rest, ignore: left === null ? ignore : [...ignore, left] });
  return { ...data, response: left };
}

/** A report on a study of these data sets. */
export function studyReport(datasets: readonly Dataset[], result: Outcome, contents: Contents): Report {
  const notes = datasets.flatMap(({ x, response, notes }) => [
    `${x.name ?? 'The design'}: ${sizeOf(x)}${response === null ? '' : `, response ${response} left out`}`,
    ...notes,
  ]);
  const whole = { notes, ...result, warnings: [...datasets.flatMap((each) => each.warnings), ...result.warnings] };
  return createReport(whole, { ...contents, facts: [...notes, ...(contents.facts ?? [])] });
}

function describeStudy(datasets: readonly Dataset[], result: ScreeningStudyResult): Report {
  const { scenarios, byDataset, runs } = result;
  const overall = averageScores(scenarios);
  const limits = overall[0].performance.map(({ limit }) => limit);
  const conclusion = limits.map((limit, k) => {
    const [best, next] = overall
      .toSorted((a, b) => b.performance[k].performance - a.performance[k].performance)
      .map(({ method, performance }) => ({
        name: method,
        score: performance[k].performance.toFixed(1),
      }));
    const lead = next
      ? `leads with ${best.score}, followed by ${next.name} with ${next.score}`
      : `scores ${best.score}`;
    return `Keeping up to ${limit}n variables, ${best.name} ${lead}.`;
  });
  const fields = limits.map(
    (limit, k): Fields<MethodScore> => ({
      [`performance_${limit}`]: [`keeping ${limit}n`, ({ performance }) => performance[k].performance, 'tenths'],
      [`se_${limit}`]: ['±', ({ performance }) => performance[k].standardError, 'tenths'],
      [`containment_${limit}`]: ['all actives kept', ({ performance }) => performance[k].containment, 'percent'],
    }),
  );
  const legend = `The methods are ${overall.map(({ method }) => `${method}: ${METHOD_NAMES[method]}`).join('; ')}.`;
  const summary = {
    name: 'overall',
    title: 'Averages over all scenarios',
    note: `Performance is the area under the ROC curve, in percent of a perfect method's, with its standard error. ${legend}`,
    ...tabulate<MethodScore>(
      overall,
      Object.assign({ method: ['method', ({ method }: MethodScore) => method] }, ...fields),
    ),
  };
  const several = byDataset.length > 1;
  const curves = byDataset.map(({ dataset }, d) => ({
    ...rocFigure(scenarios.filter((each) => each.dataset === dataset)),
    ...(several && { name: `roc-${d + 1}` }),
  }));
  return studyReport(datasets, result, {
    title: 'Screening methods compared',
    facts: [`${count(scenarios.length, 'scenario')} of ${count(runs, 'run')}, with simulated responses`],
    conclusion,
    tables: [summary, ...studyTables(result)],
    figures: [...curves, performanceFigure(result), ...(several ? [performanceFigure(result, 'dataset')] : [])],
  });
}

export interface StudyRequest extends ScreeningStudyOptions {
  /** Runs the settings one after another, and is given the report so far after each but the last. */
  onPartial?: (report: Report) => void;
}

/** The study of the settings of all these parts. Draws depend on their setting alone, so it is what one call gives. */
function joinStudies(parts: ScreeningStudyResult[]): ScreeningStudyResult {
  const scenariosOf = (d: number) => parts.map((part) => part.scenarios[d]);
  const { byDataset } = parts[0];
  return {
    ...parts[0],
    scenarios: byDataset.flatMap((_, d) => scenariosOf(d)),
    bySetting: parts.flatMap((part) => part.bySetting),
    byDataset: byDataset.map((each, d) => ({ ...each, methods: averageScores(scenariosOf(d)) })),
    kkt: Math.max(...parts.map((part) => part.kkt)),
    backend: parts.some((part) => part.backend === 'gpu') ? 'gpu' : 'cpu',
    warnings: [...new Set(parts.flatMap((part) => part.warnings))],
  };
}

async function* studyInSteps(designs: Design[], options: ScreeningStudyOptions) {
  const { p, snr, s0, corr, settings: given, seed = randomSeed(), onProgress, ...rest } = options;
  const narrowest = Math.min(...designs.map((x) => x.p - x.constantColumns.length));
  const settings = given ?? combineSettings({ p, snr, s0, corr }, narrowest);
  const parts: ScreeningStudyResult[] = [];
  for (const [k, setting] of settings.entries()) {
    const part = await screeningStudy(designs, {
      ...rest,
      seed,
      settings: [setting],
      onProgress: ({ done, total }) => onProgress?.({ done: k * total + done, total: settings.length * total }),
    });
    parts.push(part);
    yield { result: joinStudies(parts), last: parts.length === settings.length };
  }
}

export async function reportStudy(datasets: readonly Dataset[], request: StudyRequest = {}): Promise<Report> {
  const { onPartial, ...options } = request;
  const designs = datasets.map(({ x }) => x);
  for await (const { result, last } of onPartial ? studyInSteps(designs, options) : []) {
    if (last) return describeStudy(datasets, result);
    onPartial?.(describeStudy(datasets, result));
  }
  return describeStudy(datasets, await screeningStudy(designs, options));
}
