export interface Timing {
  seconds: number;
  kkt?: number;
  /** The peak resident memory of the whole process, the caller's own array included. */
  megabytes?: number;
  digest?: unknown;
}

/**
 * The median time of warm calls. A call of over 3 s is timed once, since warming up no longer matters.
 * It also runs in the browser, so it uses nothing from outside itself.
 */
export async function measure(run: () => Promise<Omit<Timing, 'seconds'>>): Promise<Timing> {
  const times: number[] = [];
  for (let total = 0; ; ) {
    const started = performance.now();
    const outcome = await run();
    times.push((performance.now() - started) / 1000);
    total += times[times.length - 1];
    if (times[0] > 3) return { seconds: times[0], ...outcome };
    if (total < 0.6 || times.length < (total > 2 ? 2 : 4)) continue;
    const warm = times.slice(1).sort((a, b) => a - b);
    return { seconds: warm[warm.length >> 1], ...outcome };
  }
}
