package hushmatch;

import java.time.Duration;

/** Why a call failed. */
public final class HushmatchException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Whose fault an error is. */
  public enum Kind {
    /** The call makes no sense whatever the data, such as k = 0. */
    USAGE,
    /** The data or the settings cannot be used. */
    INPUT,
    /** There is no such collection. */
    NOT_FOUND,
    /** The vault or the other party uses another key. */
    WRONG_KEY,
    /** The token is missing, unknown or lacks the right. */
    DENIED,
    /** The server refused for now: see {@link HushmatchException#retryAfter}. */
    LIMITED,
    /** The server's data or answer failed its check. */
    UNVERIFIED,
    /** The other side is unreachable, or hung up. */
    CONNECTION,
    /** A file or the store could not be read or written. */
    STORAGE,
    /** The thread was interrupted, and still is. */
    CANCELLED,
    /** The handle is closed. */
    CLOSED,
    /** A bug in the library. */
    INTERNAL
  }

  private final Kind kind;
  private final Duration retryAfter;

  HushmatchException(Kind kind, String message, Duration retryAfter) {
    super(message);
    this.kind = kind;
    this.retryAfter = retryAfter;
  }

  /** Whose fault it is. */
  public Kind kind() {
    return kind;
  }

  /** How long to wait after {@link Kind#LIMITED}, and otherwise zero. */
  public Duration retryAfter() {
    return retryAfter;
  }
}
