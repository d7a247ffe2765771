/** The eigenvalues of a small symmetric matrix, and its eigenvectors as columns. The library loads on first use. */
export async function symmetricEigen(rows: number[][]): Promise<{ values: number[]; vectors: number[][] }> {
  const { EigenvalueDecomposition } = await import('ml-matrix');
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(rows, { assumeSymmetric: true });
  return { values: realEigenvalues, vectors: eigenvectorMatrix.to2DArray() };
}
