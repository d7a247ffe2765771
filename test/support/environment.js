import { existsSync } from 'node:fs';
import { beforeAll, describe } from 'vitest';
import { useDeviceProfile } from '../../src/engine/gpu/backend.ts';
import { describeHardware } from '../../src/index.ts';

export const SHARED = new URL('../../../shared/', import.meta.url);

/** `describe`, skipped visibly where something is missing. In CI that is a failure instead. */
export function describeWith(available, what) {
  if (!available && process.env.CI) throw new Error(`CI allows no skipped tests, but lacks ${what}`);
  return available ? describe : (name, ...rest) => describe.skip(`${name} (needs ${what})`, ...rest);
}

export const describeWithData = describeWith(existsSync(SHARED), 'the reference data in ../shared');
const describeWithGpu = describeWith((await describeHardware()).gpu, 'a WebGPU adapter');

const PROFILES = {
  gpu: {},
  'gpu, default limits, no subgroups': { portable: true },
};

/** Runs a suite on the device as it is, and as the least that WebGPU allows. */
export function onEachGpu(suite, profiles = PROFILES) {
  for (const [name, profile] of Object.entries(profiles)) {
    describeWithGpu(name, () => {
      beforeAll(() => useDeviceProfile(profile));
      suite('gpu');
    });
  }
}

export function onEachBackend(suite) {
  describe('cpu', () => suite('cpu'));
  onEachGpu(suite);
}
