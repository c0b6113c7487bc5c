# shellcheck shell=bash
# tabulate SIDE SIDE: reads lines of side, row and nanoseconds, and prints each row's best times and their ratio.
tabulate() {
  awk -v first="$1" -v second="$2" '
    !($2 in seen) { seen[$2]; rows[++count] = $2 }
    !(($1, $2) in best) || $3 < best[$1, $2] { best[$1, $2] = $3 }
    END {
      printf "%-22s %11s ns %11s ns %8s\n", "row", first, second, "ratio"
      for (at = 1; at <= count; at++) {
        row = rows[at]
        printf "%-22s %14.0f %14.0f %8.2f\n", row, best[first, row], best[second, row], best[first, row] / best[second, row]
      }
    }'
}
