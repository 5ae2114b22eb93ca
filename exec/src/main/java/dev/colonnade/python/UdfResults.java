package dev.colonnade.python;

import dev.colonnade.batch.BatchImporter;
import dev.colonnade.batch.BatchIterator;
import dev.colonnade.batch.BatchSchema;
import dev.colonnade.batch.NativeBatch;
import dev.colonnade.engine.BatchQueues;
import dev.colonnade.engine.Batches;
import dev.colonnade.memory.NativeHandle;
import dev.colonnade.memory.NativeTask;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/** Puts each result of the UDFs beside its row, which waits natively while Python works. */
final class UdfResults extends BatchIterator {
  private final BatchSchema schema;
  private final NativeHandle waiting;
  private final BatchImporter results;
  private @Nullable NativeBatch batch;
  private int row;

  /**
   * @param kept the leading columns of the input, which the results follow
   * @param python starts the worker, given what it must show the rows that will get a result
   */
  UdfResults(
      BatchSchema kept,
      BatchSchema resultSchema,
      Function<Consumer<NativeBatch>, Iterator<ColumnarBatch>> python) {
    schema =
        new BatchSchema(
            Stream.of(kept.types(), resultSchema.types()).flatMap(Arrays::stream).toList());
    NativeTask task = NativeTask.current();
    waiting = task.open(self -> BatchQueues.open(self, kept.codes()), BatchQueues::close);
    results = BatchImporter.batchByBatch(task, resultSchema, python.apply(this::keep));
  }

  private void keep(NativeBatch input) {
    waiting.run(queue -> input.handle().run(rows -> BatchQueues.push(queue, rows)));
  }

  @Override
  protected @Nullable NativeBatch fetch() {
    if (batch == null || row == batch.numRows()) {
      if (!results.hasNext()) {
        waiting.close();
        return null;
      }
      batch = results.next();
      row = 0;
    }
    NativeHandle values = batch.handle();
    NativeBatch joined =
        new NativeBatch(
            schema,
            waiting
                .task()
                .open(
                    task ->
                        waiting.call(
                            queue -> values.call(rows -> BatchQueues.popBeside(queue, rows, row))),
                    Batches::close));
    row += joined.numRows();
    return joined;
  }
}
