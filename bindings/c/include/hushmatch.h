/* Private similarity search. docs/bindings.md lists the methods and their options. */

#ifndef HUSHMATCH_H
#define HUSHMATCH_H

/* Written by cbindgen from src/lib.rs: do not edit. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A key, gallery, vault, sketch or ticket. Numbers are never reused, and 0 is no object.
typedef uint64_t HushmatchHandle;

// The outcome of a call. It owns all that it points to, until `hushmatch_free`.
typedef struct HushmatchReply {
  // NULL on success, or else the kind of error, such as "input" or "wrong_key".
  const char *error;
  // The result as JSON (empty if the method has none), or the error's message. It ends in a NUL.
  const char *text;
  // The size of `text` without that NUL.
  size_t text_size;
  // The seconds to wait after the error "limited".
  double retry_after;
  // The object that the call made, or 0. It is yours until `hushmatch_close`, and outlives the reply.
  HushmatchHandle handle;
  // Exported rows, or NULL.
  const float *floats;
  // Exported rows if the vault holds double precision, or NULL.
  const double *doubles;
  // How many values were exported.
  size_t value_count;
} HushmatchReply;

// Bulk data. Leave what a method does not read at zero.
typedef struct HushmatchData {
  // `value_count` values, row after row.
  const float *floats;
  // The same in double precision, in place of `floats`.
  const double *doubles;
  // Rows times dimensions.
  size_t value_count;
  // How many values a row has.
  size_t dimensions;
  // Labels in UTF-8, or set elements, end to end. They may hold NUL.
  const char *bytes;
  // The size of `bytes`.
  size_t byte_count;
  // `string_count + 1` offsets: string i runs from `offsets[i]` to `offsets[i + 1]`. NULL for no labels.
  const int32_t *offsets;
  // How many strings there are.
  size_t string_count;
  // `integer_count` set elements.
  const int64_t *integers;
  // How many integers there are.
  size_t integer_count;
} HushmatchData;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Runs `method` on `handle`, and blocks until it ends. Any number of threads may use one handle at once.
//
// `options` is a JSON object, or NULL for none. `data` may be NULL. `ticket` is 0, or a `hushmatch_ticket` whose
// closing cancels the call. The reply is never NULL: pass it to `hushmatch_free`.
//
// # Safety
//
// `method` and `options` end in a NUL. Each pointer in `data` is NULL, or points to as many items as its count
// says. They are only borrowed, and must not change until the call returns.
struct HushmatchReply *hushmatch_call(HushmatchHandle handle,
                                      const char *method,
                                      const char *options,
                                      const struct HushmatchData *data,
                                      HushmatchHandle ticket);

// Frees a reply, but not the handle in it. NULL is ignored.
//
// # Safety
//
// `reply` came from `hushmatch_call`, and is not used again.
void hushmatch_free(struct HushmatchReply *reply);

// Closes a handle, and says whether it was open. Calls that are running on it finish, and later ones give the
// error "closed".
bool hushmatch_close(HushmatchHandle handle);

// Makes a ticket. Closing it, from any thread, ends the calls that were given it with the error "cancelled".
HushmatchHandle hushmatch_ticket(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* HUSHMATCH_H */
