package hushmatch;

import java.nio.file.Path;
import java.util.List;

/** Encrypted rows in a store or on a server that is not trusted. Every answer is verified. */
public final class Vault extends VectorCollection<Vault.Add, Vault.Search> {
  private record Exported(int dimensions, List<String> labels) {}

  private Vault(Call making) {
    super(making);
  }

  /** Opens STORE/NAME or http(s)://host:port/NAME, which need not exist yet. */
  public static Vault open(String place, Key key) {
    return open(Place.of(place), key);
  }

  /** As {@link #open(String, Key)}, with a token or certificates. */
  public static Vault open(Place place, Key key) {
    return new Vault(key.call("open_vault").options(place));
  }

  /** Every row, with its label and exactly its original values. */
  public Vectors export() {
    Call.Result result = call("export").run();
    Exported rows = result.as(Exported.class);
    return new Vectors(result.values(), rows.dimensions(), List.copyOf(rows.labels()));
  }

  /** Writes the rows to a file, and the labels to another unless it is null, and counts them. */
  public long exportFile(Path file, Path labels) {
    Call call = call("export_file").option("file", file).option("labels_file", labels);
    return call.run().as(Long.class);
  }

  /** Encrypts every row again under {@code key}, which this handle then uses. */
  public void rekey(Key key) {
    call("rekey").option("key", key).run();
  }

  /** Accepts the vault as it is stored now, after a restore from a backup. */
  public void trust() {
    call("trust").run();
  }

  /** How to add to a vault. */
  public static final class Add extends AddOptions<Add> {
    /** The cryptography to search on: "lattice", "paillier" and so on. The first add fixes it. */
    public Add engine(String engine) {
      return with("engine", engine);
    }

    /** The size of a classic engine's modulus. */
    public Add keyBits(int bits) {
      return with("key_bits", bits);
    }
  }

  /** How to search a vault. */
  public static final class Search extends Options<Search> {
    /** The greatest distance that matches. */
    public Search threshold(double threshold) {
      return with("threshold", threshold);
    }
  }
}
