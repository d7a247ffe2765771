import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Fits on one column-major matrix. */
export interface PeerJob {
  n: number;
  data: Float64Array;
  /** Where paths may stop; 0 for whole paths at glmnet's defaults. */
  maxSize: number;
  /** Times `cv.glmnet` with this many folds. */
  folds?: number;
  fits: { alpha: number; y: ArrayLike<number>; columns?: ArrayLike<number> }[];
}

export interface Measurement {
  seconds: number;
  kkt: number;
}

/** Null where R or glmnet is not installed. */
export function glmnetVersion(): string | null {
  const { status, stdout } = spawnSync('Rscript', ['-e', 'cat(format(packageVersion("glmnet")))'], {
    encoding: 'utf8',
  });
  return status === 0 ? stdout : null;
}

/** The mean time of one fit, on one core, with the data in memory. */
export function timeGlmnet(jobs: PeerJob[]): Measurement {
  const folder = mkdtempSync(join(tmpdir(), 'lassoscreen-bench-'));
  const write = (values: ArrayLike<number>) =>
    appendFileSync(join(folder, 'fits.bin'), new Uint8Array(new Float64Array(values).buffer));
  try {
    for (const { n, data, maxSize, folds = 0, fits } of jobs) {
      write([n, data.length / n, fits.length, maxSize, folds]);
      write(data);
      for (const { alpha, y, columns = [] } of fits)
        write([alpha, columns.length, ...Array.from(columns), ...Array.from(y)]);
    }
    const script = fileURLToPath(new URL('glmnet.R', import.meta.url));
    const [seconds, kkt] = execFileSync('Rscript', [script, folder], { encoding: 'utf8' })
      .trim()
      .split(' ')
      .map(Number);
    return { seconds, kkt };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
