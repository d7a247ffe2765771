// Inference, diagnosis and two-class responses on the command line, and the reports that commands write.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseHTML } from 'linkedom';
import { describe, expect, test } from 'vitest';
import * as library from '../src/index.ts';
import { folder, json, node, read, repeat, run, save } from './support/command.js';

const { x, y, names, truth } = library.simulateExpression({ n: 50, p: 30, actives: 2 });
const design = new library.Design(x, { names });
const ill = y.map((value) => Number(value > 0));
const write = (name, response, header = names) =>
  save(name, [['y', ...header], ...x.map((row, i) => [response[i], ...row])].join('\n'));

const numbers = [write('numbers.csv', y), '--response', 'y'];
const words = [
  write(
    'words.csv',
    ill.map((k) => ['normal', 'tumour'][k]),
  ),
  '--response',
  'y',
];
const twoCodes = [
  write(
    'two-codes.csv',
    ill.map((k) => 3 + 4 * k),
  ),
  '--response',
  'y',
];
const grades = y.map((_, i) => 1 + (i % 3));
const threeCodes = [write('three-codes.csv', grades), '--response', 'y'];

describe('infer gives what the library gives', () => {
  test.each([
    [library.multiSplit, '--splits 20 --covariates gene1', { splits: 20, covariates: [0] }],
    [library.stabilitySelection, '--method stability --q 4 --expected-false 2', { q: 4, expectedFalse: 2 }],
    [library.debiasedLasso, '--method debiased --robust --no-stand-ins', { robust: true, standIns: false }],
    [library.ridgeProjection, '--method ridge --significance 0.1', { significance: 0.1 }],
  ])('with the flags of case %#', async (method, flags, options) => {
    const expected = await method(design, y, { ...options, seed: 4 });
    expect(expected.findings.length).toBeGreaterThan(0);
    expect(json('infer', ...numbers, ...flags.split(' '), '--seed', '4')).toMatchObject(
      JSON.parse(JSON.stringify(expected)),
    );
  });

  test('and says when nothing is significant', () => {
    const noise = write(
      'noise.csv',
      y.map((_, i) => Math.sin(i * i)),
    );
    expect(run('infer', noise, '--response', 'y', '--method', 'ridge', '--seed', '1').stdout).toMatch(
      /No variable is significant.*selects nothing.*The best candidates:.*intervals are not adjusted/s,
    );
  });
});

describe('a response with two values', () => {
  test('is screened as binomial, whatever its codes, unless the family is given', async () => {
    const { scores } = await library.screen(x, ill, { family: 'binomial', covariates: [0] });
    const coded = json('screen', ...twoCodes, '--covariates', 'gene1');
    expect(coded).toMatchObject({ family: 'binomial', scores });
    expect(coded.notes.join()).toMatch(/y is coded 1 for 7 .* binomial/);
    const plain = await library.screen(
      x,
      ill.map((k) => 3 + 4 * k),
    );
    expect(json('screen', ...twoCodes, '--family', 'gaussian').scores).toEqual(plain.scores);
  });

  test('is fitted by cross-validation, and predicted with probabilities and labels', async () => {
    const fitted = await library.crossValidate(x, ill, { family: 'binomial', measure: 'auc', seed: 2 });
    const out = join(folder, 'logistic');
    expect(json('fit', ...words, '--measure', 'auc', '--seed', '2', '--out', out).meanLoss).toEqual(fitted.meanLoss);
    const predictions = await library.predict(fitted, x);
    expect(json('predict', words[0], '--model', join(out, 'model.json'), '--out', out)).toMatchObject({
      predictions,
      labels: predictions.map((probability) => (probability > 0.5 ? 'tumour' : 'normal')),
    });
    expect(read('logistic', 'predictions.csv')).toMatch(/^sample,probability,class\n/);
  });

  test('is split as binomial, and projected as numbers with a warning', () => {
    expect(json('infer', ...words, '--splits', '2').family).toBe('binomial');
    expect(run('infer', ...words, '--method', 'ridge').stderr).toMatch(/treated as numbers.*--robust/);
  });
});

test('a few whole numbers are a quantity once the family says so', async () => {
  expect(json('screen', ...threeCodes, '--family', 'gaussian').scores).toEqual(
    (await library.screen(x, grades)).scores,
  );
});

