// AssemblyScript, compiled to WebAssembly SIMD by the build. `../kernels.ts` documents each routine.
export { raiseBounds, resetBounds } from './bounds';
export { addGram, reweight } from './gram';
export { standardise } from './standardise';
export { removeColumn, solveTransposed, solveUpper } from './triangular';
export { addOuter, addScaled, combine, dot, dots, moments, sketchDots } from './vectors';
