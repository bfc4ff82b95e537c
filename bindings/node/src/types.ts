import type { Abortable } from "./native";

export type Metric = "euclidean" | "cosine" | "dot";
export type Precision = "standard" | "high";
export type Check = "proof" | "consistency" | "none";
export type Engine =
  | "lattice"
  | "paillier"
  | "damgard-jurik"
  | "dgk"
  | "benaloh"
  | "naccache-stern"
  | "joye-libert"
  | "bresson-catalano-pointcheval"
  | "camenisch-shoup"
  | "castagnos-laguillaumie"
  | "elliptic-curve-paillier";

/** How to reach a server. */
export interface Access {
  /** `HUSHMATCH_TOKEN` by default. */
  token?: string;
  /** A PEM file to trust instead of the system's certificates. `HUSHMATCH_CA` by default. */
  ca?: string;
}

export interface OpenOptions extends Access {
  /** The folder for this client's pins and caches. */
  home?: string;
}

/** What is not given is kept, or chosen from the data. */
export interface AddOptions extends Abortable {
  /** The first add fixes it. */
  metric?: Metric;
  /** What values are multiplied by before they are rounded. */
  scale?: number;
  /** The least precision. */
  precision?: Precision;
}

export interface GalleryOptions extends AddOptions {
  /** The greatest distance that matches. */
  threshold?: number;
  /** The most labels that one query may ask for. */
  maxK?: number;
}

export interface VaultOptions extends AddOptions {
  /** The first add fixes it. */
  engine?: Engine;
  /** The size of a classic engine's modulus. */
  keyBits?: number;
}

export interface SearchOptions extends Abortable {
  /** How many matches to return, at most: 1 by default. */
  k?: number;
}

export interface GallerySearch extends SearchOptions {
  engine?: "lattice" | "dgk";
  /** The size of the `dgk` modulus. */
  keyBits?: number;
}

export interface VaultSearch extends SearchOptions {
  /** The greatest distance that matches. */
  threshold?: number;
}

export interface GallerySettings {
  /** The greatest distance that matches, or `null` for no limit. */
  threshold: number | null;
  /** The most labels that one query may ask for. */
  maxK: number;
  /** Whether a server answers on `dgk`, where a dishonest client can read rows. */
  serveDgk: boolean;
}

export interface Match {
  label: string;
}

export interface VaultMatch extends Match {
  /** In the rows' own units. */
  distance: number;
  /** The exact squared distance between the quantised vectors, except under `dot`. */
  squared?: number;
}

export interface Added {
  added: number;
  /** How many rows the collection now has. */
  rows: number;
}

export interface Info {
  rows: number;
  dimensions: number;
  metric: Metric;
  precision: Precision;
  scale: number;
  /** The share of float search's ten nearest that search returned, on a sample of the rows. */
  agreement: number;
}

export interface GalleryInfo extends Info, GallerySettings {}

export interface VaultInfo extends Info {
  engine: Engine;
  keyBits?: number;
  /** Its size in the store, by the server's word. */
  bytes: number;
}

/** What two sketches must have in common, besides the key and the room. */
export interface SketchOptions {
  /** 4,096 by default. The 95% interval is about ±1/√slots. */
  slots?: number;
  /** Whether elements that differ only in case or Unicode form are the same. */
  fold?: boolean;
}

export interface CompareOptions extends Access, Abortable {
  me: string;
  /** The other party, which gives the same two names the other way round. */
  peer: string;
  /** `proof` by default. */
  check?: Check;
  /** The seconds to wait for the other party, if less than the server allows. */
  timeout?: number;
}

/** How alike two sets are, with a 95% interval and the check that the server's count passed. */
export interface Similarity {
  jaccard: number;
  low: number;
  high: number;
  slots: number;
  check: Check;
}
