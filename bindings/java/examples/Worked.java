import hushmatch.Gallery;
import hushmatch.Key;
import hushmatch.Vault;
import hushmatch.Vectors;
import java.util.List;

/** Finds the rows nearest to a query in a gallery and in a vault. */
public class Worked {
  /** The argument is a folder or a server's URL. */
  public static void main(String[] args) {
    double[] values = {.10, -.05, .30, .04, -.40, .22, .01, .09, .13, -.08, .35, .06};
    Vectors rows = Vectors.of(values, 4).withLabels(List.of("101", "102", "103"));
    double[] query = {.12, -.07, .33, .05};

    try (Gallery gallery = Gallery.open(args[0] + "/staff")) {
      gallery.add(rows, new Gallery.Add().scale(100));
      gallery.search(query, 3).forEach(match -> System.out.println("gallery " + match.label()));
    }
    try (Key key = Key.generate();
        Vault vault = Vault.open(args[0] + "/photos", key)) {
      vault.add(rows, new Vault.Add().scale(100));
      vault.search(query, 3).forEach(match -> System.out.println("vault " + match));
    }
  }
}
