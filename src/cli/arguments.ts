import { type Command, InvalidArgumentError, Option } from 'commander';
import { BACKEND_CHOICES } from '../engine/session.ts';
import { parseList } from '../io/csv.ts';

/** Ranges are the library's to check. */
export function number(text: string): number {
  if (text.trim() === '' || Number.isNaN(Number(text))) throw new InvalidArgumentError('It must be a number.');
  return Number(text);
}

export const words = parseList;

export function numbers(text: string): number[] {
  return words(text).map(number);
}

export function withOutputFlags(command: Command): Command {
  return command
    .option('--out <dir>', 'write the tables, the plots and report.html to this folder')
    .option('--json', 'print the whole result as JSON')
    .exitOverride();
}

export function withEngineFlags(command: Command): Command {
  return withOutputFlags(command)
    .addOption(choice('--backend <name>', 'where to compute (default: auto)', BACKEND_CHOICES))
    .option('--threads <count>', 'the most CPU threads to use (default: all cores)', number)
    .option('--seed <number>', 'repeats whatever was random in an earlier run (default: a new one)', number);
}

export function choice(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices);
}

/** For the commands that solve regressions on a table. */
export function withCommonFlags(command: Command): Command {
  return withEngineFlags(command).option(
    '--tolerance <value>',
    'the largest relative optimality violation (default: 1e-4)',
    number,
  );
}
