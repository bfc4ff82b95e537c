// What only C can get wrong, and an exact count of leaks. The Go and Java tests cover every method through it.
#include <assert.h>
#include <hushmatch.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const float VALUES[] = {0, 0, 3, 4};
static const HushmatchData QUERY = {.floats = VALUES + 2, .value_count = 2, .dimensions = 2};
static const HushmatchData ROWS = {.floats = VALUES, .value_count = 4, .dimensions = 2,
                                   .bytes = "ab\0c", .byte_count = 4, .offsets = (int32_t[]){0, 1, 4}, .string_count = 2};

// Requires the kind of `error`, or "ok", and `part` in the reply's text.
static HushmatchHandle expect(const char *error, const char *part, HushmatchReply *reply) {
  if (strcmp(error, reply->error ? reply->error : "ok") || !strstr(reply->text, part)) {
    fprintf(stderr, "expected %s with \"%s\", got %s\n", error, part, reply->text);
    exit(1);
  }
  assert(strlen(reply->text) == reply->text_size);
  HushmatchHandle made = reply->handle;
  hushmatch_free(reply);
  return made;
}

static void bad_arguments_are_errors(HushmatchHandle key, HushmatchHandle vault) {
  expect("usage", "no method", hushmatch_call(0, NULL, NULL, NULL, 0));
  expect("usage", "a key has no method", hushmatch_call(key, "search", NULL, &QUERY, 0));
  expect("usage", "UTF-8", hushmatch_call(vault, "\xff", NULL, NULL, 0));
  expect("usage", "JSON", hushmatch_call(vault, "info", "{", NULL, 0));
  expect("usage", "colour", hushmatch_call(vault, "info", "{\"colour\":1}", NULL, 0));
  expect("usage", "colour", hushmatch_call(vault, "search", "{\"colour\":1}", &QUERY, 0));
  expect("input", "no vectors", hushmatch_call(vault, "search", NULL, NULL, 0));
  expect("closed", "closed", hushmatch_call(UINT64_MAX, "info", NULL, NULL, 0));
  hushmatch_free(NULL);

  HushmatchData data = QUERY;
  data.value_count = data.dimensions = 1;
  expect("input", "2", hushmatch_call(vault, "search", NULL, &data, 0));
  data.dimensions = 0;
  expect("input", "", hushmatch_call(vault, "search", NULL, &data, 0));
  data.value_count = SIZE_MAX;
  expect("usage", "count", hushmatch_call(vault, "search", NULL, &data, 0));
  data = ROWS;
  data.offsets = (int32_t[]){0, 1, 5};
  expect("usage", "label 1", hushmatch_call(vault, "add", NULL, &data, 0));
  data.offsets = (int32_t[]){-1, 1, 4};
  expect("usage", "label 0", hushmatch_call(vault, "add", NULL, &data, 0));
  data.offsets = NULL;
  expect("usage", "NULL", hushmatch_call(vault, "add", NULL, &data, 0));
}

static void a_closed_ticket_cancels(HushmatchHandle vault) {
  HushmatchHandle ticket = hushmatch_ticket();
  expect("ok", "\"rows\":2", hushmatch_call(vault, "info", NULL, NULL, ticket));
  assert(hushmatch_close(ticket));
  expect("cancelled", "", hushmatch_call(vault, "info", NULL, NULL, ticket));
}

static void export_gives_the_rows_back(HushmatchHandle vault) {
  HushmatchReply *reply = hushmatch_call(vault, "export", NULL, NULL, 0);
  assert(!reply->doubles && reply->value_count == 4 && !memcmp(reply->floats, VALUES, sizeof VALUES));
  expect("ok", "[\"a\",\"b\\u0000c\"]", reply);
}

static size_t allocated(void) {
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

// Makes 100 calls.
static void make_calls(HushmatchHandle key, HushmatchHandle vault) {
  expect("ok", "\"squared\":0", hushmatch_call(vault, "search", NULL, &QUERY, 0));
  export_gives_the_rows_back(vault);
  expect("ok", "rows", hushmatch_call(vault, "info", NULL, NULL, 0));
  expect("ok", "hushmatch-key", hushmatch_call(key, "expose", NULL, NULL, 0));
  for (int round = 0; round < 32; round++) {
    HushmatchHandle ticket = hushmatch_ticket();
    HushmatchHandle sketch = expect("ok", "", hushmatch_call(key, "new_sketch", "{\"room\":\"r\",\"slots\":8}", NULL, 0));
    expect("ok", "", hushmatch_call(sketch, "update", NULL, &ROWS, ticket));
    assert(hushmatch_close(sketch) && hushmatch_close(ticket));
    expect("closed", "", hushmatch_call(sketch, "info", NULL, NULL, 0));
  }
}

static void calls_leak_nothing(HushmatchHandle key, HushmatchHandle vault) {
  for (int round = 0; round < 10; round++) make_calls(key, vault);
  size_t before = allocated();
  for (int round = 0; round < 100; round++) make_calls(key, vault);
  long grown = (long)allocated() - (long)before;
  printf("the heap grew by %ld bytes in 10,000 calls\n", grown);
  assert(grown < 32768); // The allocator's own caches. Its smallest block is 32 bytes, so one a call would be ten times this.
}

static void *search_until_closed(void *vault) {
  for (;;) {
    HushmatchReply *reply = hushmatch_call(*(HushmatchHandle *)vault, "search", NULL, &QUERY, 0);
    if (reply->error) return expect("closed", "", reply), NULL;
    expect("ok", "\"squared\":0", reply);
  }
}

static void closing_under_other_threads_is_an_error(HushmatchHandle vault) {
  pthread_t threads[4];
  for (int at = 0; at < 4; at++) assert(!pthread_create(&threads[at], NULL, search_until_closed, &vault));
  for (int round = 0; round < 5; round++) export_gives_the_rows_back(vault);
  assert(hushmatch_close(vault) && !hushmatch_close(vault));
  for (int at = 0; at < 4; at++) assert(!pthread_join(threads[at], NULL));
}

int main(int argc, char **argv) {
  assert(argc == 2);
  char place[4096];
  snprintf(place, sizeof place, "{\"place\":\"%s/vault\"}", argv[1]);
  HushmatchHandle key = expect("ok", "", hushmatch_call(0, "generate_key", NULL, NULL, 0));
  HushmatchHandle vault = expect("ok", "", hushmatch_call(key, "open_vault", place, NULL, 0));
  expect("ok", "\"added\":2", hushmatch_call(vault, "add", NULL, &ROWS, 0));
  HushmatchHandle stranger = expect("ok", "", hushmatch_call(0, "generate_key", NULL, NULL, 0));
  expect("wrong_key", "", hushmatch_call(expect("ok", "", hushmatch_call(stranger, "open_vault", place, NULL, 0)),
                                         "search", NULL, &QUERY, 0));

  bad_arguments_are_errors(key, vault);
  a_closed_ticket_cancels(vault);
  calls_leak_nothing(key, vault);
  closing_under_other_threads_is_an_error(vault);
}
