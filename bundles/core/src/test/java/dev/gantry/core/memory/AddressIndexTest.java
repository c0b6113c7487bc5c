package dev.gantry.core.memory;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddressIndexTest {
  @ParameterizedTest
  @ValueSource(ints = {10, 300, 200_000})
  void agreesWithATreeMapWhileItGrowsAndShrinks(int span) {
    Random random = new Random(span);
    AddressIndex<Long> index = new AddressIndex<>();
    TreeMap<Long, Long> expected = new TreeMap<>();
    for (int phase = 0; phase < 40; phase++) {
      boolean adds = random.nextBoolean();
      long key = random.nextInt(span);
      int stride = random.nextInt(-1, 2);
      for (int left = random.nextInt(span); left >= 0; left--) {
        key = stride == 0 ? random.nextInt(span) : Math.floorMod(key + stride, span);
        if (!adds) {
          index.remove(key);
          expected.remove(key);
        } else if (expected.put(key, key) == null) {
          index.add(key, key);
        }
        long probe = key + random.nextInt(-60, 60);
        assertEquals(expected.get(probe), index.get(probe));
        assertEquals(expected.floorKey(probe), index.floor(probe));
        assertEquals(expected.higherKey(probe), index.higher(probe));
      }
      assertEquals(List.copyOf(expected.keySet()), index.values());
      assertEquals(expected.size(), index.size());
    }
  }
}
