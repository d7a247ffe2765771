// What every kernel sees of a batch. The host fills both structs by field name.
//
// Vectors over the rows are stored as quads (vec4f), padded with zeros. A replicate at work owns
// one *place*: a stretch of `vectors`, of `scalars` and of `slots`. Scratch memory starts with
// arbitrary contents.

const NONE = 0xffffffffu;

struct Job {
  rows: u32,
  // Quads in a column.
  quads: u32,
  // The columns of the design that `x` holds in this dispatch.
  firstColumn: u32,
  endColumn: u32,
  // The replicates of this dispatch.
  firstReplicate: u32,
  endReplicate: u32,
  // The part of a long loop that this dispatch does, so that no submission runs for long.
  firstStep: u32,
  endStep: u32,
  // The most columns in any replicate's view.
  width: u32,
  // Slots in a working set, or variables to keep in a ranking.
  capacity: u32,
  vectorStride: u32,
  scalarStride: u32,
  outputStride: u32,
  // 1 if every view uses the design's columns as they are.
  plain: u32,
  // Offsets in `inputs` of a value for each design column: what undoes its centring, when there is
  // no intercept, and its original scale, when it is not to be standardised. Otherwise NONE.
  centres: u32,
  scales: u32,
  summary: u32,
  tolerance: f32,
  // The ratio of one λ to the last, on the default grid.
  gridRatio: f32,
}

// Arrays are offsets in `inputs`, or NONE.
struct Replicate {
  // Centred and scaled, or else 0 and 1, with a value for every row.
  response: u32,
  weights: u32,
  columns: u32,
  width: u32,
  penaltyFactors: u32,
  excluded: u32,
  excludedCount: u32,
  truth: u32,
  truthCount: u32,
  heldOut: u32,
  // Values of λ over the response's scale.
  levels: u32,
  steps: u32,
  maxSize: u32,
  mayStopEarly: u32,
  // How many eigenvalues of the rows' Gram matrix are known to be zero.
  nullity: u32,
  alpha: f32,
  // The penalty's slope falls to 0 between these multiples of l1. An end of 0 means that it does not.
  taperStart: f32,
  taperEnd: f32,
  // The loss of the model without variables.
  nullLoss: f32,
  // A group lasso's groups: their positions, one group after another, and where each begins.
  groupCount: u32,
  groupPositions: u32,
  groupStarts: u32,
  // Their orthonormal bases: for each basis vector, a factor for each of the group's columns.
  groupRanks: u32,
  maps: u32,
  mapStarts: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
// Standardised, column-major.
@group(0) @binding(1) var<storage, read> x: array<vec4f>;
@group(0) @binding(2) var<storage, read> replicates: array<Replicate>;
@group(0) @binding(3) var<storage, read> inputs: array<u32>;
@group(0) @binding(4) var<storage, read_write> vectors: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> scalars: array<f32>;
@group(0) @binding(6) var<storage, read_write> output: array<u32>;

// The first word of a replicate's output.
const RUNNING = 0u;
const DONE = 1u;
const OUTGREW_CAPACITY = 2u;
const NEEDS_F64 = 3u;

var<private> thread: u32;
var<private> view: Replicate;
var<private> place: u32;
var<private> outputStart: u32;

fn enter(replicate: u32, replicatePlace: u32) {
  view = replicates[replicate];
  place = replicatePlace;
  outputStart = replicate * job.outputStride;
}

fn inputValue(offset: u32) -> f32 {
  return bitcast<f32>(inputs[offset]);
}

fn inputQuad(offset: u32, quad: u32) -> vec4f {
  let at = offset + 4u * quad;
  return bitcast<vec4f>(vec4u(inputs[at], inputs[at + 1u], inputs[at + 2u], inputs[at + 3u]));
}

fn sumOf(quad: vec4f) -> f32 {
  return (quad.x + quad.y) + (quad.z + quad.w);
}

// The first vector of a place is the one that the design's columns are multiplied with.
fn multiplierAt(quad: u32) -> u32 {
  return place * job.vectorStride + quad;
}

// A place's scalars begin with these tables, each with one value for each position in the view.
// A plain batch has only the first two.
const PRODUCTS = 0u;
const MERITS = 1u;
const CENTRES = 2u;
const INVERSE_NORMS = 3u;
const SPREADS = 4u;

fn tableAt(table: u32, position: u32) -> u32 {
  return place * job.scalarStride + table * job.width + position;
}

// Makes this workgroup's writes, to either kind of memory, visible to all its threads.
fn synchronise() {
  storageBarrier();
  workgroupBarrier();
}
