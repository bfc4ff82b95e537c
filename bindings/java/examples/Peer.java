import hushmatch.Key;
import hushmatch.Match;
import hushmatch.Place;
import hushmatch.Similarity;
import hushmatch.Sketch;
import hushmatch.Vault;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;

/** Java's side of bindings/interop: searches Python's vault, and compares a set with Python's. */
public class Peer {
  /** The arguments are a key file, the vault and a server. */
  public static void main(String[] args) {
    try (Key key = Key.load(Path.of(args[0]));
        Vault vault = Vault.open(args[1], key);
        Sketch sketch = Sketch.create(key, "interop")) {
      for (Match match : vault.search(new double[] {.12, -.07, .33, .05}, 3)) {
        String label = HexFormat.of().formatHex(match.label().getBytes(StandardCharsets.UTF_8));
        System.out.println(label + " " + match.squared());
      }

      sketch.update(1, -2);
      sketch.update(List.of("3", "é\0🙂", "theirs"));
      sketch.updateBytes(List.of(new byte[] {(byte) 0xff}));
      Similarity found = sketch.compare(Place.of(args[2]), new Sketch.Compare("other", "python"));
      System.out.println(Math.round(found.jaccard() * found.slots()));
    }
  }
}
