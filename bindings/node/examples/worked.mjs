// Finds the rows nearest to a query in a gallery and in a vault. The argument is a folder or a server's URL.
import console from "node:console";
import { argv } from "node:process";

import { Gallery, Key, Vault } from "hushmatch";

const rows = [
  [0.1, -0.05, 0.3, 0.04],
  [-0.4, 0.22, 0.01, 0.09],
  [0.13, -0.08, 0.35, 0.06],
];
const query = Float32Array.of(0.12, -0.07, 0.33, 0.05);

const gallery = await Gallery.open(`${argv[2]}/staff`);
const vault = await Vault.open(`${argv[2]}/photos`, Key.generate());
for (const collection of [gallery, vault]) {
  await collection.add(rows, { labels: ["101", "102", "103"], scale: 100 });
  console.log(await collection.search(query, { k: 3 }));
  collection.close();
}
