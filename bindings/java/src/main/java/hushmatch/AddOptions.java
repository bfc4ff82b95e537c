package hushmatch;

/**
 * How to add to either kind of collection. What is not set is kept, or chosen from the data.
 *
 * @param <T> the options of one kind
 */
public abstract class AddOptions<T extends AddOptions<T>> extends Options<T> {
  AddOptions() {}

  /** How nearness is measured: "euclidean", "cosine" or "dot". The first add fixes it. */
  public T metric(String metric) {
    return with("metric", metric);
  }

  /** What values are multiplied by before they are rounded. */
  public T scale(double scale) {
    return with("scale", scale);
  }

  /** The least precision: "standard" or "high". */
  public T precision(String precision) {
    return with("precision", precision);
  }
}
