/**
 * Private similarity search, on the Rust library of the same name.
 *
 * <p>Every handle is safe to share between threads. Closing one frees it: calls that are running
 * finish, and later ones throw. Interrupting a thread cancels its call. The library's failures are
 * {@link hushmatch.HushmatchException}s.
 */
package hushmatch;
