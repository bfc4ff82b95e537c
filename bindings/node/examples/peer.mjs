// Node's side of bindings/interop: searches a vault that Python wrote, and compares a set with Python's.
import { Buffer } from "node:buffer";
import console from "node:console";
import { argv } from "node:process";

import { Key, Sketch, Vault } from "hushmatch";

const [keyFile, place, server] = argv.slice(2);
const key = await Key.load(keyFile);
const vault = await Vault.open(place, key);
for (const { label, squared } of await vault.search([0.12, -0.07, 0.33, 0.05], { k: 3 })) {
  console.log(`${Buffer.from(label).toString("hex")} ${squared}`);
}

const sketch = Sketch.create(key, "interop");
await sketch.update([1, -2n, "3", "é\0🙂", Uint8Array.of(0xff), "theirs"]);
const { jaccard, slots } = await sketch.compare(server, { me: "other", peer: "python" });
console.log(`${jaccard * slots}`);
