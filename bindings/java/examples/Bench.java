import hushmatch.Key;
import hushmatch.Vault;
import hushmatch.Vectors;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Prints the median times of a vault's search and add. */
public class Bench {
  private static final int ROWS = 100_000;
  private static final int DIMENSIONS = 128;

  private static double medianMs(int runs, IntConsumer work) {
    long[] times = new long[runs];
    for (int run = 0; run < runs; run++) {
      long start = System.nanoTime();
      work.accept(run);
      times[run] = System.nanoTime() - start;
    }
    Arrays.sort(times);
    return times[runs / 2] / 1e6;
  }

  /** The argument is a store to work in. */
  public static void main(String[] args) {
    ByteBuffer bytes = ByteBuffer.allocateDirect(ROWS * DIMENSIONS * Float.BYTES);
    FloatBuffer values = bytes.order(ByteOrder.nativeOrder()).asFloatBuffer();
    for (int at = 0, state = 1; at < values.limit(); at++) {
      state = state * 1664525 + 1013904223;
      values.put(at, (state >>> 8) / 16777216f - 0.5f);
    }
    List<String> labels = IntStream.range(0, ROWS).mapToObj(row -> "row-" + row).toList();
    Key key = Key.generate();

    IntConsumer add =
        run -> {
          try (Vault fresh = Vault.open(args[0] + "/" + run, key)) {
            fresh.add(Vectors.of(values, DIMENSIONS).withLabels(labels));
          }
        };
    double addMs = medianMs(3, add);
    Vault vault = Vault.open(args[0] + "/0", key);
    float[] query = new float[DIMENSIONS];
    IntConsumer search =
        run -> {
          values.get(run * DIMENSIONS, query);
          vault.search(query, 10);
        };
    // Until the call path is compiled, the compiler's threads take a core from the search.
    medianMs(5000, run -> vault.info());
    double searchMs = medianMs(101, search);
    System.out.printf(Locale.ROOT, "{\"search_ms\":%.3f,\"add_ms\":%.3f}%n", searchMs, addMs);
  }
}
