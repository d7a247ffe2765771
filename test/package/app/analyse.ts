import { screen, screeningStudy, simulateExpression } from 'lassoscreen';
import { readTable, toDataset } from 'lassoscreen/io';
import { drawFigure } from 'lassoscreen/plots';
import { reportMirrorStudy } from 'lassoscreen/reports';

/** Needs a page. */
export async function draw(): Promise<string | null> {
  const { figures } = await reportMirrorStudy({ runs: 2, blocks: 20 });
  return drawFigure(figures[0]).textContent;
}

/** Reads each file, and runs a study that is long enough to need workers. */
export async function analyse(files: number[][]): Promise<{ scores: number[][]; performance: number }> {
  const scores: number[][] = [];
  for (const bytes of files) {
    const table = await readTable(new Blob([Uint8Array.from(bytes)]), 'file');
    const { x, y } = await toDataset(table, { response: table.rowNames ? 'y' : '0' });
    scores.push((await screen(x, y, { method: 'sis' })).scores);
  }
  const { x } = simulateExpression({ n: 24, p: 120 });
  const study = await screeningStudy(x, { snr: [4], s0: [3], corr: ['high'], runs: 1000, seed: 1, backend: 'cpu' });
  return { scores, performance: study.byDataset[0].methods[0].performance[0].performance };
}
