/// <reference lib="esnext.disposable" preserve="true" />
export { Gallery, Vault } from "./collections";
export type { Element, Matrix, Vector, Vectors } from "./data";
export { type ErrorKind, HushmatchError } from "./errors";
export { Key } from "./key";
export type { Abortable } from "./native";
export { Sketch } from "./sketch";
export type * from "./types";
