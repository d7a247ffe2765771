/** The entry point of worker threads. */
import { cpuTasks } from './engine/cpu/backend.ts';
import { serveTasks } from './engine/threads/lane.ts';
import { mirrorTask } from './studies/mirror-runs.ts';
import { drawTask } from './studies/scenario.ts';

serveTasks([...Object.values(cpuTasks), drawTask, mirrorTask]);
