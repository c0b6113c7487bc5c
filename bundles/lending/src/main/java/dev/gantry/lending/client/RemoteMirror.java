package dev.gantry.lending.client;

import dev.gantry.lending.wire.Message;
import dev.gantry.lending.wire.MirrorEnd;
import dev.gantry.lending.wire.Protocol;
import dev.gantry.spi.RemoteAccess;

/** The program's side of a block that a server has a counterpart of. */
final class RemoteMirror implements RemoteAccess.Mirror {
  final int number;
  final int rank;
  final MirrorEnd end;
  private final RemoteDevice device;
  private final Cluster cluster;
  private final long deviceAddress;

  RemoteMirror(RemoteDevice device, long hostAddress, RemoteAccess.Layout layout) {
    this.device = device;
    cluster = device.cluster;
    number = cluster.nextMirrorNumber();
    rank = device.loan.rank();
    end = new MirrorEnd(number, hostAddress, layout, false);
    deviceAddress =
        device.ask(
            Protocol.MIRROR,
            request -> MirrorEnd.write(layout, request.putInt(number)),
            Message::getLong);
    cluster.wire.locked(() -> cluster.mirrors().add(this));
  }

  @Override
  public long deviceAddress() {
    return deviceAddress;
  }

  @Override
  public void write(long offset, int value) {
    cluster.wire.locked(
        () -> {
          if (!cluster.isLeaving()) {
            cluster.wire.begin(Protocol.WORD, number).putInt((int) offset).putInt(value);
            cluster.wire.send(rank);
          }
        });
  }

  @Override
  public void close() {
    cluster.wire.locked(() -> cluster.mirrors().remove(this));
    device.release(Protocol.END_MIRROR, request -> request.putInt(number));
  }
}
