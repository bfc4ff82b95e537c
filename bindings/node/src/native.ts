import type { Data } from "./data";
import { type ErrorKind, HushmatchError } from "./errors";

/** What every long call takes. */
export interface Abortable {
  /** Aborting it cancels the call. */
  signal?: AbortSignal;
}

export interface Outcome {
  error?: ErrorKind | "cancelled";
  text: string;
  retryAfter: number;
  handle: number;
  values?: Float32Array | Float64Array;
}

interface Addon {
  callNow(handle: number, method: string, options: string): Outcome;
  call(handle: number, method: string, options: string, data: Data, ticket: number): Promise<Outcome>;
  close(handle: number): void;
  ticket(): number;
}

const loaded = { exports: {} as Addon };
process.dlopen(loaded, `${__dirname}/hushmatch.${process.platform}-${process.arch}.node`);
const addon = loaded.exports;

/** Each call has a thread, so any more than this wait their turn. */
const MAX_RUNNING = 64;
let running = 0;
const waiting = new Set<() => void>();

/** Calls under way keep their handles from being collected. */
const inUse = new Set<object>();
const collected = new FinalizationRegistry((id: number) => addon.close(id));

/** An object in the library. One that is never closed is freed after it is collected. */
export class Handle implements Disposable {
  /** @internal */
  readonly id: number;

  protected constructor(made: Outcome) {
    this.id = made.handle;
    collected.register(this, this.id, this);
  }

  /** Frees the object. Calls that have started finish, and the others reject. */
  close(): void {
    collected.unregister(this);
    addon.close(this.id);
  }

  [Symbol.dispose](): void {
    this.close();
  }
}

/** Runs a method that takes no time, on `handle` or on no object. */
export function callNow(handle: Handle | null, method: string, options: object = {}): Outcome {
  return checked(addon.callNow(idOf(handle), method, encode(options)));
}

/** Runs a method off the event loop. */
export async function call(
  handle: Handle | null,
  method: string,
  { signal, ...options }: Abortable & Record<string, unknown> = {},
  data: Data = {},
): Promise<Outcome> {
  const [id, json, held] = [idOf(handle), encode(options), { handle, options }];
  signal?.throwIfAborted();
  const ticket = addon.ticket();
  const cancel = () => addon.close(ticket);
  signal?.addEventListener("abort", cancel);
  inUse.add(held);
  try {
    return checked(await inTurn(() => addon.call(id, method, json, data, ticket), signal), signal);
  } finally {
    inUse.delete(held);
    signal?.removeEventListener("abort", cancel);
    cancel();
  }
}

/** Runs a method and decodes its result. */
export async function ask<T>(handle: Handle, method: string, options: object, data?: Data): Promise<T> {
  // Spreading the 10 of `search(query, 10)` would quietly give the defaults.
  if (typeof options !== "object") throw new TypeError("the options must be an object, such as { k: 10 }");
  return JSON.parse((await call(handle, method, { ...options }, data)).text) as T;
}

/** `fields` with each name rewritten. */
export function renamed(fields: object, rename: (name: string) => string): object {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [rename(name), value]));
}

async function inTurn<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  if (running < MAX_RUNNING) {
    running++;
  } else {
    await new Promise<void>((resolve, reject) => {
      const leave = () => waiting.delete(start) && reject(signal?.reason as Error);
      const start = () => {
        waiting.delete(start);
        signal?.removeEventListener("abort", leave);
        resolve();
      };
      waiting.add(start);
      signal?.addEventListener("abort", leave);
    });
  }
  try {
    return await work();
  } finally {
    const [next] = waiting;
    if (next) next();
    else running--;
  }
}

function idOf(handle: Handle | null): number {
  if (handle !== null && !(handle instanceof Handle)) throw new TypeError("expected a Key");
  return handle?.id ?? 0;
}

function encode(options: object): string {
  const snake = renamed(options, (name) => name.replace(/[A-Z]/g, (upper) => `_${upper.toLowerCase()}`));
  return JSON.stringify(snake, (name, value: unknown) => {
    // JSON would write null, which means that the option is not set.
    if (typeof value === "number" && !Number.isFinite(value)) {
      throw new HushmatchError("usage", `${name} must be a finite number, not ${value}`);
    }
    return value instanceof Handle ? value.id : value;
  });
}

function checked(outcome: Outcome, signal?: AbortSignal): Outcome {
  if (outcome.error === "cancelled") throw signal?.reason;
  if (outcome.error) throw new HushmatchError(outcome.error, outcome.text, outcome.retryAfter);
  return outcome;
}
