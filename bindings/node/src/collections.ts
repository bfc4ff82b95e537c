import { type Matrix, packLabels, packRows, type Vector, type Vectors } from "./data";
import type { Key } from "./key";
import { type Abortable, ask, call, Handle, renamed } from "./native";
import type * as T from "./types";

/** What a gallery and a vault have in common. */
export class Collection<Add, Search, Match, Info> extends Handle {
  /** Adds all of the rows or none. Without labels they are numbered from 0, continuing across adds. */
  async add(rows: Vectors, options?: Add & { labels?: Iterable<string> }): Promise<T.Added> {
    const { labels = (rows as Matrix).labels, ...rest } = options ?? {};
    const [values, strings] = await Promise.all([packRows(rows), labels === undefined ? {} : packLabels(labels)]);
    return ask(this, "add", rest, { ...values, ...strings });
  }

  /** Adds the rows of a vector file. `labelsFile` has a label on each line. */
  addFile(file: string, options?: Add & { labelsFile?: string }): Promise<T.Added> {
    return ask(this, "add", { ...options, file });
  }

  /** The `k` rows nearest to `query`, nearest first. */
  async search(query: Vector, options?: Search): Promise<Match[]> {
    return (await this.searchBatch([query], options)).flat();
  }

  /** `search` for each of `queries`, in one call. */
  async searchBatch(queries: Vectors, options?: Search): Promise<Match[][]> {
    return ask(this, "search", options ?? {}, await packRows(queries));
  }

  /** Removes and counts every row that has one of `labels`. An unknown label is refused. */
  async remove(labels: Iterable<string>, options: Abortable = {}): Promise<number> {
    return ask(this, "remove", options, await packLabels(labels));
  }

  /** The collection's size and settings. */
  async info(options: Abortable = {}): Promise<Info> {
    const camel = (name: string) => name.replace(/_(.)/g, (_, first: string) => first.toUpperCase());
    return renamed(await ask(this, "info", options), camel) as Info;
  }
}

/** Plain rows that a client can search without showing its query, learning only the nearest labels. */
export class Gallery extends Collection<T.GalleryOptions, T.GallerySearch, T.Match, T.GalleryInfo> {
  /** Opens `STORE/NAME` or `http(s)://host:port/NAME`, which need not exist yet. */
  static async open(place: string, options?: T.OpenOptions): Promise<Gallery> {
    return new Gallery(await call(null, "open_gallery", { ...options, place }));
  }

  /** Changes the settings that are given. */
  async set(settings: Partial<T.GallerySettings> & Abortable): Promise<void> {
    await call(this, "set", { ...settings });
  }
}

/** Encrypted rows in a store or on a server that is not trusted. Every answer is verified. */
export class Vault extends Collection<T.VaultOptions, T.VaultSearch, T.VaultMatch, T.VaultInfo> {
  /** Opens `STORE/NAME` or `http(s)://host:port/NAME`, which need not exist yet. */
  static async open(place: string, key: Key, options?: T.OpenOptions): Promise<Vault> {
    return new Vault(await call(key, "open_vault", { ...options, place }));
  }

  /** Every row, with its label and exactly its original values. */
  async export(options?: Abortable): Promise<Required<Matrix>> {
    const { text, values } = await call(this, "export", { ...options });
    return { ...JSON.parse(text), values } as Required<Matrix>;
  }

  /** `export` to a file, in little memory. It counts the rows. */
  exportFile(file: string, options?: Abortable & { labelsFile?: string }): Promise<number> {
    return ask(this, "export_file", { ...options, file });
  }

  /** Encrypts every row again under `key`, which this handle then uses. The old key opens nothing after. */
  async rekey(key: Key, options?: Abortable): Promise<void> {
    await call(this, "rekey", { ...options, key });
  }

  /** Accepts the vault as it is stored now, after a restore from a backup. */
  async trust(options?: Abortable): Promise<void> {
    await call(this, "trust", { ...options });
  }
}
