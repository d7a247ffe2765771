// This runs apart from the other tests, since packing rebuilds `dist`.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { chromium } from 'playwright-core';
import { build, createServer, preview } from 'vite';
import { chromiumPath } from '../support/chromium.js';
import { analyseInNode, checkCommand, files, folder, install, root, run, tables } from './consumer.js';

describe('packed, and installed without the optional webgpu', () => {
  const app = join(folder, 'packed');
  let inNode;
  before(() => {
    run(root, 'npm', 'pack', '--pack-destination', folder);
    const archive = readdirSync(folder).find((name) => name.endsWith('.tgz'));
    install(app, '--omit=optional', join(folder, archive));
    inNode = analyseInNode(app);
  });

  test('the library runs, with its types', () => {
    assert.deepEqual(inNode.scores[1], inNode.scores[2]);
    assert.ok(inNode.performance > 50);
  });

  test('the command runs', () => checkCommand(app));

  test('asking for the GPU says what is missing', () => {
    assert.ok(!existsSync(join(app, 'node_modules/webgpu')));
    const args = ['screen', join(tables, 'book.xlsx'), '--response', 'y', '--family', 'gaussian', '--backend', 'gpu'];
    const { status, stderr } = spawnSync('node_modules/.bin/lassoscreen', args, { cwd: app, encoding: 'utf8' });
    assert.equal(status, 1);
    assert.match(stderr, /^error: No GPU is available: the optional package "webgpu"/);
  });

  const config = { root: app, configFile: false, logLevel: 'error' };
  const address = { host: '127.0.0.1', port: 0 };
  const servers = {
    bundles: () => build(config).then(() => preview({ ...config, preview: address })),
    serves: async () => (await createServer({ ...config, server: address })).listen(),
  };
  for (const [verb, start] of Object.entries(servers)) {
    test(`Vite ${verb} it with no configuration`, async (context) => {
      const server = await start();
      context.after(() => server.close());
      assert.ok(chromiumPath, 'Chromium must be installed');
      const browser = await chromium.launch({ executablePath: chromiumPath, args: ['--disable-quic'] });
      context.after(() => browser.close());
      const page = await browser.newPage();
      await page.goto(server.resolvedUrls.local[0]);
      const { scores, performance } = await page.evaluate((bytes) => window.analyse(bytes), files);
      assert.deepEqual(scores, inNode.scores);
      assert.ok(Math.abs(performance - inNode.performance) < 1e-10);
      assert.match(await page.evaluate(() => window.draw()), /corrected Cp/);
      assert.ok(page.workers().length > 0);
    });
  }
});
