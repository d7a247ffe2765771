import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { crossValidate, groupLasso, lasso, predict, screen, selectModel, simulateExpression } from '../src/index.ts';
import { folder, node, read, root, run, save } from './support/command.js';
import { onEachGpu } from './support/environment.js';

const { x, y, names } = simulateExpression({ n: 20, p: 40, actives: 2 });
const lines = [['y', ...names], ...x.map((row, i) => [y[i], ...row])].map((row) => row.join());
const clean = save('clean.csv', lines.join('\n'));
const expected = await screen(x, y, { keep: 5 });

test.each([
  ['plain.csv', `${lines.join('\n')}\n`],
  ['packed.csv.gz', gzipSync(lines.join('\n'))],
  ['excel.csv', `\ufeff${lines.join('\r\n')}\r\n,,\r\n`],
  ['untidy.csv', lines.map((line, i) => `${line},${i % 2 ? '\r' : ''}`).join('\n')],
  ['tabs.tsv', lines.join('\n').replaceAll(',', '\t')],
  ['pandas.csv', lines.map((line, i) => `${i || ''},${line}`).join('\n')],
  ['r.csv', lines.map((line, i) => (i ? `"${i}",${line}` : line.replaceAll(/\w+/g, '"$&"'))).join('\n')],
  ['labelled.csv', lines.map((line, i) => `sample${i || ''},${line}`).join('\n')],
])('screen reads %s as the library reads its numbers', (name, contents) => {
  const { stdout, stderr, status } = run('screen', save(name, contents), '--response', 'y', '--keep', '5', '--json');
  expect([status, stderr]).toEqual([0, '']);
  expect(JSON.parse(stdout)).toEqual({
    ...expected,
    n: 20,
    p: 40,
    response: 'y',
    classes: null,
    family: 'gaussian',
    notes: expect.any(Array),
    names: expected.ranking.map((j) => names[j]),
  });
});

