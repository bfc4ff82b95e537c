import { type Element, packElements } from "./data";
import type { Key } from "./key";
import { type Abortable, ask, call, callNow, Handle } from "./native";
import type { CompareOptions, Similarity, SketchOptions } from "./types";

/** A set, boiled down under a key to a fixed number of slots. */
export class Sketch extends Handle {
  /** The sketch of the empty set, for comparing in `room`. */
  static create(key: Key, room: string, options?: SketchOptions): Sketch {
    return new Sketch(callNow(key, "new_sketch", { ...options, room }));
  }

  /** Reads a file that `save` wrote. */
  static async load(path: string, key: Key): Promise<Sketch> {
    return new Sketch(await call(key, "load_sketch", { path }));
  }

  /** Adds elements. After an error, some may have been added. */
  async update(elements: Iterable<Element>, options?: Abortable): Promise<void> {
    for (const part of packElements(elements)) await call(this, "update", { ...options }, part);
  }

  /** Adds the lines of a text file, or the cells in one `column` of a CSV, TSV or Parquet file. */
  async updateFile(path: string, options?: Abortable & { column?: string }): Promise<void> {
    await call(this, "update_file", { ...options, path });
  }

  /** Adds the set of `other`, which must have the same key, room and options. */
  async merge(other: Sketch): Promise<void> {
    await call(this, "merge", { other });
  }

  /** Writes the sketch, sealed under its key. It replaces an earlier sketch, and no other file. */
  async save(path: string): Promise<void> {
    await call(this, "save", { path });
  }

  /** The sketch's room and options. */
  info(): Required<SketchOptions> & { room: string } {
    return JSON.parse(callNow(this, "info").text) as ReturnType<Sketch["info"]>;
  }

  /** Meets the other party at the server's URL and compares the two sets. Either may come first. */
  compare(server: string, options: CompareOptions): Promise<Similarity> {
    return ask(this, "compare", { ...options, place: server });
  }
}
