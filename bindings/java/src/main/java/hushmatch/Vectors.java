package hushmatch;

import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.List;

/**
 * Rows of numbers, one after another, with a label for each or for none.
 *
 * <p>A call reads a direct buffer of native byte order in place, so it must not change meanwhile.
 * Anything else is copied once.
 */
public final class Vectors {
  private final Buffer values;
  private final int dimensions;
  private final List<String> labels;

  Vectors(Buffer values, int dimensions, List<String> labels) {
    this.values = values.slice();
    this.dimensions = Math.max(dimensions, 0);
    this.labels = labels;
  }

  /** Rows of {@code dimensions} values each. */
  public static Vectors of(float[] values, int dimensions) {
    return of(FloatBuffer.wrap(values), dimensions);
  }

  /** Rows of {@code dimensions} values each. */
  public static Vectors of(double[] values, int dimensions) {
    return of(DoubleBuffer.wrap(values), dimensions);
  }

  /** The buffer's remaining values, as rows of {@code dimensions}. */
  public static Vectors of(FloatBuffer values, int dimensions) {
    return new Vectors(values, dimensions, null);
  }

  /** The buffer's remaining values, as rows of {@code dimensions}. */
  public static Vectors of(DoubleBuffer values, int dimensions) {
    return new Vectors(values, dimensions, null);
  }

  /** These rows with a label each. Without, rows are numbered from 0, continuing across adds. */
  public Vectors withLabels(List<String> labels) {
    return new Vectors(values, dimensions, List.copyOf(labels));
  }

  /** A view of the values: a {@link FloatBuffer} or a {@link DoubleBuffer}. */
  public Buffer values() {
    return values.duplicate();
  }

  /** How many values a row has. */
  public int dimensions() {
    return dimensions;
  }

  /** The labels, or null. */
  public List<String> labels() {
    return labels;
  }
}
