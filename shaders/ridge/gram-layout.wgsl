// The Gram matrix of a view's rows is square, with 4·quads values a row. It ends the place's scalars,
// followed by four spare rows.

fn gramAt(row: u32, column: u32) -> u32 {
  let side = 4u * job.quads;
  return (place + 1u) * job.scalarStride - (side + 4u - row) * side + column;
}
