import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { PeerWork } from './jobs.ts';
import type { Timing } from './timing.ts';

/** One core for R's own algebra too. */
const environment = { ...process.env, OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1' };

function runR(...args: string[]): string | null {
  const { status, stdout } = spawnSync(process.env.RSCRIPT ?? 'Rscript', args, { encoding: 'utf8', env: environment });
  return status === 0 ? stdout.trim() : null;
}

/** The peers that R has, with their versions. */
export function peerVersions(): string {
  const found = ['glmnet', 'grpreg'].map((name) => runR('-e', `cat("${name}", format(packageVersion("${name}")))`));
  return found.filter(Boolean).join(', ') || 'none';
}

/** The time of the work on one core, with the data in memory. Null where R lacks a package for it. */
export function timePeer(file: string, n: number, p: number, work: PeerWork): Timing | null {
  const script = fileURLToPath(new URL('peer.R', import.meta.url));
  const lines = runR(script, file, String(n), String(p), ...work.map(([expression]) => expression))?.split('\n');
  if (!lines) return null;
  const parts = lines.map((line) => line.split(' ').map(Number));
  return { seconds: parts.reduce((sum, [seconds], k) => sum + seconds * work[k][1], 0), kkt: parts[0][1] || undefined };
}
