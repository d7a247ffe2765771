// The squared loss. The response and the columns are centred already, and the curvature never changes.

const LOGISTIC = false;

fn residualOf(response: vec4f, predictor: vec4f) -> vec4f {
  return response - predictor;
}

fn lossOf(response: vec4f, predictor: vec4f) -> vec4f {
  return (response - predictor) * (response - predictor);
}

fn heldOutLossOf(response: vec4f, predictor: vec4f) -> vec4f {
  return lossOf(response, predictor);
}

fn gramCentreOf(slot: u32) -> f32 {
  return 0.0;
}

fn fitIntercept(path: ptr<function, Path>) {}

fn renewCurvature(path: ptr<function, Path>) {}
