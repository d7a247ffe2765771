// `npm start`: screens a simulated expression data set, and compares the findings with the truth.
import { Design, SCREENING_METHODS, screen, simulateExpression } from 'lassoscreen';

const KEEP = 10;
const { x, y, names, truth } = simulateExpression();
const design = new Design(x, { names });
console.log(`Simulated expression: ${design.n} samples, ${design.p} genes.`);
console.log(`The response depends on ${truth.map((gene) => names[gene]).join(', ')}.\n`);
console.log(`Each method keeps ${KEEP} genes, strongest first. A star marks a true one.\n`);

for (const method of SCREENING_METHODS) {
  const { ranking } = await screen(design, y, { method, keep: KEEP });
  const found = ranking.filter((gene) => truth.includes(gene)).length;
  const labels = ranking.map((gene) => names[gene] + (truth.includes(gene) ? '*' : ''));
  console.log(`${method.padEnd(8)} found ${found} of ${truth.length}   ${labels.join(' ')}`);
}
console.log('\nFor your own data: npx lassoscreen screen FILE --response NAME');
