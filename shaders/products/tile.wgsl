// One 128 × 128 tile of a product Σ left[k]·right[k]ᵀ, by 256 threads that each hold 8 × 8 sums.
//
// The kernel that includes this supplies two functions. Items (rows of the result for side 0,
// columns for side 1) and depths k are both counted in quads.
//   loadBlock(side, itemQuad, depthQuad) -> mat4x4f   one column for each depth; zero out of range
//   storeQuad(leftQuad, rightItem, sums: vec4f)

const TILE_QUADS = 32u;
const STAGE_QUADS = 4u;

// Both sides' values for 16 depths: [side][depth][item quad].
var<workgroup> stage: array<vec4f, 2u * 4u * STAGE_QUADS * TILE_QUADS>;

fn addOuter(sums: mat4x4f, left: vec4f, right: vec4f) -> mat4x4f {
  return mat4x4f(
    fma(left, right.xxxx, sums[0]),
    fma(left, right.yyyy, sums[1]),
    fma(left, right.zzzz, sums[2]),
    fma(left, right.wwww, sums[3]),
  );
}

fn storeBlock(leftQuad: u32, rightQuad: u32, sums: mat4x4f) {
  storeQuad(leftQuad, 4u * rightQuad, sums[0]);
  storeQuad(leftQuad, 4u * rightQuad + 1u, sums[1]);
  storeQuad(leftQuad, 4u * rightQuad + 2u, sums[2]);
  storeQuad(leftQuad, 4u * rightQuad + 3u, sums[3]);
}

fn multiplyTile(tile: vec2u, firstDepthQuad: u32, endDepthQuad: u32) {
  // As a loader, each thread fetches one 4 × 4 block a stage. Neighbours take neighbouring depths.
  let side = thread / 128u;
  let loadedQuad = (thread % 128u) / STAGE_QUADS;
  let loadedDepth = thread % STAGE_QUADS;
  let item = select(tile.x, tile.y, side == 1u) * TILE_QUADS + loadedQuad;
  let staged = (side * STAGE_QUADS + loadedDepth) * 4u * TILE_QUADS + loadedQuad;
  // As a multiplier, it takes two quads from each side, half a tile apart.
  let left = thread % 16u;
  let right = thread / 16u;
  var nearNear = mat4x4f();
  var nearFar = mat4x4f();
  var farNear = mat4x4f();
  var farFar = mat4x4f();

  var block = loadBlock(side, item, firstDepthQuad + loadedDepth);
  for (var depthQuad = firstDepthQuad; depthQuad < endDepthQuad; depthQuad += STAGE_QUADS) {
    stage[staged] = block[0];
    stage[staged + TILE_QUADS] = block[1];
    stage[staged + 2u * TILE_QUADS] = block[2];
    stage[staged + 3u * TILE_QUADS] = block[3];
    workgroupBarrier();
    // Fetched now, so that the wait for memory overlaps the arithmetic.
    block = loadBlock(side, item, depthQuad + STAGE_QUADS + loadedDepth);
    for (var depth = 0u; depth < 4u * STAGE_QUADS; depth++) {
      let leftAt = depth * TILE_QUADS + left;
      let rightAt = (4u * STAGE_QUADS + depth) * TILE_QUADS + right;
      nearNear = addOuter(nearNear, stage[leftAt], stage[rightAt]);
      nearFar = addOuter(nearFar, stage[leftAt], stage[rightAt + 16u]);
      farNear = addOuter(farNear, stage[leftAt + 16u], stage[rightAt]);
      farFar = addOuter(farFar, stage[leftAt + 16u], stage[rightAt + 16u]);
    }
    workgroupBarrier();
  }

  let corner = tile * TILE_QUADS + vec2u(left, right);
  storeBlock(corner.x, corner.y, nearNear);
  storeBlock(corner.x, corner.y + 16u, nearFar);
  storeBlock(corner.x + 16u, corner.y, farNear);
  storeBlock(corner.x + 16u, corner.y + 16u, farFar);
}
