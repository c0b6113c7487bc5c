package dev.gantry.training;

import dev.gantry.spi.tool.Submit;
import dev.gantry.spi.tool.Target;
import dev.gantry.spi.tool.Tool;

/**
 * The plugin that puts into the start-up cache what a tool needs. It has itself dropped after a few
 * constructs, so that the compilers' profiles are those of a program without a tool.
 */
public final class TrainingTool implements Tool {
  private static final int CONSTRUCTS = 6;

  private int seen;

  @Override
  public void submitEnd(Submit kernel) {
    kernel.setData(kernel.kernelName() + " at " + kernel.position());
  }

  @Override
  public void targetEnd(Target construct) {
    if (++seen == CONSTRUCTS) {
      throw new IllegalStateException("its part of the training is over");
    }
  }
}
