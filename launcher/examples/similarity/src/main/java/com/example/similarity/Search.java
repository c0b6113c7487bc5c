package com.example.similarity;

import dev.gantry.api.Buffer;
import dev.gantry.api.Device;
import dev.gantry.api.Gantry;
import dev.gantry.api.Grid;
import dev.gantry.api.Mapping;
import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;

/** Looks among random vectors for those most like a query. The argument is how many there are. */
public final class Search {
  private static final int COLUMNS = 64;
  private static final int WANTED = 3;
  private static final float SHARPNESS = 10;

  private Search() {}

  public static void main(String[] args) {
    int rows = args.length > 0 ? Integer.parseInt(args[0]) : 100_000;
    Random random = new Random(1);
    float[] matrix = new float[rows * COLUMNS];
    for (int at = 0; at < matrix.length; at++) {
      matrix[at] = random.nextFloat() - 0.5f;
    }
    // The query is the middle row, with some noise.
    float[] query = new float[COLUMNS];
    for (int column = 0; column < COLUMNS; column++) {
      query[column] = matrix[rows / 2 * COLUMNS + column] + random.nextFloat() / 4;
    }
    try (Gantry gantry = Gantry.start()) {
      search(SearchKernels.load(gantry), matrix, query);
    }
  }

  private static void search(SearchKernels kernels, float[] matrix, float[] query) {
    Device device = kernels.device();
    int rows = matrix.length / COLUMNS;
    Grid grid = Grid.covering(rows, 256);
    double[] total = {0};
    int[] bestRows = new int[grid.groupsX() * WANTED];
    float[] bestScores = new float[bestRows.length];
    try (Mapping vectors = device.map(MemorySegment.ofArray(matrix), Mapping.Type.TO);
        Mapping sought = device.map(MemorySegment.ofArray(query), Mapping.Type.TO);
        Buffer scores = device.allocate(4L * rows);
        Mapping sum = device.map(MemorySegment.ofArray(total), Mapping.Type.TO_FROM);
        Mapping where = device.map(MemorySegment.ofArray(bestRows), Mapping.Type.FROM);
        Mapping howAlike = device.map(MemorySegment.ofArray(bestScores), Mapping.Type.FROM)) {
      kernels.score(grid, rows, COLUMNS, vectors, sought, scores);
      kernels.totalWeight(grid, rows, SHARPNESS, scores, sum);
      kernels.topK(grid, rows, WANTED, scores, where, howAlike);
    }

    System.out.println("searched " + rows + " rows with the " + device.driver() + " driver");
    IntStream.range(0, bestRows.length)
        .boxed()
        .sorted(Comparator.comparing(at -> -bestScores[at]))
        .limit(Math.min(WANTED, rows))
        .forEach(
            at ->
                System.out.printf(
                    Locale.ROOT,
                    "row %d: cosine %.3f, weight %.3f%n",
                    bestRows[at],
                    bestScores[at],
                    Math.exp(SHARPNESS * bestScores[at]) / total[0]));
  }
}
