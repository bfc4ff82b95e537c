// Prints the median times of a vault's search and add. The argument is a store to work in.
import console from "node:console";
import { performance } from "node:perf_hooks";
import { argv } from "node:process";

import { Key, Vault } from "hushmatch";

async function medianMs(runs, work) {
  const times = new Float64Array(runs);
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work(run);
    times[run] = performance.now() - start;
  }
  return Number(times.sort()[runs >> 1].toFixed(3));
}

const [rows, dimensions] = [100_000, 128];
let state = 1;
const values = new Float32Array(rows * dimensions).map(() => {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 8) / 16777216 - 0.5;
});
const labels = Array.from({ length: rows }, (_, row) => `row-${row}`);
const key = Key.generate();

const add = await medianMs(3, async (run) => {
  const fresh = await Vault.open(`${argv[2]}/${run}`, key);
  await fresh.add({ values, dimensions, labels });
  fresh.close();
});
const vault = await Vault.open(`${argv[2]}/0`, key);
const query = (run) => values.subarray(run * dimensions, (run + 1) * dimensions);
const search = await medianMs(101, (run) => vault.search(query(run), { k: 10 }));
console.log(JSON.stringify({ search_ms: search, add_ms: add }));
