package dev.colonnade.python;

import dev.colonnade.batch.ArrowBatches;
import dev.colonnade.memory.NativeTask;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.util.function.Supplier;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.Iterator;

/** A partition or a group, as one stream of Arrow messages. Its vectors are freed as it ends. */
final class ArrowStream implements Worker.Input {
  private final NativeTask task = NativeTask.current();
  private final ArrowBatches batches;
  private final Iterator<ColumnarBatch> rows;
  private final boolean needsABatch;
  private boolean started;

  /**
   * @param needsABatch whether no rows are written as an empty batch
   */
  ArrowStream(
      Supplier<ArrowBatches> newBatches, Iterator<ColumnarBatch> rows, boolean needsABatch) {
    batches = task.own(newBatches.get());
    this.rows = rows;
    this.needsABatch = needsABatch;
  }

  @Override
  public boolean writeNext(DataOutputStream out) throws IOException {
    if (!started) {
      batches.writeSchema(out);
    }
    boolean hasBatch = batches.fill(rows) || (needsABatch && !started);
    started = true;
    if (hasBatch) {
      batches.writeBatch(out);
    } else {
      ArrowStreamWriter.writeEndOfStream(
          new WriteChannel(Channels.newChannel(out)), IpcOption.DEFAULT);
      task.disown(batches);
      batches.close();
    }
    return hasBatch;
  }
}
