package dev.colonnade.python;

import dev.colonnade.Scala;
import dev.colonnade.batch.ArrowBatches;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.python.BasePythonRunner;
import org.apache.spark.api.python.ChainedPythonFunctions;
import org.apache.spark.api.python.PythonEvalType;
import org.apache.spark.api.python.PythonWorker;
import org.apache.spark.api.python.PythonWorkerUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.execution.arrow.ArrowConverters.ArrowBatchIterator;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.python.ArrowPythonRunner;
import org.apache.spark.sql.execution.python.EvalPythonExec.ArgumentMetadata;
import org.apache.spark.sql.execution.python.PythonUDFRunner;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Option;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Spark's Python worker for one operator. Made on the driver, and started in each task. */
public final class Worker implements Serializable {
  private static final long serialVersionUID = 1L;

  /** What a worker takes from its operator. */
  public record Operator(WorkerSession session, SQLConf conf, Map<String, SQLMetric> metrics) {}

  /** Writes the functions and where their arguments are. */
  private interface Command extends Serializable {
    void write(DataOutputStream out, Option<String> profiler);
  }

  /** Writes the worker's input, a piece at a time. */
  interface Input {
    /** Returns false once it has written the last. */
    boolean writeNext(DataOutputStream out) throws IOException;
  }

  private final Seq<Tuple2<ChainedPythonFunctions, Object>> functions;
  private final int evalType;
  private final Command command;
  private final WorkerSession session;
  private final scala.collection.immutable.Map<String, SQLMetric> metrics;
  private final Map<String, String> settings;
  private final Option<String> profiler;
  private final String timeZone;
  private final boolean largeVarTypes;

  private Worker(
      Seq<Tuple2<ChainedPythonFunctions, Object>> functions,
      int evalType,
      Command command,
      Operator operator) {
    this.functions = functions;
    this.evalType = evalType;
    this.command = command;
    session = operator.session();
    metrics = Scala.map(operator.metrics());
    SQLConf conf = operator.conf();
    profiler = conf.pythonUDFProfiler();
    timeZone = conf.sessionLocalTimeZone();
    largeVarTypes = conf.arrowUseLargeVarTypes();
    settings =
        new HashMap<>(CollectionConverters.asJava(ArrowPythonRunner.getPythonRunnerConfMap(conf)));
  }

  /** For UDFs that take columns. */
  public static Worker of(UdfCalls calls, int evalType, Operator operator) {
    Seq<Tuple2<ChainedPythonFunctions, Object>> functions = Scala.seq(calls.functions());
    ArgumentMetadata[][] positions = calls.positions();
    String schema = calls.schema().json();
    Command command =
        (out, profiler) -> {
          if (evalType == PythonEvalType.SQL_ARROW_BATCHED_UDF()) {
            PythonWorkerUtils.writeUTF(schema, out);
          }
          PythonUDFRunner.writeUDFs(out, functions, positions, profiler);
        };
    return new Worker(functions, evalType, command, operator);
  }

  /** For a function that takes whole tables. */
  public static Worker of(PythonUDF udf, int[] offsets, int evalType, Operator operator) {
    Seq<Tuple2<ChainedPythonFunctions, Object>> functions =
        Scala.seq(UdfCalls.of(List.of(udf)).functions());
    Command command =
        (out, profiler) ->
            PythonUDFRunner.writeUDFs(out, functions, new int[][] {offsets}, profiler);
    return new Worker(functions, evalType, command, operator);
  }

  /** Adds to what the worker is told as it starts. */
  public void set(String name, String value) {
    settings.put(name, value);
  }

  int evalType() {
    return evalType;
  }

  /** Makes the batches of one partition or group, which the caller closes. */
  Supplier<ArrowBatches> batchesOf(StructType schema, boolean asOneStruct) {
    return () -> newBatches(schema, asOneStruct);
  }

  private ArrowBatches newBatches(StructType schema, boolean asOneStruct) {
    ArrowBatchIterator converter =
        new ArrowBatchIterator(
            nothing(),
            asOneStruct ? new StructType().add("struct", schema) : schema,
            0,
            timeZone,
            true,
            largeVarTypes,
            null);
    long maxBytes = SQLConf.get().arrowMaxBytesPerBatch();
    return new ArrowBatches(
        converter,
        asOneStruct,
        SQLConf.get().arrowMaxRecordsPerBatch(),
        maxBytes == Integer.MAX_VALUE ? Long.MAX_VALUE : maxBytes);
  }

  Iterator<ColumnarBatch> run(Input input) {
    TaskContext task = TaskContext.get();
    return new Runner(input).compute(nothing(), task.partitionId(), task);
  }

  static <T> Iterator<T> nothing() {
    return Scala.<T>seq(List.of()).iterator();
  }

  /** Spark's runner, with no use for its own vectors or for rows. */
  @SuppressWarnings("unchecked") // Scala gives inherited methods raw types.
  private final class Runner extends ArrowPythonRunner {
    private final Input input;

    Runner(Input input) {
      super(
          functions,
          Worker.this.evalType,
          new int[functions.size()][0],
          new StructType(),
          timeZone,
          Worker.this.largeVarTypes,
          Scala.map(settings),
          Worker.this.metrics,
          session.artifactsId(),
          session.loggingId(),
          profiler);
      this.input = input;
      allocator().close();
    }

    @Override
    public void writeUDF(DataOutputStream out) {
      command.write(out, profiler);
    }

    @Override
    public BasePythonRunner<Iterator<InternalRow>, ColumnarBatch>.Writer newWriter(
        SparkEnv env,
        PythonWorker worker,
        Iterator<Iterator<InternalRow>> noRows,
        int partition,
        TaskContext task) {
      return new Writer(env, worker, noRows, partition, task) {
        @Override
        public void writeCommand(DataOutputStream out) {
          handleMetadataBeforeExec(out);
          writeUDF(out);
        }

        @Override
        public boolean writeNextInputToStream(DataOutputStream out) {
          int start = out.size();
          try {
            return input.writeNext(out);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          } finally {
            pythonMetrics().apply("pythonDataSent").add(out.size() - start);
          }
        }
      };
    }
  }
}
