/** The entry point of worker threads. */

import { compatibilityTask } from './diagnostics/compatibility.ts';
import { correlationsTask } from './diagnostics/correlations.ts';
import { cpuTasks } from './engine/cpu/backend.ts';
import { serveTasks } from './engine/threads/lane.ts';
import { conditioningTask } from './estimators/conditioning.ts';
import { combineTask } from './inference/combine.ts';
import { refitTask } from './inference/refit.ts';
import { ridgeDirectionsTask, rowGramTask } from './inference/ridge-directions.ts';
import { rivalsTask } from './inference/rivals.ts';
import { mirrorTask } from './studies/mirror-runs.ts';
import { drawTask } from './studies/scenario.ts';

serveTasks([
  ...Object.values(cpuTasks),
  drawTask,
  conditioningTask,
  mirrorTask,
  refitTask,
  combineTask,
  rivalsTask,
  compatibilityTask,
  correlationsTask,
  rowGramTask,
  ridgeDirectionsTask,
]);
