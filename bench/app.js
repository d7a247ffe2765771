// `npm run bench:app -- FILE`: how long the app takes to screen a file for `y` on the CPU, and its longest freeze.
import { launch, serveApp, userOf } from '../test/support/app.js';

const ROUNDS = 5;

/** Runs in the page. It ends once the result has been painted. */
function timeScreening() {
  const start = performance.now();
  document.querySelector('button.primary').click();
  return new Promise((resolve) => {
    const painted = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    new MutationObserver(() => document.querySelector('.report svg') && painted()).observe(document.body, {
      childList: true,
      subtree: true,
    });
  });
}

/** Runs in the page. The longest gap between the ticks of a fast timer bounds the longest task. */
function watchTasks() {
  window.longest = 0;
  let last = performance.now();
  setInterval(() => {
    window.longest = Math.max(window.longest, performance.now() - last);
    last = performance.now();
  }, 4);
}

const [server, browser] = await Promise.all([serveApp(), launch()]);
try {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const page = await browser.newPage();
    await page.goto(server.url);
    await page.evaluate(watchTasks);
    const start = performance.now();
    await userOf(page).upload(process.argv[2]);
    const reading = performance.now() - start;
    const screening = await page.evaluate(timeScreening);
    const longest = await page.evaluate(() => new Promise((resolve) => setTimeout(() => resolve(window.longest), 50)));
    rounds.push({
      'reading, ms': Math.round(reading),
      'screening, ms': Math.round(screening),
      'longest pause, ms': Math.round(longest),
    });
    await page.close();
  }
  console.table(rounds);
} finally {
  await Promise.all([browser.close(), server.close()]);
}
