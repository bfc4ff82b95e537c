/** Whose fault an error is. `docs/bindings.md` describes each. */
export type ErrorKind =
  | "usage"
  | "input"
  | "not_found"
  | "wrong_key"
  | "denied"
  | "limited"
  | "unverified"
  | "connection"
  | "storage"
  | "closed"
  | "internal";

/** Why a call failed. A call that is aborted rejects with its signal's reason instead. */
export class HushmatchError extends Error {
  override readonly name = "HushmatchError";

  constructor(
    readonly kind: ErrorKind,
    message: string,
    /** The seconds to wait if the kind is `limited`, and otherwise 0. */
    readonly retryAfter = 0,
  ) {
    super(message);
  }
}