test('fit passes on the penalty', async () => {
  const { coefficients } = await library.mcp(x, y, { lambdas: [0.2], gamma: 2 });
  expect(json('fit', ...numbers, '--penalty', 'mcp', '--gamma', '2', '--lambda', '0.2')).toMatchObject({
    coefficients,
  });
  const { meanLoss } = await library.crossValidate(x, y, { penalty: 'adaptive', seed: 1 });
  expect(json('fit', ...numbers, '--penalty', 'adaptive', '--seed', '1')).toMatchObject({ meanLoss });
});

test('diagnose gives the conditions and the sensitivity of named variables', async () => {
  const flags = ['--variables', truth.map((j) => names[j]).join(), '--seed', '1'];
  const { meanings, compatibility } = await library.diagnoseDesign(design, y, { support: truth, seed: 1 });
  const { sensitivity } = await library.refitBias(design, y, { selected: truth });
  expect(json('diagnose', ...numbers, ...flags)).toMatchObject({ meanings, compatibility, sensitivity });
  expect(run('diagnose', ...numbers).stdout).toMatch(/Compatibility: .*p-values are too small/s);
  expect(json('diagnose', numbers[0], '--ignore', 'y', ...flags)).toMatchObject({ compatibility, sensitivity: null });
});

test.each([
  [[], null],
  [[numbers[0]], design],
])('study zonal runs on a simulated design or a file: %#', async (files, given) => {
  const { points } = await library.zonalStudy(given, { sizes: [0, 1], runs: 2, splits: 3, seed: 1 });
  expect(json('study', 'zonal', ...files, ...'--sizes 0,1 --runs 2 --splits 3 --seed 1'.split(' ')).points).toEqual(
    points,
  );
});

test.each([
  [['infer', ...numbers, '--robust'], /--robust cannot be used with --method split/],
  [['infer', ...numbers, '--method', 'stability', '--no-stand-ins'], /--no-stand-ins cannot be used/],
  [['infer', ...words, '--method', 'debiased', '--family', 'binomial'], /no logistic form/],
  [['fit', ...words, '--select', 'bic'], /--select bic has no logistic form/],
  [['fit', ...threeCodes], /values 1, 2, 3.*--family gaussian.*--case/],
  [['screen', ...numbers, '--family', 'binomial'], /needs two classes/],
  [['diagnose', numbers[0]], /needs --variables, or a --response/],
  [['diagnose', ...numbers, '--variables', 'gene0'], /no variable "gene0"/],
  [['study', 'zonal', '--transpose'], /--transpose needs a file/],
])('usage error %#', (args, message) => {
  expect(run(...args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(message) });
});

describe('a report', () => {
  const tag = "<img src=x onerror=alert('&amp;')>";
  const file = write("it's $HOME.csv", y, names.with(truth[1], tag).with(29, '"dose, mg"'));
  const out = join(folder, 'report');
  const first = json('infer', file, '--response', 'y', '--covariates', '"dose, mg"', '--splits', '20', '--out', out);
  const { document } = parseHTML(read('report', 'report.html'));

  test('comes with its tables and plots', () => {
    expect(readdirSync(out).join(' ')).toBe(
      'findings.csv intervals.svg p-values.svg report.html sensitivity.csv variables.csv',
    );
    expect(read('report', 'variables.csv').trim().split('\n')).toHaveLength(1 + names.length);
    expect(document.querySelectorAll('.wide svg')).toHaveLength(2);
  });

  test('begins with the finding, and keeps names as text', () => {
    expect(document.querySelector('h1 + .finding').textContent).toContain(`${tag} is related to the response`);
    expect(document.querySelector('img, script, link, [src], [href]')).toBeNull();
    expect(read('report', 'p-values.svg')).toContain('&lt;img src=x');
  });

  test('has the command that repeats it, with the seed that was drawn', () => {
    expect(repeat(document.querySelector('pre').textContent)).toEqual(first);
  });
});

test('a small command loads no code for plots, pages, spreadsheets or the GPU', () => {
  const hooks = save(
    'hooks.mjs',
    `import { writeSync } from 'node:fs';
     export function load(url, context, next) { writeSync(2, url + '\\n'); return next(url, context); }`,
  );
  const register = save(
    'register.mjs',
    `import { register } from 'node:module'; register(${JSON.stringify(`file://${hooks}`)});`,
  );
  const loaded = (...flags) => node('--import', register, 'dist/node/cli.js', 'fit', ...numbers, ...flags).stderr;
  expect(loaded('--out', join(folder, 'loaded'))).toMatch(/observablehq/);
  expect(loaded()).not.toMatch(/observablehq|linkedom|read-excel|hyparquet|webgpu/);
});
