package dev.colonnade.plan;

import dev.colonnade.batch.NativeSourceIterator;
import dev.colonnade.engine.Pipelines;
import dev.colonnade.memory.NativeTask;
import dev.colonnade.substrait.OperatorMetrics;
import dev.colonnade.substrait.PipelineSpec;
import java.util.List;
import scala.collection.Iterator;

/** One run of a pipeline. It reports its metrics once, when it or its task ends. */
final class PipelineIterator extends NativeSourceIterator {
  private final PipelineSpec spec;
  private final JvmPipelineHost host;
  private boolean closed;

  PipelineIterator(PipelineSpec spec, int partitionIndex, List<Iterator<?>> partitionedInputs) {
    this(spec, new JvmPipelineHost(spec, partitionIndex, partitionedInputs));
  }

  private PipelineIterator(PipelineSpec spec, JvmPipelineHost host) {
    super(NativeTask.current(), spec.schema(), task -> Pipelines.create(task, spec.plan(), host));
    this.spec = spec;
    this.host = host;
    source().task().own(this);
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      source().task().disown(this);
      source().run(pipeline -> OperatorMetrics.report(spec.nodes(), Pipelines.metrics(pipeline)));
      super.close();
      host.close();
    }
  }
}
