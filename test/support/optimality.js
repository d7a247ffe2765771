// The optimality conditions of glmnet's objective, written plainly from its definition. Nothing here is shared with the product.
import { Matrix, SingularValueDecomposition } from 'ml-matrix';
import { dense } from './data.js';

const sum = (values) => values.reduce((total, value) => total + value, 0);

export function objective(x, y, { alpha = 1, weights, penaltyFactors, standardize = true, intercept = true } = {}) {
  const p = x[0].length;
  const share = (values, total) => values.map((value) => (value * total) / sum(values));
  const w = share(Array.from(weights ?? y.map(() => 1)), 1);
  const v = penaltyFactors ? share(Array.from(penaltyFactors), p) : new Array(p).fill(1);
  const mean = (values) => sum(values.map((value, i) => w[i] * value));
  const spread = (values, centre) => Math.sqrt(mean(values.map((value) => (value - centre) ** 2)));
  const raw = x[0].map((_, j) => x.map((row) => row[j]));
  const varies = raw.map((column) => new Set(column.filter((_, i) => w[i] > 0)).size > 1);
  const centres = raw.map((column) => (intercept ? mean(column) : 0));
  const columns = raw.map((column, j) => column.map((value) => value - centres[j]));
  const scales = raw.map((column) => (standardize ? spread(column, mean(column)) : 1));
  const yCentre = intercept ? mean(y) : 0;
  const yScale = spread(y, yCentre);

  function gradients(residual) {
    return columns.map((column, j) => {
      let total = 0;
      for (let i = 0; i < column.length; i++) total += w[i] * column[i] * residual[i];
      return varies[j] ? total / scales[j] : 0;
    });
  }
  const nullGradient = gradients(y.map((value) => value - yCentre)).reduce(
    (most, g, j) => Math.max(most, v[j] ? Math.abs(g) / v[j] : 0),
    0,
  );

  /** The largest violation over all variables, relative to max(λα, 0.01·g₀). */
  function violation(lambda, coefficients) {
    const beta = dense(coefficients, p);
    const residual = y.map(
      (value, i) => value - yCentre - sum(coefficients.indices.map((j) => beta[j] * columns[j][i])),
    );
    const [l1, l2] = [lambda * alpha, (lambda * (1 - alpha)) / yScale];
    const worst = gradients(residual).reduce((most, g, j) => {
      const t = beta[j] * scales[j];
      return Math.max(most, t ? Math.abs(g - v[j] * (l2 * t + l1 * Math.sign(t))) : Math.abs(g) - v[j] * l1);
    }, 0);
    return worst / Math.max(l1, 0.01 * nullGradient);
  }

  const bestIntercept = ({ indices, values }) => yCentre - sum(indices.map((j, k) => values[k] * centres[j]));
  const norms = columns.map((column) => spread(column, 0));
  return { violation, bestIntercept, nullGradient, yScale, norms };
}

/** The largest violation along a fitted path. A wrong intercept counts too. */
export function pathViolation(x, y, fit, options = {}) {
  const { violation, bestIntercept, yScale } = objective(x, y, { alpha: fit.alpha, ...options });
  return Math.max(
    ...fit.lambdas.map((lambda, k) => violation(lambda, fit.coefficients[k])),
    ...fit.intercepts.map(
      (value, k) => Math.abs(value - bestIntercept(fit.coefficients[k])) / (yScale + Math.abs(value)),
    ),
  );
}

/** The slopes of the penalties at a standardised coefficient of size t. */
const SLOPES = {
  scad: (t, l1, gamma) => (t <= l1 ? l1 : Math.max(gamma * l1 - t, 0) / (gamma - 1)),
  mcp: (t, l1, gamma) => Math.max(l1 - t / gamma, 0),
};

/** The largest violation of the stationarity conditions along a logistic, SCAD or MCP path. */
export function stationarity(
  x,
  y,
  fit,
  { gamma, weights = y.map(() => 1), intercept = true, standardize = true } = {},
) {
  const w = weights.map((weight) => weight / sum(weights));
  const mean = (values) => sum(values.map((value, i) => w[i] * value));
  const columns = x[0].map((_, j) => x.map((row) => row[j]));
  const centres = columns.map(mean);
  const scales = columns.map((column, j) =>
    standardize ? Math.sqrt(mean(column.map((value) => (value - centres[j]) ** 2))) : 1,
  );
  const violations = fit.lambdas.map((lambda, k) => {
    const { indices, values } = fit.coefficients[k];
    const beta = dense(fit.coefficients[k], columns.length);
    const residual = x.map((row, i) => {
      const predictor = fit.intercepts[k] + sum(indices.map((j, m) => values[m] * row[j]));
      return y[i] - (fit.family === 'binomial' ? 1 / (1 + Math.exp(-predictor)) : predictor);
    });
    const [l1, l2] = [lambda * fit.alpha, lambda * (1 - fit.alpha)];
    const gaps = columns.map((column, j) => {
      const gradient = mean(column.map((value, i) => (value - (intercept ? centres[j] : 0)) * residual[i])) / scales[j];
      const t = beta[j] * scales[j];
      const slope = SLOPES[fit.penalty]?.(Math.abs(t), l1, gamma) ?? l1;
      return t ? Math.abs(gradient - l2 * t - slope * Math.sign(t)) : Math.abs(gradient) - l1;
    });
    const unit = Math.max(l1, 0.01 * fit.lambdas[0] * Math.max(fit.alpha, 0.001));
    return Math.max(...gaps, intercept ? Math.abs(mean(residual)) : 0) / unit;
  });
  return Math.max(...violations);
}

/** The largest violation along a group-lasso path, from projections on each group's span. */
export function groupViolation(x, y, groups, { lambdas, intercepts, coefficients }) {
  const n = y.length;
  const centred = new Matrix(x).center('column');
  const blocks = [...new Set(groups)].map((label) => {
    const members = groups.flatMap((each, j) => (each === label ? [j] : []));
    const columns = centred.subMatrixColumn(members);
    const { leftSingularVectors, diagonal } = new SingularValueDecomposition(columns, { autoTranspose: true });
    const basis = diagonal.flatMap((value, k) => (value > 1e-8 ? [leftSingularVectors.getColumn(k)] : []));
    const coordinates = (vector) => basis.map((axis) => sum(axis.map((value, i) => value * vector[i])) / Math.sqrt(n));
    return { members, columns, coordinates, weight: label === null ? 0 : Math.sqrt(basis.length) };
  });
  const violations = lambdas.flatMap((lambda, k) => {
    const beta = dense(coefficients[k], groups.length);
    const residual = y.map((value, i) => value - intercepts[k] - sum(x[i].map((entry, j) => entry * beta[j])));
    const gaps = blocks.map(({ members, columns, coordinates, weight }) => {
      const gradient = coordinates(residual);
      const fitted = coordinates(columns.mmul(Matrix.columnVector(members.map((j) => beta[j]))).to1DArray());
      const norm = Math.hypot(...fitted);
      if (norm === 0) return Math.hypot(...gradient) - lambda * weight;
      return Math.hypot(...gradient.map((value, axis) => value - (lambda * weight * fitted[axis]) / norm));
    });
    return [...gaps, Math.abs(sum(residual) / n)].map((gap) => gap / Math.max(lambda, 0.01 * lambdas[0]));
  });
  return Math.max(...violations);
}
