import { call, callNow, Handle } from "./native";

/**
 * The one secret behind a vault, or shared by the two parties of a comparison. Closing it does not close the
 * vaults and sketches that were made with it.
 */
export class Key extends Handle {
  /** A fresh key from the operating system's generator. */
  static generate(): Key {
    return new Key(callNow(null, "generate_key"));
  }

  /** Reads what `expose` gave. */
  static parse(text: string): Key {
    return new Key(callNow(null, "parse_key", { text }));
  }

  /** Reads a file that `save` or `hushmatch keygen` wrote. */
  static async load(path: string): Promise<Key> {
    return new Key(await call(null, "load_key", { path }));
  }

  /** Writes the key to a new file that only its owner can read. It never overwrites. */
  async save(path: string): Promise<void> {
    await call(this, "save", { path });
  }

  /** The secret as one line of text. */
  expose(): string {
    return JSON.parse(callNow(this, "expose").text) as string;
  }
}
