import { readFileSync } from 'node:fs';
import Papa from 'papaparse';
import { afterAll, test as base, beforeAll, expect } from 'vitest';
import { Design, mirrorStudy, multiSplit, screen, screeningStudy, simulateExpression } from '../src/index.ts';
import { launch, serveApp, userOf } from './support/app.js';
import { chromiumPath } from './support/chromium.js';
import { repeat, save } from './support/command.js';
import { largestDifference } from './support/data.js';
import { describeWith } from './support/environment.js';

const TAG = '<img src=x onerror=alert(1)>';
const { x, y, names: genes, truth } = simulateExpression({ n: 40, p: 60, actives: 2 });
const names = genes.with(truth[1], TAG);
const design = new Design(x, { names, name: 'my genes' });
const rows = [['y', ...names], ...x.map((row, i) => [y[i], ...row])];
const file = save('my genes.csv', rows.join('\n'));

describeWith(chromiumPath, 'Chromium')('the app, served from a sub-path', () => {
  let server;
  let browser;
  beforeAll(async () => {
    [server, browser] = await Promise.all([serveApp(), launch()]);
  });
  afterAll(() => Promise.all([server.close(), browser.close()]));

  /** Every visit also checks that the page threw nothing, ran no user's text, and asked no other host. */
  async function visit(within, use) {
    const page = await within.newPage();
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('dialog', (dialog) => faults.push(dialog.message()));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    page.on('request', (request) => request.url().startsWith(server.url) || faults.push(request.url()));
    await page.goto(server.url);
    const user = userOf(page);
    async function download(name) {
      const [saved] = await Promise.all([page.waitForEvent('download'), user.press(`Download ${name}`)]);
      return readFileSync(await saved.path(), 'utf8');
    }
    async function column(name, key) {
      const { data } = Papa.parse((await download(name)).trim(), { header: true, dynamicTyping: true });
      return data.map((row) => row[key]);
    }
    /** The error that a field's control points to. */
    async function errorAt(label) {
      const id = await user.field(label).and(page.locator('[aria-invalid=true]')).getAttribute('aria-describedby');
      return page.locator(`[id="${id}"]:visible`).textContent();
    }
    await use({ ...user, page, download, column, errorAt });
    await page.close();
    expect(faults).toEqual([]);
  }
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  const test = base.extend({ user: ({}, use) => visit(browser, use) });

  async function checkScreening(user, backend) {
    await user.upload(file);
    await user.run('Screen');
    const { ranking, scores } = await screen(design, y);
    expect(await user.view.locator('.report').textContent()).toContain(`Computed on the ${backend}`);
    expect(await user.column('screen.csv', 'variable')).toEqual(ranking.map((j) => names[j]));
    // Both backends finish in f64 on the same variables.
    expect(largestDifference(await user.column('screen.csv', 'score'), scores)).toBeLessThan(1e-10);
  }

  test('screens as Node does, without WebGPU', async ({ user }) => {
    expect(await user.page.locator('.device').textContent()).toContain('no WebGPU');
    expect(await user.page.evaluate(() => crossOriginIsolated)).toBe(false);
    await checkScreening(user, 'CPU');
  });

  test('screens as Node does, through WebGPU', async ({ onTestFinished }) => {
    const withGpu = await launch({ webGpu: true });
    onTestFinished(() => withGpu.close());
    await visit(withGpu, async (user) => {
      await user.page.getByLabel('Compute on').selectOption('gpu');
      await checkScreening(user, 'GPU');
    });
  });

  test('infers by keyboard, keeps a tag as text, and shows a command that repeats the run', async ({ user }) => {
    await user.upload(file);
    await user.field('Covariates').fill('gene60');
    await user.page.keyboard.press('Enter');
    await user.field('Goal').selectOption({ label: 'Infer: get p-values' });
    await user.field('Splits').fill('20');
    await user.page.keyboard.press('Enter');
    const repeated = repeat(await user.view.locator('pre').textContent());
    const { findings, candidates } = await multiSplit(design, y, { splits: 20, covariates: [59], seed: repeated.seed });
    expect(repeated.findings).toEqual(findings);
    const ratios = (await user.column('findings.csv', 'p_adjusted')).map(
      (p, k) => p / [...findings, ...candidates][k].pValue - 1,
    );
    // The two versions of V8 differ in the last digits of their logarithms.
    expect(Math.max(...ratios.map(Math.abs))).toBeLessThan(1e-9);

    for (const place of ['.finding', 'svg', 'table'])
      expect(await user.view.locator(`.report ${place}`).first().textContent()).toContain(TAG);
    expect(await user.page.locator('img').count()).toBe(0);
    expect(await user.download('report.html')).not.toContain('<img');
  });

  test('fits a transposed file with a second one, and sorts and searches the results', async ({ user }) => {
    const ids = y.map((_, i) => `m${i}`);
    await user.upload(
      save('rows.csv', [['gene', ...ids], ...genes.map((name, j) => [name, ...x.map((row) => row[j])])].join('\n')),
    );
    await user.field('Layout').selectOption({ label: 'Variables in rows' });
    await user.view.getByText('More about the data').click();
    await user
      .field('Second file')
      .setInputFiles(
        save('clinic.csv', ['id,state', ...ids.map((id, i) => [id, y[i] > 0 ? 'ill' : 'well'])].join('\n')),
      );
    await user.field('Response').fill('state');
    await user.field('Goal').selectOption({ label: 'Fit: build a model' });
    await user.run('Fit');
    const { model } = repeat(await user.view.locator('pre').textContent());
    const saved = JSON.parse(await user.download('model.json'));
    expect(saved).toMatchObject({
      family: 'binomial',
      classes: ['ill', 'well'],
      variables: model.variables.map(({ name }) => ({ name })),
    });

    await user.field('Goal').selectOption({ label: 'Screen: make a shortlist' });
    await user.field('Method').selectOption({ label: 'Correlation screening' });
    await user.run('Screen');
    const cells = (place) => user.view.locator(`.report td:nth-child(${place})`).allTextContents();
    const kept = await cells(2);
    await user.press('score');
    const scores = (await cells(3)).map(Number);
    expect(scores).toEqual(scores.toSorted((a, b) => a - b));
    await user.field('Search Kept variables').fill('GENE1');
    expect((await cells(2)).sort()).toEqual(kept.filter((name) => name.startsWith('gene1')).sort());
  });

  test('puts each error beside its input, and recovers', async ({ user }) => {
    const dataTransfer = await user.page.evaluateHandle(() => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(['y,a\n1,2\n2,3,4'], 'ragged.csv'));
      return transfer;
    });
    await user.view.locator('.drop').dispatchEvent('drop', { dataTransfer });
    expect(await user.errorAt('Data file')).toMatch(/ragged.csv, line 3: there are 3 cells/);
    await user.upload(save('gap.csv', rows.with(3, rows[3].with(5, 'NA')).join('\n')));
    await user.press('Screen');
    expect(await user.errorAt('Missing values')).toMatch(/line 4.*has a missing value/);
    await user.field('Missing values').selectOption({ label: 'Drop samples' });
    await user.field('Variables to keep').fill('0');
    await user.press('Screen');
    expect(await user.errorAt('Variables to keep')).toMatch(/keep must be/);
    await user.field('Variables to keep').fill('3');
    await user.run('Screen');
    expect(await user.view.locator('.warnings').textContent()).toMatch(/Dropped 1 of 40 samples/);
  });

  test('cancels a long job, ends its workers, and goes on working', async ({ user }) => {
    await user.upload(file);
    await user.field('Goal').selectOption({ label: 'Infer: get p-values' });
    await user.field('Splits').fill('20000');
    await user.press('Infer');
    await user.view.locator('progress[value]').waitFor();
    await user.press('Cancel');
    expect(await user.view.locator('.status, .report').count()).toBe(0);
    await expect.poll(() => user.page.workers().length, { timeout: 30_000 }).toBe(0);
    await user.field('Splits').fill('2');
    await user.run('Infer');
    expect(await user.view.locator('pre').textContent()).toContain('--splits 2 ');
  });

  test('fills in a comparison setting by setting, to the numbers of one study', async ({ user }) => {
    await user.upload(file);
    await user.open('Compare methods');
    await user.field('Runs').fill('10');
    await user.field('Seed').fill('3');
    await user.page.evaluate(() => {
      window.seen = new Set();
      const note = () =>
        window.seen.add(/(\d+) scenarios? of/.exec(document.querySelector('.report')?.textContent)?.[1]);
      new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
    });
    await user.run('Compare');
    expect(await user.page.evaluate(() => [...window.seen].filter(Boolean).length)).toBeGreaterThan(1);
    const { byDataset } = await screeningStudy(design, { runs: 10, seed: 3 });
    const expected = byDataset[0].methods.map(({ performance }) => performance[0].performance);
    expect(largestDifference(await user.column('overall.csv', 'performance_0.5'), expected)).toBeLessThan(1e-10);
  });

  test('redraws the mirror effect when a slider moves, and times the CPU', async ({ user }) => {
    await user.open('Mirror effect');
    await user.field('Group size: 5').press('End');
    await user.view.getByText('Selecting groups of 20').waitFor();
    const { choices } = (await mirrorStudy({ groupSizes: [20], runs: 100, seed: 1 })).byGroupSize[0];
    expect(await user.column('mirror-choices.csv', 'cp_corrected_size')).toEqual([choices.correctedCp.size]);

    await user.open('Benchmark');
    await user.field('Size').selectOption({ index: 0 });
    await user.run('Run the benchmark');
    expect((await user.column('benchmark.csv', 'cpu_seconds')).filter((seconds) => seconds > 0)).toHaveLength(4);
  });

  test('takes the example, and fits a phone', async ({ user }) => {
    await user.page.setViewportSize({ width: 360, height: 700 });
    await user.press('take the example');
    const [, planted] = /depends on (.*?)\./.exec(await user.view.locator('.preview').textContent());
    await user.run('Screen');
    expect((await user.column('screen.csv', 'variable')).slice(0, 5).sort()).toEqual(planted.split(', ').sort());
    expect(await user.page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  });
});
