/** The built package in Chromium, on a page without special headers. */
import { copyFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { type Call, runCall } from './jobs.ts';
import { type Shape, unpackSample } from './shapes.ts';
import { measure, type Timing } from './timing.ts';

/** Null if Chromium or the tools to drive it are missing. */
export async function openBrowser(folder: string) {
  const tools = await Promise.all([import('vite'), import('playwright-core')]).catch(() => null);
  const executablePath = process.env.CHROMIUM ?? '/usr/bin/chromium';
  const browser = await tools?.[1].chromium.launch({ executablePath }).catch(() => null);
  if (!tools || !browser) return null;
  const outDir = join(folder, 'page');
  const config = { configFile: false, root: resolve('test/page'), logLevel: 'error', build: { outDir } } as const;
  await tools[0].build(config);
  const server = await tools[0].preview({ ...config, preview: { host: '127.0.0.1', port: 0 } });
  const page = await browser.newPage();

  return {
    async load(file: string, { n, p }: Shape): Promise<void> {
      await copyFile(file, join(outDir, 'sample.bin'));
      await page.goto(server.resolvedUrls?.local[0] as string);
      await page.evaluate(`fetch('sample.bin', { cache: 'no-store' }).then((response) => response.arrayBuffer())
        .then((buffer) => { window.sample = (${unpackSample})(buffer, ${n}, ${p}); })`);
    },
    time: (call: Call): Promise<Timing> =>
      page.evaluate(`(${measure})(() => (${runCall})(lassoscreen, ${JSON.stringify(call)}, sample, {}))`),
    async close(): Promise<void> {
      await browser.close();
      await server.close();
    },
  };
}
