package dev.gantry.lending.client;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.lending.wire.Offer;
import java.util.HashMap;
import java.util.Map;

/**
 * A device of another rank.
 *
 * @param number its place among those that the rank lends
 * @param info how it appears here
 */
public record Loan(int rank, int number, Offer offer, NodeImages images, DeviceInfo info) {
  static Loan of(int index, int rank, int number, String host, Offer offer, NodeImages images) {
    DeviceInfo theirs = offer.info();
    Map<DeviceProperty, Long> properties = new HashMap<>(theirs.properties());
    properties.put(DeviceProperty.REMOTE, 1L);
    properties.remove(DeviceProperty.MAPS_IN_PLACE);
    return new Loan(
        rank,
        number,
        offer,
        images,
        new DeviceInfo(
            index,
            theirs.uid() + "@" + rank,
            theirs.name() + " on " + host,
            theirs.vendor(),
            theirs.kind(),
            theirs.target(),
            theirs.memoryBytes(),
            theirs.computeUnits(),
            false,
            properties));
  }
}
