import { type Command, InvalidArgumentError, Option } from 'commander';
import { BACKEND_CHOICES, type CommonOptions } from '../engine/session.ts';

export interface OutputFlags {
  json?: boolean;
  out?: string;
}

export type CommonFlags = OutputFlags & Pick<CommonOptions, 'backend' | 'threads' | 'tolerance'>;

/** Ranges are the library's to check. */
export function number(text: string): number {
  if (text.trim() === '' || Number.isNaN(Number(text))) throw new InvalidArgumentError('It must be a number.');
  return Number(text);
}

export function words(text: string): string[] {
  return text.split(',').map((word) => word.trim());
}

export function numbers(text: string): number[] {
  return words(text).map(number);
}

export function withOutputFlags(command: Command): Command {
  return command
    .option('--out <dir>', 'write the results to this folder')
    .option('--json', 'print the whole result as JSON')
    .exitOverride();
}

export function withEngineFlags(command: Command): Command {
  return withOutputFlags(command)
    .addOption(new Option('--backend <name>', 'where to compute').choices(BACKEND_CHOICES).default('auto'))
    .option('--threads <count>', 'the most CPU threads to use (default: all cores)', number);
}

/** For the commands that solve regressions on a table. */
export function withCommonFlags(command: Command): Command {
  return withEngineFlags(command).option(
    '--tolerance <value>',
    'the largest relative optimality violation (default: 1e-4)',
    number,
  );
}
