import groupMinimise from '../../../shaders/path/group-minimise.wgsl';
import groups from '../../../shaders/path/groups.wgsl';
import logisticLoss from '../../../shaders/path/logistic-loss.wgsl';
import marks from '../../../shaders/path/marks.wgsl';
import minimise from '../../../shaders/path/minimise.wgsl';
import record from '../../../shaders/path/record.wgsl';
import review from '../../../shaders/path/review.wgsl';
import squaredLoss from '../../../shaders/path/squared-loss.wgsl';
import staged from '../../../shaders/path/staged.wgsl';
import state from '../../../shaders/path/state.wgsl';
import variables from '../../../shaders/path/variables.wgsl';
import whole from '../../../shaders/path/whole.wgsl';
import workingSet from '../../../shaders/path/working-set.wgsl';
import allColumns from '../../../shaders/products/all-columns.wgsl';
import columns from '../../../shaders/products/columns.wgsl';
import describe from '../../../shaders/products/describe.wgsl';
import tile from '../../../shaders/products/tile.wgsl';
import topK from '../../../shaders/products/top-k.wgsl';
import weigh from '../../../shaders/products/weigh.wgsl';
import gram from '../../../shaders/ridge/gram.wgsl';
import gramLayout from '../../../shaders/ridge/gram-layout.wgsl';
import minimalRidge from '../../../shaders/ridge/minimal.wgsl';
import batch from '../../../shaders/shared/batch.wgsl';
import portablePartials from '../../../shaders/shared/partials-portable.wgsl';
import subgroupPartials from '../../../shaders/shared/partials-subgroups.wgsl';
import select from '../../../shaders/shared/select.wgsl';
import totals from '../../../shaders/shared/totals.wgsl';
import view from '../../../shaders/shared/view.wgsl';
import { RULES } from '../problem.ts';
import type { Gpu } from './device.ts';

export const THREADS = 128;
export const TILE = 128;

const path = [select, state, marks, workingSet, record, review];
const elasticNet = [...path, squaredLoss, variables, minimise];
const logistic = [...path, logisticLoss, variables, minimise];
const groupLasso = [...path, squaredLoss, groups, groupMinimise];

/** The files that make up each shader, after those that all of them share. */
const PROGRAMS = {
  describe: [describe],
  weigh: [weigh],
  columns: [columns],
  allColumns: [tile, allColumns],
  topK: [select, topK],
  gram: [gramLayout, tile, gram],
  minimalRidge: [gramLayout, minimalRidge],
  wholeElasticNet: [...elasticNet, whole],
  stagedElasticNet: [...elasticNet, staged],
  wholeLogistic: [...logistic, whole],
  stagedLogistic: [...logistic, staged],
  wholeGroupLasso: [...groupLasso, whole],
  stagedGroupLasso: [...groupLasso, staged],
};

export interface Kernel {
  program: keyof typeof PROGRAMS;
  entryPoint?: string;
  /** Path kernels are compiled for a size of working set. Every other size arrives in a uniform. */
  threads?: number;
  slotsPerThread?: number;
}

const COMPUTE_STAGE = 4;
/** The bindings of `shared/batch.wgsl`, then the two of the path kernels. */
const BINDINGS: GPUBufferBindingType[] = [
  'uniform',
  ...Array(3).fill('read-only-storage'),
  ...Array(5).fill('storage'),
];

/** Compiles kernels on first use, and keeps them. */
export class Programs {
  readonly layout: GPUBindGroupLayout;
  private readonly pipelines = new Map<string, Promise<GPUComputePipeline>>();

  constructor(private readonly gpu: Gpu) {
    const entries = BINDINGS.map((type, binding) => ({ binding, visibility: COMPUTE_STAGE, buffer: { type } }));
    this.layout = gpu.device.createBindGroupLayout({ entries });
  }

  get(kernel: Kernel): Promise<GPUComputePipeline> {
    const key = JSON.stringify(kernel);
    const pipeline = this.pipelines.get(key) ?? this.compile(kernel);
    this.pipelines.set(key, pipeline);
    return pipeline;
  }

  private compile({ program, entryPoint, threads = THREADS, slotsPerThread = 1 }: Kernel) {
    const { device, narrowestSubgroup } = this.gpu;
    const sizes = { THREADS: threads, SLOTS_PER_THREAD: slotsPerThread, NARROWEST_SUBGROUP: narrowestSubgroup };
    const code = [
      narrowestSubgroup > 0 ? 'enable subgroups;' : '',
      ...Object.entries(sizes).map(([name, value]) => `const ${name} = ${value}u;`),
      ...Object.entries(RULES).map(([name, value]) => `const ${name}: f32 = ${value};`),
      batch,
      view,
      narrowestSubgroup > 0 ? subgroupPartials : portablePartials,
      totals,
      ...PROGRAMS[program],
    ].join('\n');
    return this.gpu.checked(() =>
      device.createComputePipelineAsync({
        layout: device.createPipelineLayout({ bindGroupLayouts: [this.layout] }),
        compute: { module: device.createShaderModule({ code }), ...(entryPoint && { entryPoint }) },
      }),
    );
  }
}
