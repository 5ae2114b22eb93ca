package dev.colonnade.batch;

import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.execution.arrow.ArrowWriter;
import org.apache.spark.sql.util.ArrowUtils;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;

/** The Arrow vectors that stand for one native batch. */
final class ArrowCopy implements AutoCloseable {
  private final VectorSchemaRoot root;

  ArrowCopy(BatchSchema schema, BufferAllocator allocator) {
    Schema arrowSchema =
        new Schema(
            Arrays.stream(schema.types())
                .map(type -> ArrowUtils.toArrowField("", type, true, "UTC", false))
                .toList());
    root = VectorSchemaRoot.create(arrowSchema, allocator);
  }

  void fill(NativeBatch batch, ColumnVector[] columns) {
    List<FieldVector> vectors = root.getFieldVectors();
    if (Arrays.stream(batch.schema().types()).allMatch(ArrowColumns::canCopy)) {
      for (FieldVector vector : vectors) {
        vector.setInitialCapacity(batch.numRows());
      }
      ArrowColumns.append(batch, vectors, 0);
      root.setRowCount(batch.numRows());
    } else {
      ArrowWriter writer = ArrowWriter.create(root);
      RowReader rows = new RowReader(batch.schema());
      for (rows.start(batch); rows.hasNext(); ) {
        writer.write(rows.next());
      }
      writer.finish();
    }
    Arrays.setAll(columns, column -> new ArrowColumnVector(vectors.get(column)));
  }

  @Override
  public void close() {
    root.close();
  }
}
