import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { afterAll, describe, expect, test } from 'vitest';
import { randomData } from './support/data.js';
import { onEachGpu } from './support/environment.js';

const cwd = fileURLToPath(new URL('..', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'lassoscreen-'));
afterAll(() => rmSync(folder, { recursive: true }));

const { x, y } = randomData(24, 60, 1);
const file = join(folder, 'data.csv');
writeFileSync(file, [['y', ...x[0].map((_, j) => `g${j}`)], ...x.map((row, i) => [y[i], ...row])].join('\n'));

function runScript(backend, body) {
  const script = `
    import { Design, lasso, screen, screeningStudy, simulateExpression } from 'lassoscreen';
    const { x, y } = simulateExpression({ n: 24, p: 60 });
    const backend = '${backend}';
    const collect = async () => { for (let k = 0; k < 3; k++) { gc(); await new Promise((done) => setTimeout(done, 20)); } };
    ${body}`;
  const options = { cwd, encoding: 'utf8', timeout: 120_000 };
  const { status, signal, stdout, stderr } = spawnSync(
    process.execPath,
    ['--expose-gc', '--input-type=module', '-e', script],
    options,
  );
  expect({ status, signal }, stderr).toEqual({ status: 0, signal: null });
  return JSON.parse(stdout);
}

function suite(backend) {
  test('a script ends by itself, after collections and a cancelled call', () => {
    const results = runScript(
      backend,
      `const first = await lasso(x, y, { backend, lambdaCount: 5 });
      await collect();
      const stopped = await screeningStudy(x, { runs: 20000, backend, signal: AbortSignal.timeout(300) }).catch((error) => error.name);
      await collect();
      const second = await lasso(x, y, { backend, lambdaCount: 5 });
      await collect();
      console.log(JSON.stringify({ first, second, stopped }));`,
    );
    expect(results).toMatchObject({ first: { backend }, second: results.first, stopped: 'TimeoutError' });
  });

  test('a thousand calls hold on to no memory', () => {
    const [before, after] = runScript(
      backend,
      `async function heldAfter(calls) {
        const { signal } = new AbortController();
        for (let call = 0; call < calls; call++) await screen(x, y, { method: call % 10 ? 'sis' : 'lasso', keep: 2, backend, signal });
        await collect();
        const { heapUsed, external, rss } = process.memoryUsage();
        return { held: heapUsed + external, rss };
      }
      console.log(JSON.stringify([await heldAfter(500), await heldAfter(1000)]));`,
    );
    // Keeping each call's design would take 15 MB. The resident size also shows the driver's memory, but is rougher.
    expect(after.held - before.held).toBeLessThan(1.5e6);
    expect(after.rss - before.rss).toBeLessThan(40e6);
  });

  test('Ctrl-C ends a long run, and leaves earlier results whole', async () => {
    const out = join(folder, backend);
    const child = spawn(
      process.execPath,
      ['dist/node/cli.js', 'study', file, '--runs', '20000', '--backend', backend, '--out', out],
      { cwd },
    );
    const ended = once(child, 'exit');
    // The folder is made just before the work starts.
    while (!existsSync(out) && child.exitCode === null) await setTimeout(20);
    writeFileSync(join(out, 'curves.csv'), 'earlier');
    await setTimeout(500);
    child.kill('SIGINT');
    expect(await ended).toEqual([null, 'SIGINT']);
    expect([readdirSync(out), readFileSync(join(out, 'curves.csv'), 'utf8')]).toEqual([['curves.csv'], 'earlier']);
  });
}

describe('cpu', () => suite('cpu'));
onEachGpu(suite, { gpu: {} });

test('if one result cannot be written, none is', () => {
  const out = join(folder, 'blocked');
  mkdirSync(join(out, 'curve.csv'), { recursive: true });
  writeFileSync(join(out, 'model.json'), 'earlier');
  const { status, stderr } = spawnSync(
    process.execPath,
    ['dist/node/cli.js', 'fit', file, '--response', 'y', '--out', out],
    { cwd, encoding: 'utf8' },
  );
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: .*curve.csv is a folder.*\n$/)]);
  expect([readdirSync(out), readFileSync(join(out, 'model.json'), 'utf8')]).toEqual([
    ['curve.csv', 'model.json'],
    'earlier',
  ]);
});