test.each([
  ['a,y\n1,2\n,3\n4,5', /line 3: column "a" has a missing value/],
  ['y,a\n1,2\n2,NA', /line 3: column "a" has a missing value/],
  ['y,a\n1,2\n\n2,high', /line 4: column "a" is not a finite number \("high"\)/],
  ['y,a\n1,2\n2,0x1F', /is not a finite number/],
  ['y,a\n1,2\n2,3,4', /line 3: there are 3 cells, but the header has 2/],
  ['1,2\n3,4\n5,6', /must begin with a header row/],
  ['', /needs a header row/],
])('a bad table fails with its place: %j', (contents, message) => {
  const { stdout, stderr, status } = run('screen', save('bad.csv', contents), '--response', 'y');
  expect([status, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(message);
  expect(stderr.trim().split('\n')).toHaveLength(1);
});

test.each([
  [['screen', clean], 2, /--response/],
  [['screen', clean, '--response', 'z'], 2, /no column "z"/],
  [['screen', clean, '--response', 'y', '--keep', '0'], 2, /keep must be/],
  [
    ['fit', clean, '--response', 'y', '--select', 'bic', '--alpha', '0.5'],
    2,
    /--alpha cannot be used with --select bic/,
  ],
  [
    ['fit', clean, '--response', 'y', '--groups', save('typo.csv', 'gene1,a\ngen2,a')],
    1,
    /line 2: there is no variable "gen2"/,
  ],
  [['predict', clean, '--model', clean], 1, /not JSON/],
  [['study', 'mirror', '--group-sizes', '3'], 2, /groupSizes must divide/],
  [['study', clean, '--methods', 'pca'], 2, /methods\[0\] must be one of/],
  [['screen', join(folder, 'absent.csv'), '--response', 'y'], 1, /could not be read/],
  [
    ['screen', save('broken.csv.gz', gzipSync(lines.join('\n')).subarray(0, 200)), '--response', 'y'],
    1,
    /could not be read/,
  ],
  [['screen', save('screen.csv', lines.join('\n')), '--response', 'y', '--out', folder], 1, /is an input/],
])('failure %# has its exit code and cause', (args, code, message) => {
  expect(run(...args)).toMatchObject({ status: code, stderr: expect.stringMatching(message) });
});

test('names stay text in the output', () => {
  const file = save('formula.csv', lines.join('\n').replace(`${names[expected.ranking[0]]},`, '=1+1,'));
  const { stdout } = run('screen', file, '--response', 'y', '--keep', '5', '--out', join(folder, 'formula'));
  expect(stdout).toMatch(/^20 samples, 40 variables, response y\n.*\nrank.*?\n +1 +=1\+1 /s);
  expect(read('formula', 'screen.csv')).toMatch(/^rank,variable,score,identical\n1,"'=1\+1",/);
});

test('study writes its tables, and a seed repeats them', () => {
  const study = (out) => run('study', clean, '--runs', '5', '--seed', '2', '--s0', '3', '--out', join(folder, out));
  expect(study('first').stdout).toMatch(/clean: 20 samples, 40 variables, response y left out/);
  study('second');
  const labels = ['05', '09'].flatMap((limit) =>
    ['lasso', 'lenet', 'henet', 'mer', 'sis'].map((method) => `${method}_${limit}`),
  );
  const tables = {
    'by-setting.csv': [4, 'p,snr,s0,corr', labels],
    'by-dataset.csv': [1, 'dataset', labels],
    'by-scenario.csv': [4, 'dataset,p,snr,s0,corr', labels, labels.map((label) => `se_${label}`)],
  };
  for (const [name, [count, ...columns]] of Object.entries(tables)) {
    const [header, ...rows] = read('first', name).trim().split('\n');
    expect([header, rows.length]).toEqual([columns.join(), count]);
    expect(read('second', name)).toBe(read('first', name));
  }
});

test('fit saves a model that predict applies by name', async () => {
  const { stdout } = run('fit', clean, '--response', 'y', '--seed', '3', '--out', join(folder, 'fit'));
  const chosen = await selectModel(x, y, { seed: 3 });
  expect(stdout).toMatch(new RegExp(`keeps ${chosen.selected.length} .*mirror-corrected Cp.*seed 3`, 's'));
  const reordered = [['id', ...names.toReversed(), 'y'], ...x.map((row, i) => [100 + i, ...row.toReversed(), 'NA'])];
  const predicted = run(
    'predict',
    save('new.csv', reordered.join('\n')),
    '--model',
    join(folder, 'fit', 'model.json'),
    '--json',
  );
  const { samples, predictions } = JSON.parse(predicted.stdout);
  expect([samples[0], predictions]).toEqual(['100', await predict(chosen, x)]);
});

test('fit passes on weights, covariates and groups', async () => {
  const weights = y.map((_, i) => 1 + (i % 2));
  const file = save('weighted.csv', lines.map((line, i) => `${line},${weights[i - 1] ?? 'w'}`).join('\n'));
  const groupFile = save('groups.csv', 'variable,group\ngene3,pair\ngene9,pair\n');
  const flags = [
    '--response',
    'y',
    '--weights',
    'w',
    '--covariates',
    'gene1',
    '--groups',
    groupFile,
    '--folds',
    '4',
    '--seed',
    '1',
    '--json',
  ];
  const groups = names.with(0, null).with(2, 'pair').with(8, 'pair');
  const { meanLoss, lambda1se } = await crossValidate(x, y, { weights, groups, folds: 4, seed: 1 });
  expect(JSON.parse(run('fit', file, ...flags).stdout)).toMatchObject({ meanLoss, model: { lambda: lambda1se } });
});

describe('genes in rows, with the samples in a second file', () => {
  const ids = y.map((_, i) => `m${i}`);
  const genes = save(
    'genes.tsv',
    [['gene', ...ids], ...names.map((name, j) => [name, ...x.map((row) => row[j])])]
      .map((row) => row.join('\t'))
      .join('\n'),
  );
  const sites = y.map((_, i) => ['east', 'north', 'west'][i % 3]);
  const shifted = y.map((value, i) => value + 5 * (i % 3));
  const rows = ids.map((id, i) => [id, y[i], shifted[i], sites[i], y[i] > y[0] ? 'ill' : 'well']).toReversed();
  const samples = save('samples.csv', ['mouse,y,shifted,site,state', ...rows].join('\n'));
  const layout = [genes, '--transpose', '--samples', samples];

  test('are screened and studied', () => {
    expect(JSON.parse(run('screen', ...layout, '--response', 'y', '--keep', '5', '--json').stdout)).toMatchObject(
      expected,
    );
    expect(run('screen', ...layout, '--response', 'state', '--case', 'ill').stdout).toMatch(
      /^20 samples, 40 variables, response state=ill\nstate is coded 1 for ill/,
    );
    expect(run('study', genes, '--transpose', '--runs', '2', '--s0', '2').stdout).toMatch(
      /^genes: 20 samples, 40 variables/,
    );
  });

  test('are fitted with a text covariate, which predict codes alike', async () => {
    const model = join(folder, 'sites', 'model.json');
    run(
      'fit',
      ...layout,
      '--response',
      'shifted',
      '--covariates',
      'site',
      '--lambda',
      '0.3',
      '--out',
      join(folder, 'sites'),
    );
    const coded = x.map((row, i) => [...row, Number(sites[i] === 'north'), Number(sites[i] === 'west')]);
    const fit = await lasso(coded, shifted, { lambdas: [0.3], penaltyFactors: [...names.map(() => 1), 0, 0] });
    const predictions = await predict(fit, coded);
    expect(JSON.parse(run('predict', ...layout, '--model', model, '--json').stdout)).toMatchObject({
      samples: ids,
      predictions,
    });
    const one = (site) => save('one.csv', `site,${names}\n${site},${x[2]}`);
    expect(JSON.parse(run('predict', one('west'), '--model', model, '--json').stdout).predictions).toEqual([
      predictions[2],
    ]);
    expect(run('predict', one('south'), '--model', model)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/has "south"/),
    });
  });
});

