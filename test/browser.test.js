import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { build, preview } from 'vite';
import { afterAll, beforeAll, expect, test } from 'vitest';
import * as lassoscreen from '../src/index.ts';
import { chromiumPath as executablePath } from './support/chromium.js';
import { largestDifference } from './support/data.js';
import { describeWith } from './support/environment.js';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** Runs in Node and in the page. The CPU's study is long enough to need workers. */
async function analyse({ lassoscreen: { screen, screeningStudy, simulateExpression } }, backend, runs) {
  const { x, y } = simulateExpression({ n: 24, p: 120 });
  const screened = await screen(x, y, { backend });
  const study = await screeningStudy(x, { snr: [4], s0: [3], corr: ['high'], runs, seed: 1, backend });
  return { screened, study: study.byDataset[0].methods.map(({ performance }) => performance[0].performance) };
}

describeWith(executablePath, 'Chromium')('the built package, bundled by Vite, in Chromium', () => {
  let server;
  beforeAll(async () => {
    const config = {
      configFile: false,
      root: path('page'),
      logLevel: 'error',
      build: { outDir: path('../build/page'), emptyOutDir: true },
    };
    await build(config);
    server = await preview({ ...config, preview: { host: '127.0.0.1', port: 0 } });
  });
  afterAll(() => server.close());

  test.each([
    ['cpu', 1000, []],
    ['gpu', 2, ['--enable-unsafe-webgpu']],
  ])('gives the numbers that Node gives: %s', async (backend, runs, args) => {
    const browser = await chromium.launch({ executablePath, args: [...args, '--disable-quic'] });
    try {
      const page = await browser.newPage();
      await page.goto(server.resolvedUrls.local[0]);
      const { screened, study } = await page.evaluate(`(${analyse})(window, '${backend}', ${runs})`);
      const expected = await analyse({ lassoscreen }, 'cpu', runs);
      expect(screened).toMatchObject({ backend, warnings: [], ranking: expected.screened.ranking });
      expect(largestDifference(screened.scores, expected.screened.scores)).toBeLessThan(1e-10);
      expect(largestDifference(study, expected.study)).toBeLessThan(backend === 'cpu' ? 1e-10 : 0.05);
      if (backend === 'cpu') expect(page.workers().length).toBeGreaterThan(0);
    } finally {
      await browser.close();
    }
  });
});
