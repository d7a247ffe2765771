#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { OptionError } from '../data/errors.ts';
import { printable } from '../plots/printable.ts';
import { diagnoseCommand } from './diagnose.ts';
import { doctorCommand } from './doctor.ts';
import { fitCommand } from './fit.ts';
import { inferCommand } from './infer.ts';
import { predictCommand } from './predict.ts';
import { screenCommand } from './screen.ts';
import { studyCommand } from './study.ts';

const USAGE_ERROR = 2;

const program = new Command('lassoscreen')
  .description('Variable screening and model selection for data with far more variables than samples')
  .version(version)
  .enablePositionalOptions()
  .exitOverride();
for (const command of [
  screenCommand,
  fitCommand,
  predictCommand,
  inferCommand,
  diagnoseCommand,
  studyCommand,
  doctorCommand,
])
  program.addCommand(command.exitOverride());

// A reader such as `head` may close the pipe once it has enough.
process.stdout.on('error', (error) => {
  if (error.code === 'EPIPE') return;
  console.error(`error: the output could not be written: ${error.message}`);
  process.exitCode = 1;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode && USAGE_ERROR;
  else {
    console.error(`error: ${printable((error as Error).message)}`);
    process.exitCode = error instanceof OptionError ? USAGE_ERROR : 1;
  }
}