test("a text column's indicators are selected together", async () => {
  const levels = y.map((_, i) => 'abc'[i % 3]);
  const file = save('factor.csv', lines.map((line, i) => `${line},${levels[i - 1] ?? 'kind'}`).join('\n'));
  const coded = x.map((row, i) => [...row, Number(levels[i] === 'b'), Number(levels[i] === 'c')]);
  const { coefficients } = await groupLasso(coded, y, { groups: [...names, 'kind', 'kind'], lambdas: [0.01] });
  expect(JSON.parse(run('fit', file, '--response', 'y', '--lambda', '0.01', '--json').stdout)).toMatchObject({
    coefficients,
  });
});

test('standard input may be gzipped', () => {
  const args = ['dist/node/cli.js', 'screen', '-', '--response', 'y', '--keep', '5', '--json'];
  const { stdout } = spawnSync(process.execPath, args, { cwd: root, input: gzipSync(lines.join('\n')) });
  expect(JSON.parse(stdout)).toMatchObject(expected);
});

test('study mirror writes its curves', () => {
  const { status } = run(
    'study',
    'mirror',
    '--runs',
    '5',
    '--blocks',
    '10',
    '--group-sizes',
    '20',
    '--out',
    join(folder, 'mirror'),
  );
  const rows = read('mirror', 'mirror-curves.csv').trim().split('\n');
  expect([status, rows[0], rows.length]).toEqual([0, 'group_size,size,pe,cp,oracle,cp_corrected', 12]);
});

test('designs that are no longer used are freed', () => {
  const script = `
    import { Design } from 'lassoscreen';
    const x = { data: Float64Array.from({ length: 4e6 }, (_, k) => Math.sin(k * k)), shape: [4000, 1000], order: 'column-major' };
    for (let round = 0; round < 60; round++) new Design(x);
    console.log(process.resourceUsage().maxRSS / 1024);`;
  // All 60 would take 2,400 MB.
  expect(Number.parseFloat(node('--input-type=module', '-e', script).stdout)).toBeLessThan(800);
});

test('the tour finds the planted genes', () => {
  expect(node('demo/tour.js').stdout).toMatch(/lasso +found 5 of 5/);
});

onEachGpu(
  () =>
    test('doctor checks the device, and the process ends by itself', () => {
      expect(run('doctor')).toMatchObject({
        status: 0,
        stdout: expect.stringContaining('the GPU agrees with the CPU'),
      });
    }),
  { gpu: {} },
);
