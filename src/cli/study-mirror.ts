import { Command } from 'commander';
import type { MirrorStudyOptions } from '../index.ts';
import { reportMirrorStudy } from '../reports/index.ts';
import { number, numbers, withEngineFlags } from './arguments.ts';
import { analysisFlags, publish } from './publish.ts';

function run(this: Command): Promise<void> {
  return publish(this, (onProgress) => reportMirrorStudy({ ...analysisFlags<MirrorStudyOptions>(this), onProgress }));
}

export const mirrorCommand = withEngineFlags(
  new Command('mirror')
    .description('simulate how selection misleads Cp, and how the mirror correction repairs it')
    .option('--runs <count>', 'simulated signals (default: 1000)', number)
    .option('--blocks <count>', 'blocks of coefficients (default: 250)', number)
    .option('--block-size <count>', 'coefficients in a block (default: 20)', number)
    .option(
      '--activities <values>',
      'for each kind of block, the chance of a nonzero (default: 0.95,0.8,0.5,0.05,0)',
      numbers,
    )
    .option('--shares <values>', 'how often each kind occurs (default: 0.02,0.02,0.01,0.2,0.75)', numbers)
    .option('--scale <value>', "the nonzero coefficients' Laplace scale (default: 5)", number)
    .option('--sigma <value>', "the noise's standard deviation (default: 1)", number)
    .option('--group-sizes <counts>', 'sizes of the groups to select (default: 20,5,2,1)', numbers),
).action(run);
