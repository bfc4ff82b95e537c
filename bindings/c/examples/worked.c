// Finds the rows nearest to a query in a gallery and in a vault. The argument is a folder or a server's URL.
#include <hushmatch.h>
#include <stdio.h>
#include <stdlib.h>

// Prints the call's result and returns the handle that it made, or exits.
static HushmatchHandle call(HushmatchHandle on, const char *method, const char *options, const HushmatchData *data) {
  HushmatchReply *reply = hushmatch_call(on, method, options, data, 0);
  if (reply->error) {
    fprintf(stderr, "%s: %s\n", reply->error, reply->text);
    exit(1);
  }
  if (reply->text_size) puts(reply->text);
  HushmatchHandle made = reply->handle;
  hushmatch_free(reply);
  return made;
}

static void add_and_search(HushmatchHandle collection) {
  const double rows[] = {.10, -.05, .30, .04, -.40, .22, .01, .09, .13, -.08, .35, .06};
  const double query[] = {.12, -.07, .33, .05};
  call(collection, "add", "{\"scale\":100}",
       &(HushmatchData){.doubles = rows, .value_count = 12, .dimensions = 4,
                        .bytes = "101102103", .byte_count = 9, .offsets = (int32_t[]){0, 3, 6, 9}, .string_count = 3});
  call(collection, "search", "{\"k\":3}", &(HushmatchData){.doubles = query, .value_count = 4, .dimensions = 4});
  hushmatch_close(collection);
}

int main(int argc, char **argv) {
  const char *store = argc > 1 ? argv[1] : "data";
  char options[4096]; // A real program writes these with its JSON library, which escapes the path.

  snprintf(options, sizeof options, "{\"place\":\"%s/staff\"}", store);
  add_and_search(call(0, "open_gallery", options, NULL));

  HushmatchHandle key = call(0, "generate_key", NULL, NULL);
  snprintf(options, sizeof options, "{\"place\":\"%s/photos\"}", store);
  add_and_search(call(key, "open_vault", options, NULL));
  hushmatch_close(key);
}
