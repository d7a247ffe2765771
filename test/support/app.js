import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { build, preview } from 'vite';
import { chromiumPath } from './chromium.js';

/** Builds the app, and serves it from a sub-path with no special headers. */
export async function serveApp() {
  const config = { root: fileURLToPath(new URL('../../demo', import.meta.url)), logLevel: 'error' };
  await build(config);
  const server = await preview({ ...config, base: '/tools/lasso/', preview: { host: '127.0.0.1', port: 0 } });
  return { url: server.resolvedUrls.local[0], close: () => server.close() };
}

export function launch({ webGpu = false } = {}) {
  const args = ['--disable-quic', ...(webGpu ? ['--enable-unsafe-webgpu'] : [])];
  return chromium.launch({ executablePath: chromiumPath, args });
}

/** What a user does on the view that is showing. */
export function userOf(page) {
  const view = page.locator('.view:visible');
  const field = (label) => view.getByLabel(label, { exact: true });
  const press = (name) => view.getByRole('button', { name, exact: true }).click();
  return {
    view,
    field,
    press,
    open: (name) => page.getByRole('link', { name }).click(),
    async upload(file) {
      await field('Data file').setInputFiles(file);
      await view.locator('.preview').waitFor();
    },
    /** Presses a button, and waits for its job's report. */
    async run(name) {
      await press(name);
      await view.locator('.report:not(.view:has(.status) *)').waitFor();
    },
  };
}
