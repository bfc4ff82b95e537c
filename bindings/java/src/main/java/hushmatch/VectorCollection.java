package hushmatch;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * What a {@link Gallery} and a {@link Vault} have in common.
 *
 * @param <A> the options of an add
 * @param <S> the options of a search
 */
public abstract class VectorCollection<A extends Options<A>, S extends Options<S>> extends Handle {
  VectorCollection(Call making) {
    super(making);
  }

  /** Adds all of the rows or none, creating the collection if need be. */
  public Added add(Vectors rows) {
    return call("add").rows(rows).run().as(Added.class);
  }

  /** As {@link #add(Vectors)}, with options. */
  public Added add(Vectors rows, A options) {
    return call("add").options(options).rows(rows).run().as(Added.class);
  }

  /** Adds the rows of a vector file, labelled by the lines of {@code labels} unless it is null. */
  public Added addFile(Path file, Path labels, A options) {
    Call call = call("add").options(options).option("file", file).option("labels_file", labels);
    return call.run().as(Added.class);
  }

  /** The {@code k} nearest rows, nearest first. */
  public List<Match> search(float[] query, int k) {
    return search(Vectors.of(query, query.length), k).get(0);
  }

  /** The {@code k} nearest rows, nearest first. */
  public List<Match> search(double[] query, int k) {
    return search(Vectors.of(query, query.length), k).get(0);
  }

  /** The {@code k} nearest rows for each of the queries. */
  public List<List<Match>> search(Vectors queries, int k) {
    return matches(call("search"), queries, k);
  }

  /** As {@link #search(Vectors, int)}, with options. */
  public List<List<Match>> search(Vectors queries, int k, S options) {
    return matches(call("search").options(options), queries, k);
  }

  /** Removes and counts every row that has one of the labels. An unknown label is refused. */
  public long remove(List<String> labels) {
    return call("remove").strings(labels).run().as(Long.class);
  }

  /** The collection's size and settings. */
  public Info info() {
    return call("info").run().as(Info.class);
  }

  private static List<List<Match>> matches(Call search, Vectors queries, int k) {
    Match[][] found = search.option("k", k).rows(queries).run().as(Match[][].class);
    return Arrays.stream(found).map(List::of).toList();
  }
}
