package hushmatch;

import java.nio.file.Path;

/**
 * The one secret behind a vault, or shared by the two parties of a comparison. Closing it does not
 * close the vaults and sketches that were made with it.
 */
public final class Key extends Handle {
  private Key(Call making) {
    super(making);
  }

  /** A fresh key from the operating system's generator. */
  public static Key generate() {
    return new Key(new Call(null, "generate_key"));
  }

  /** Reads a file that {@link #save} or {@code hushmatch keygen} wrote. */
  public static Key load(Path file) {
    return new Key(new Call(null, "load_key").option("path", file));
  }

  /** Reads what {@link #expose} gave. */
  public static Key parse(String text) {
    return new Key(new Call(null, "parse_key").option("text", text));
  }

  /** Writes the key to a new file that only its owner can read. It never overwrites. */
  public void save(Path file) {
    call("save").option("path", file).run();
  }

  /** The secret as one line of text. */
  public String expose() {
    return call("expose").run().as(String.class);
  }
}
