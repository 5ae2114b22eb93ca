package dev.colonnade.plan;

import dev.colonnade.Scala;
import dev.colonnade.batch.BatchRow;
import dev.colonnade.batch.ColumnCollector;
import dev.colonnade.engine.Batches;
import dev.colonnade.memory.NativeTask;
import dev.colonnade.substrait.PipelineSpec.JvmExpression;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.CodeGeneratorWithInterpretedFallback;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InterpretedUnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeAndComment;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.GenerateUnsafeProjection;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * One expression, evaluated by Spark's own code over the rows of a batch. For a number or a string
 * the loop is generated too, since a projection's overhead would exceed a cheap function's work.
 *
 * <p>It shares no subexpressions: the planner has done so wherever Spark would.
 */
final class JvmCall extends CodeGeneratorWithInterpretedFallback<Expression, IntConsumer> {
  /** It names none of our classes, which a session's class loader might load a second time. */
  private static final String LOOP =
      """
      public java.lang.Object generate(Object[] references) {
        return new ColonnadeCall(references);
      }

      class ColonnadeCall implements java.util.function.IntConsumer {
        private Object[] references;
        %s

        public ColonnadeCall(Object[] references) {
          this.references = references;
          %s
          int partitionIndex = %s.intValue();
          %s
        }

        public void accept(int rowCount) {
          java.util.function.IntFunction rows = %s;
          java.util.function.LongConsumer numbers = %s;
          java.util.function.Consumer strings = %s;
          for (int row = 0; row < rowCount; row++) {
            InternalRow i = (InternalRow) rows.apply(row);
            if (i == null) return;
            %s
            if (%s) strings.accept(null); else %s;
          }
        }

        %s
      }
      """;

  private final NativeTask task;
  private final int partitionIndex;
  private final BatchRow arguments;
  private final ColumnCollector results;
  private final IntConsumer loop;

  /** For a UDF it starts at one and doubles, so that under a LIMIT few calls go to waste. */
  private int maxRows;

  JvmCall(JvmExpression source, NativeTask task, int partitionIndex) {
    this.task = task;
    this.partitionIndex = partitionIndex;
    DataType type = source.bound().dataType();
    arguments = new BatchRow(source.argumentCount());
    results = new ColumnCollector(type);
    maxRows = source.bound().exists(UserDefinedExpression.class::isInstance) ? 1 : Batches.MAX_ROWS;
    loop =
        CodeGenerator.isPrimitiveType(type) || type instanceof StringType
            ? createObject(source.bound())
            : createInterpretedObject(source.bound());
  }

  /** Adds the results of some leading rows. If a row fails, they keep those before it. */
  void evaluate(long batch) {
    loop.accept(Math.min(arguments.start(batch), maxRows));
    maxRows = Math.min(2 * maxRows, Batches.MAX_ROWS);
  }

  ColumnCollector results() {
    return results;
  }

  private @Nullable InternalRow rowIfRoom(int row) {
    // A batch of slow UDF calls can take far longer than a killed task may.
    task.checkCancelled();
    return results.isFull() ? null : arguments.at(row);
  }

  @Override
  public IntConsumer createCodeGeneratedObject(Expression expression) {
    CodegenContext context = new CodegenContext();
    ExprCode value = expression.genCode(context);
    IntFunction<@Nullable InternalRow> rows = this::rowIfRoom;
    LongConsumer numbers = results::addSlot;
    Consumer<@Nullable UTF8String> strings = results::addString;
    String code =
        LOOP.formatted(
            context.declareMutableStates(),
            context.initMutableStates(),
            context.addReferenceObj("partition", partitionIndex, Integer.class.getName()),
            context.initPartition(),
            context.addReferenceObj("rows", rows, IntFunction.class.getName()),
            context.addReferenceObj("numbers", numbers, LongConsumer.class.getName()),
            context.addReferenceObj("strings", strings, Consumer.class.getName()),
            value.code(),
            value.isNull(),
            store(expression.dataType(), value.value().toString()),
            context.declareAddedFunctions());
    return (IntConsumer)
        CodeGenerator.compile(new CodeAndComment(code, context.getPlaceHolderToComments()))
            ._1()
            .generate(Scala.list(context.references().toSeq()).toArray());
  }

  private static String store(DataType type, String value) {
    return switch (CodeGenerator.javaType(type)) {
      case "UTF8String" -> "strings.accept(" + value + ")";
      case "boolean" -> "numbers.accept((" + value + ") ? 1L : 0L)";
      case "float" -> "numbers.accept((long) Float.floatToRawIntBits(" + value + "))";
      case "double" -> "numbers.accept(Double.doubleToRawLongBits(" + value + "))";
      default -> "numbers.accept((long) (" + value + "))";
    };
  }

  /** Only the loop need be interpreted: the projection makes its own choice. */
  @Override
  public IntConsumer createInterpretedObject(Expression expression) {
    UnsafeProjection projection = new Projections().createObject(Scala.seq(List.of(expression)));
    projection.initialize(partitionIndex);
    return rowCount -> {
      InternalRow input;
      for (int row = 0; row < rowCount && (input = rowIfRoom(row)) != null; row++) {
        results.add(projection.apply(input));
      }
    };
  }

  private static final class Projections
      extends CodeGeneratorWithInterpretedFallback<Seq<Expression>, UnsafeProjection> {
    @Override
    public UnsafeProjection createCodeGeneratedObject(Seq<Expression> columns) {
      return GenerateUnsafeProjection.generate(
          columns, /* subexpressionEliminationEnabled= */ false);
    }

    @Override
    public UnsafeProjection createInterpretedObject(Seq<Expression> columns) {
      return InterpretedUnsafeProjection.createProjection(columns);
    }
  }
}
