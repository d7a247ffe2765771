/** `npm run bench:selection`: how well `selectModel` chooses. docs/selection.md explains the tables. */
import { parseArgs } from 'node:util';
import { indices } from '../src/data/indices.ts';
import { RandomStream } from '../src/data/random.ts';
import { Design, groupLasso, lasso, predict, type SelectionResult, selectModel } from '../src/index.ts';
import { indexOfLeast } from '../src/selection/criteria.ts';
import { autoregressive, loadDatasets } from './data.ts';
import { mean, percent, quantile, signalOn } from './simulation.ts';
import { formatTable } from './text-table.ts';

const { values: flags } = parseArgs({
  options: {
    data: { type: 'string', default: process.env.DATA_DIR ?? '../shared/data' },
    runs: { type: 'string', default: '200' },
    only: { type: 'string', default: '' },
  },
});
const runs = Number(flags.runs);

/** Signal from the design's standardised columns, plus standard normal noise. */
function respond(design: Design, coefficients: [column: number, value: number][], random: RandomStream) {
  const signal = signalOn(design, coefficients);
  return { signal, y: signal.map((value) => value + random.normal()) };
}

/** 200 × 400, with Laplace coefficients of scale 5 on columns of norm 1. */
async function generalDesign(correlation: number, groupSize: number, actives: number) {
  const [n, p] = [200, 400];
  const design = new Design(autoregressive(n, p, correlation, new RandomStream(1, 'design', groupSize)));
  const groups = indices(p).map((j) => j / groupSize);
  const model = groupSize > 1 ? { groups } : { intercept: false };
  const ratios: number[][] = [[], [], []];
  const sigmas: number[] = [];
  for (let seed = 0; seed < runs; seed++) {
    const random = new RandomStream(seed, 'general', groupSize);
    const active = random.deal(indices(p / groupSize), actives);
    const laplace = () => (-5 * random.sign() * Math.log(1 - random.uniform())) / Math.sqrt(n);
    const columns = Array.from(indices(p)).filter((j) => active.includes(groups[j]));
    const { signal, y } = respond(
      design,
      columns.map((j) => [j, laplace()]),
      random,
    );
    const known = await selectModel(design, y, { ...model, sigma: 1, seed });
    const estimated = await selectModel(design, y, { ...model, seed });

    const { lambdas, cp } = known.curves;
    const options = { lambdas, refit: true };
    const path = await (groupSize > 1
      ? groupLasso(design, y, { ...options, groups })
      : lasso(design, y, { ...options, ...model }));
    const losses: number[] = [];
    for (const lambda of lambdas)
      losses.push(mean((await predict(path, design, { lambda })).map((value, i) => (value - signal[i]) ** 2)));
    for (const [k, index] of [indexOfLeast(cp), known.index, estimated.index].entries()) {
      ratios[k].push(losses[index] / Math.min(...losses));
    }
    sigmas.push(estimated.sigma);
  }
  const withError = (values: number[]) => {
    const centre = mean(values);
    return `${centre.toFixed(2)} ± ${Math.sqrt(mean(values.map((value) => (value - centre) ** 2)) / (runs - 1)).toFixed(2)}`;
  };
  return [
    `ρ = ${correlation}${groupSize > 1 ? `, groups of ${groupSize}` : ''}`,
    ...ratios.map(withError),
    quantile(sigmas, 0.5).toFixed(2),
  ];
}

/** Pure noise, then three variables whose effects are each three times the noise. */
async function realDesign(design: Design) {
  const noise: SelectionResult[] = [];
  const planted: SelectionResult[] = [];
  const found: number[] = [];
  for (let seed = 0; seed < runs; seed++) {
    const random = new RandomStream(seed, design.name as string, 0);
    noise.push(await selectModel(design, respond(design, [], random).y, { seed }));
    const actives = Array.from(random.deal(indices(design.p), 3));
    const result = await selectModel(
      design,
      respond(
        design,
        actives.map((j) => [j, 3 * random.sign()]),
        random,
      ).y,
      { seed },
    );
    const kept = [result.selected, ...result.identical].flat();
    found.push(mean(actives.map((j) => +kept.includes(j))));
    planted.push(result);
  }
  const sigma = (results: SelectionResult[]) =>
    quantile(
      results.map((each) => each.sigma),
      0.5,
    ).toFixed(2);
  const size = String(
    quantile(
      planted.map(({ selected }) => selected.length),
      0.5,
    ),
  );
  return [
    design.name,
    percent(noise.map(({ selected }) => +(selected.length <= 5))),
    sigma(noise),
    percent(found),
    size,
    sigma(planted),
  ];
}

if (flags.only !== 'real') {
  const rows = [await generalDesign(0.5, 1, 15), await generalDesign(0.9, 1, 15), await generalDesign(0.5, 4, 5)];
  console.log(`Loss over the best size's, ${runs} runs`);
  console.log(
    formatTable([['design', 'naive Cp', 'corrected, σ known', 'corrected, σ estimated', 'median σ'], ...rows]),
  );
}
if (flags.only !== 'general') {
  const { datasets, source } = await loadDatasets(flags.data);
  const rows = [];
  for (const { design } of datasets) rows.push(await realDesign(design));
  console.log(`\nDefault options on ${source}, ${runs} runs`);
  console.log(
    formatTable([
      ['design', 'noise: at most 5 kept', 'median σ', 'planted: found', 'median kept', 'median σ'],
      ...rows,
    ]),
  );
}
