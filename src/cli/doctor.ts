import { Command } from 'commander';
import { describeHardware, type Hardware, screen, simulateExpression } from '../index.ts';

/** Screens a small example on both backends. Returns what went wrong, or null. */
async function checkGpu(): Promise<string | null> {
  const { x, y } = simulateExpression({ n: 40, p: 200 });
  try {
    for (const method of ['lasso', 'sis'] as const) {
      const cpu = await screen(x, y, { method, backend: 'cpu' });
      const gpu = await screen(x, y, { method, backend: 'gpu' });
      if (gpu.warnings.length > 0) return gpu.warnings[0];
      if (cpu.selected.join() !== gpu.selected.join()) return `its ${method} result differs from the CPU's`;
    }
    return null;
  } catch (error) {
    return (error as Error).message;
  }
}

function describeGpu({ gpu, reason }: Hardware, problem: string | null): string[] {
  if (!gpu) return [`GPU:   none. ${reason}`, 'auto:  uses the CPU'];
  return [
    `GPU:   ${gpu.name}; subgroups ${gpu.subgroups ? 'on' : 'off'}; buffers of up to ${gpu.bufferBytes / 2 ** 20} MiB`,
    `Check: ${problem ? `failed: ${problem}` : 'the GPU agrees with the CPU'}`,
    `auto:  ${gpu.software ? 'uses the CPU, since this adapter is software' : 'uses the GPU for large jobs, and the CPU for small ones'}`,
  ];
}

async function run({ json }: { json?: boolean }): Promise<void> {
  const hardware = await describeHardware();
  const problem = hardware.gpu ? await checkGpu() : null;
  const lines = [`Node:  ${process.version}`, `CPU:   ${hardware.threads} threads`, ...describeGpu(hardware, problem)];
  console.log(json ? JSON.stringify({ node: process.version, ...hardware, problem }) : lines.join('\n'));
  if (problem) process.exitCode = 1;
}

export const doctorCommand = new Command('doctor')
  .description('say which GPU is used, or why none is')
  .option('--json', 'print the result as JSON')
  .action(run);
