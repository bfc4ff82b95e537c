// Prints the median times of a vault's search and add. The argument is a store to work in.
#define _POSIX_C_SOURCE 200809L
#include <hushmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROWS = 100000, DIMENSIONS = 128, ADDS = 3, SEARCHES = 101 };

static float values[ROWS * DIMENSIONS];
static char labels[ROWS * 16];
static int32_t offsets[ROWS + 1];

static double now_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static int ascending(const void *left, const void *right) {
  double difference = *(const double *)left - *(const double *)right;
  return (difference > 0) - (difference < 0);
}

static double median(double *times, size_t count) {
  qsort(times, count, sizeof *times, ascending);
  return times[count / 2];
}

static HushmatchHandle must(HushmatchReply *reply) {
  HushmatchHandle made = reply->handle;
  if (reply->error) exit((fputs(reply->text, stderr), 1));
  hushmatch_free(reply);
  return made;
}

static HushmatchHandle open_vault(HushmatchHandle key, const char *store, int run) {
  char options[4096];
  snprintf(options, sizeof options, "{\"place\":\"%s/%d\"}", store, run);
  return must(hushmatch_call(key, "open_vault", options, NULL, 0));
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  uint32_t state = 1;
  for (int at = 0; at < ROWS * DIMENSIONS; at++) {
    state = state * 1664525 + 1013904223;
    values[at] = (float)(state >> 8) / 16777216 - 0.5f;
  }
  for (int row = 0; row < ROWS; row++) offsets[row + 1] = offsets[row] + sprintf(labels + offsets[row], "row-%d", row);
  HushmatchData rows = {.floats = values, .value_count = ROWS * DIMENSIONS, .dimensions = DIMENSIONS,
                        .bytes = labels, .byte_count = sizeof labels, .offsets = offsets, .string_count = ROWS};
  HushmatchHandle key = must(hushmatch_call(0, "generate_key", NULL, NULL, 0));

  double adds[ADDS], searches[SEARCHES];
  for (int run = 0; run < ADDS; run++) {
    double start = now_ms();
    HushmatchHandle vault = open_vault(key, argv[1], run);
    must(hushmatch_call(vault, "add", NULL, &rows, 0));
    hushmatch_close(vault);
    adds[run] = now_ms() - start;
  }
  HushmatchHandle vault = open_vault(key, argv[1], 0);
  for (int run = 0; run < SEARCHES; run++) {
    HushmatchData query = {.floats = values + run * DIMENSIONS, .value_count = DIMENSIONS, .dimensions = DIMENSIONS};
    double start = now_ms();
    must(hushmatch_call(vault, "search", "{\"k\":10}", &query, 0));
    searches[run] = now_ms() - start;
  }
  printf("{\"search_ms\":%.3f,\"add_ms\":%.3f}\n", median(searches, SEARCHES), median(adds, ADDS));
}
