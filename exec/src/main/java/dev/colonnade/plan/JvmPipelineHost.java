package dev.colonnade.plan;

import dev.colonnade.batch.ColumnCollector;
import dev.colonnade.engine.PipelineHost;
import dev.colonnade.memory.NativeHandle;
import dev.colonnade.memory.NativeTask;
import dev.colonnade.substrait.PipelineSpec;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/** Gives a running pipeline its inputs, and evaluates expressions for it with Spark's own code. */
final class JvmPipelineHost implements PipelineHost, AutoCloseable {
  private final NativeTask task = NativeTask.current();
  private final PipelineSpec spec;
  private final int partitionIndex;
  private final List<Iterator<?>> partitionedInputs;

  /** Compiled at first use, which for the twin of a kernel is usually never. */
  private final Map<Integer, JvmCall> compiled = new HashMap<>();

  private final Set<Integer> failed = new HashSet<>();
  private @Nullable NativeHandle result;
  private @Nullable Exception failure;

  JvmPipelineHost(PipelineSpec spec, int partitionIndex, List<Iterator<?>> partitionedInputs) {
    this.spec = spec;
    this.partitionIndex = partitionIndex;
    this.partitionedInputs = partitionedInputs;
  }

  @Override
  public Object input(int index) {
    return spec.inputs()
        .get(index)
        .open(new PipelineSpec.Partition(partitionIndex, partitionedInputs));
  }

  @Override
  public long evaluate(int expression, long arguments) {
    close();
    failure = null;
    if (failed.remove(expression)) {
      spec.expressions().set(expression, spec.expressions().get(expression).withFreshState());
    }
    JvmCall call =
        compiled.computeIfAbsent(
            expression, id -> new JvmCall(spec.expressions().get(id), task, partitionIndex));
    try {
      call.evaluate(arguments);
    } catch (Exception e) {
      failure = e;
      // If an earlier row ends the engine's round, it comes back to this one.
      compiled.remove(expression);
      failed.add(expression);
    }
    int rowCount = call.results().rowCount();
    spec.jvmRows().add(rowCount);
    if (rowCount == 0) {
      return 0;
    }
    result = ColumnCollector.finish(task, rowCount, List.of(call.results()));
    return result.call(LongUnaryOperator.identity());
  }

  @Override
  public void throwFailure() {
    if (failure != null) {
      Platform.throwException(failure);
    }
  }

  @Override
  public void close() {
    if (result != null) {
      result.close();
      result = null;
    }
  }
}
