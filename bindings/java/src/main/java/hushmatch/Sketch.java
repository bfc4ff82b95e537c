package hushmatch;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A set, boiled down under a key to a fixed number of slots.
 *
 * <p>An element is a string of bytes. Text is its UTF-8 and an integer is its decimal digits, so
 * 1, "1" and the line 1 are one element.
 */
public final class Sketch extends Handle {
  private static final int ELEMENTS_A_CALL = 1 << 18;

  /** What a sketch was made for. */
  public record Description(String room, int slots, boolean fold) {}

  private Sketch(Call making) {
    super(making);
  }

  /** The sketch of the empty set, for comparing in {@code room}. */
  public static Sketch create(Key key, String room) {
    return create(key, room, new Settings());
  }

  /** As {@link #create(Key, String)}, with settings that both parties must share. */
  public static Sketch create(Key key, String room, Settings settings) {
    return new Sketch(key.call("new_sketch").option("room", room).options(settings));
  }

  /** Reads a file that {@link #save} wrote. */
  public static Sketch load(Path file, Key key) {
    return new Sketch(key.call("load_sketch").option("path", file));
  }

  /** Adds text. After an error, some may have been added. */
  public void update(Iterable<String> elements) {
    feed(elements);
  }

  /** Adds integers. */
  public void update(long... elements) {
    call("update").integers(elements).run();
  }

  /** Adds strings of bytes. After an error, some may have been added. */
  public void updateBytes(Iterable<byte[]> elements) {
    feed(elements);
  }

  /** Adds the lines of a text file. */
  public void updateFile(Path file) {
    call("update_file").option("path", file).run();
  }

  /** Adds the cells of one column of a CSV, TSV or Parquet file. */
  public void updateColumn(Path file, String column) {
    call("update_file").option("path", file).option("column", column).run();
  }

  /** Adds the set of {@code other}, which must have the same key, room and settings. */
  public void merge(Sketch other) {
    call("merge").option("other", other).run();
  }

  /** Writes the sketch, sealed under its key. It replaces an earlier sketch, and no other file. */
  public void save(Path file) {
    call("save").option("path", file).run();
  }

  /** The sketch's room and settings. */
  public Description info() {
    return call("info").run().as(Description.class);
  }

  /** Meets the other party at {@code server} and compares the two sets. Either may come first. */
  public Similarity compare(Place server, Compare parties) {
    return call("compare").options(server).options(parties).run().as(Similarity.class);
  }

  private void feed(Iterable<?> elements) {
    List<Object> part = new ArrayList<>();
    for (Object element : elements) {
      part.add(element);
      if (part.size() == ELEMENTS_A_CALL) {
        call("update").strings(part).run();
        part.clear();
      }
    }
    call("update").strings(part).run();
  }

  /** What two sketches must have in common, besides the key and the room. */
  public static final class Settings extends Options<Settings> {
    /** How many slots: 4,096 by default. The 95% interval is about ±1/√slots. */
    public Settings slots(int slots) {
      return with("slots", slots);
    }

    /** Whether elements that differ only in case or Unicode form are the same. */
    public Settings fold(boolean fold) {
      return with("fold", fold);
    }
  }

  /** Who is comparing with whom, and how. */
  public static final class Compare extends Options<Compare> {
    /** The other party gives the same two names the other way round. */
    public Compare(String me, String peer) {
      with("me", me).with("peer", peer);
    }

    /** How the server's count is checked: "proof" (the default), "consistency" or "none". */
    public Compare check(String check) {
      return with("check", check);
    }

    /** How long to wait for the other party, if less than the server allows. */
    public Compare timeout(Duration timeout) {
      return with("timeout", timeout.getSeconds() + timeout.getNano() / 1e9);
    }
  }
}
