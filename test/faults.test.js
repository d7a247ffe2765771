import { afterEach, describe, expect, test, vi } from 'vitest';
import { openGpuBackend } from '../src/engine/gpu/backend.ts';
import { platform } from '../src/engine/platform/node.ts';
import { crossValidate, Design, GpuError, lasso, screen, screeningStudy } from '../src/index.ts';
import { largestDifference, randomData } from './support/data.js';
import { onEachBackend, onEachGpu } from './support/environment.js';
import { pathViolation } from './support/optimality.js';

const { x, y } = randomData(24, 60, 1);
const short = { lambdaCount: 5 };
afterEach(() => vi.restoreAllMocks());

/** Calls `action` in place of the `nth` use of a method, with the real one. */
function atUse(object, method, nth, action) {
  const real = object[method].bind(object);
  let uses = 0;
  vi.spyOn(object, method).mockImplementation((...args) => (++uses === nth ? action(real, ...args) : real(...args)));
}

const FAULTS = {
  'a lost device': (device, nth) =>
    atUse(device.queue, 'submit', nth, (submit, commands) => {
      submit(commands);
      device.destroy();
    }),
  'a failed allocation': (device, nth) =>
    atUse(device, 'createBuffer', nth, (create, descriptor) => create({ ...descriptor, size: 2 ** 40 })),
};

onEachGpu(
  () => {
    describe.each(Object.entries(FAULTS))('%s', (_, inject) => {
      test.each([1, 2, 3])('is an error under gpu, and the next call works (at use %d)', async (nth) => {
        const { gpu } = await openGpuBackend();
        inject(gpu.device, nth);
        // Another size each time, so that no buffer is at hand.
        const data = randomData(24 * 2 ** nth, 20, nth);
        const error = await lasso(data.x, data.y, { ...short, backend: 'gpu' }).catch((thrown) => thrown);
        expect(error).toBeInstanceOf(GpuError);
        expect(error.message).toMatch(/^The GPU failed: \w/);
        const fit = await lasso(data.x, data.y, { ...short, backend: 'gpu' });
        expect(fit).toMatchObject({ backend: 'gpu', warnings: [] });
        expect(pathViolation(data.x, data.y, fit)).toBeLessThan(1e-4);
      });

      test('is made good on the CPU under auto', async () => {
        // `auto` takes only hardware, and for a small job only once it is started.
        const { gpu } = await openGpuBackend();
        vi.spyOn(gpu, 'software', 'get').mockReturnValue(false);
        vi.spyOn(platform, 'mayHaveGpu').mockReturnValue(true);
        await lasso(x, y, { ...short, backend: 'gpu' });
        inject(gpu.device, 2);
        const options = { snr: [4], s0: [3], corr: ['norm'], runs: 100, seed: 1, threads: 1 };
        const seen = [];
        const result = await screeningStudy(x, { ...options, onProgress: (progress) => seen.push(progress) });
        expect(result.warnings).toEqual([expect.stringMatching(/finished on the CPU. The GPU failed/)]);
        const exact = await screeningStudy(x, { ...options, backend: 'cpu' });
        const scores = ({ byDataset }) => byDataset[0].methods.map(({ performance }) => performance[0].performance);
        // Batches that the GPU did finish may have ordered near-ties in another way.
        expect(largestDifference(scores(result), scores(exact))).toBeLessThan(0.05);
        expect(seen.at(-1).done).toBe(seen.at(-1).total);
      });
    });

    test('a signal does not wait for a device that is stuck', async () => {
      const { gpu } = await openGpuBackend();
      const controller = new AbortController();
      vi.spyOn(gpu, 'checked').mockImplementation(() => new Promise(() => controller.abort()));
      await expect(lasso(x, y, { backend: 'gpu', signal: controller.signal })).rejects.toThrow(/aborted/);
    });

    test('a thousand calls leave no more buffers than a hundred', async () => {
      const { device } = (await openGpuBackend()).gpu;
      const create = device.createBuffer.bind(device);
      const live = new Set();
      vi.spyOn(device, 'createBuffer').mockImplementation((descriptor) => {
        const buffer = create(descriptor);
        const destroy = buffer.destroy.bind(buffer);
        buffer.destroy = () => live.delete(buffer) && destroy();
        live.add(buffer);
        return buffer;
      });
      let early;
      for (let call = 0; call < 1000; call++) {
        await screen(x, y, { method: 'sis', backend: 'gpu' });
        if (call === 100) early = live.size;
      }
      expect(early).toBeGreaterThan(0);
      expect(live.size).toBeLessThanOrEqual(early);
    });
  },
  { gpu: {} },
);

onEachBackend((backend) => {
  test('a signal stops a very long job, and spares the call beside it', async () => {
    const controller = new AbortController();
    const endless = screeningStudy(x, { runs: 20_000, s0: [2, 3, 4, 5, 6, 7, 8], backend, signal: controller.signal });
    const beside = lasso(x, y, { ...short, backend });
    const reason = new Error('enough');
    setTimeout(() => controller.abort(reason), 300);
    await expect(endless).rejects.toBe(reason);
    expect(await beside).toEqual(await lasso(x, y, { ...short, backend }));
  });

  test('calls at the same time give what they give one by one', async () => {
    const shared = new Design(x);
    const calls = [1, 2, 3].flatMap((seed) => {
      const own = randomData(15 + seed, 40 * seed, seed);
      return [
        () => lasso(own.x, own.y, { ...short, backend }),
        () => screen(own.x, own.y, { method: 'mer', backend }),
        () => crossValidate(shared, y, { ...short, folds: 3, seed, backend }),
        // On the CPU these are long enough for the workers, which must change matrix between pieces.
        () =>
          screeningStudy(own.x, {
            snr: [4],
            s0: [2],
            corr: ['norm'],
            runs: backend === 'cpu' ? 300 : 1,
            seed,
            backend,
          }),
      ];
    });
    const together = await Promise.all(calls.map((call) => call()));
    for (const [k, call] of calls.entries()) expect(together[k]).toEqual(await call());
  });
});
