package hushmatch

import "time"

// Kind sorts errors by whose fault they are. Test for one with errors.Is(err, ErrWrongKey).
type Kind string

// The kinds of error.
const (
	ErrUsage      Kind = "usage"      // The call makes no sense whatever the data, such as k = 0.
	ErrInput      Kind = "input"      // The data or the settings cannot be used.
	ErrNotFound   Kind = "not_found"  // There is no such collection.
	ErrWrongKey   Kind = "wrong_key"  // The vault or the other party uses another key.
	ErrDenied     Kind = "denied"     // The token is missing, unknown or lacks the right.
	ErrLimited    Kind = "limited"    // The server refused for now: see RetryAfter.
	ErrUnverified Kind = "unverified" // The server's data or answer failed its check.
	ErrConnection Kind = "connection" // The other side is unreachable, or hung up.
	ErrStorage    Kind = "storage"    // A file or the store could not be read or written.
	ErrCancelled  Kind = "cancelled"  // The context ended. The error also wraps the context's own.
	ErrClosed     Kind = "closed"     // The handle is closed.
	ErrInternal   Kind = "internal"   // A bug in the library.
)

func (k Kind) Error() string { return "hushmatch: " + string(k) }

// Error is why a call failed.
type Error struct {
	Kind       Kind
	Message    string
	RetryAfter time.Duration // How long to wait after ErrLimited.
	cause      error
}

func (e *Error) Error() string { return "hushmatch: " + e.Message }

// Is reports whether target is this error's kind.
func (e *Error) Is(target error) bool { return target == e.Kind }

// Unwrap gives the context's error, if that ended the call.
func (e *Error) Unwrap() error { return e.cause }

func closed() error { return &Error{Kind: ErrClosed, Message: "the handle is closed"} }
