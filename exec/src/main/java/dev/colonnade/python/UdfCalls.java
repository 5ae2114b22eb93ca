package dev.colonnade.python;

import dev.colonnade.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.python.ChainedPythonFunctions;
import org.apache.spark.api.python.PythonFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.PythonFuncExpression;
import org.apache.spark.sql.execution.python.EvalPythonExec.ArgumentMetadata;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.Tuple2;

/** Collects an operator's UDFs, as Spark's Python worker takes them. */
public final class UdfCalls {
  private final List<Tuple2<ChainedPythonFunctions, Object>> functions = new ArrayList<>();
  private final List<ArgumentMetadata[]> positions = new ArrayList<>();
  private final List<Expression> arguments = new ArrayList<>();

  public static UdfCalls of(List<? extends PythonFuncExpression> udfs) {
    UdfCalls calls = new UdfCalls();
    udfs.forEach(udf -> calls.add(udf, List.of()));
    return calls;
  }

  /**
   * Chains it to the UDF that is its only argument, if there is one.
   *
   * @param leading arguments that the worker takes before the UDF's own
   */
  public void add(PythonFuncExpression outermost, List<Expression> leading) {
    List<PythonFunction> chain = new ArrayList<>(List.of(outermost.func()));
    List<Expression> operands = Scala.list(((Expression) outermost).children());
    while (operands.size() == 1 && operands.get(0) instanceof PythonFuncExpression inner) {
      chain.add(0, inner.func());
      operands = Scala.list(((Expression) inner).children());
    }
    functions.add(
        new Tuple2<>(new ChainedPythonFunctions(Scala.seq(chain)), outermost.resultId().id()));
    positions.add(
        Stream.concat(leading.stream(), operands.stream())
            .map(this::place)
            .toArray(ArgumentMetadata[]::new));
  }

  /** The distinct ones of all the functions. */
  public List<Expression> arguments() {
    return arguments;
  }

  StructType schema() {
    return DataTypes.createStructType(
        IntStream.range(0, arguments.size())
            .mapToObj(i -> DataTypes.createStructField("_" + i, arguments.get(i).dataType(), true))
            .toList());
  }

  List<Tuple2<ChainedPythonFunctions, Object>> functions() {
    return functions;
  }

  ArgumentMetadata[][] positions() {
    return positions.toArray(new ArgumentMetadata[0][]);
  }

  private ArgumentMetadata place(Expression argument) {
    return argument instanceof NamedArgumentExpression named
        ? new ArgumentMetadata(positionOf(named.value()), Option.apply(named.key()), false)
        : new ArgumentMetadata(positionOf(argument), Option.empty(), false);
  }

  private int positionOf(Expression value) {
    for (int position = 0; position < arguments.size(); position++) {
      if (arguments.get(position).semanticEquals(value)) {
        return position;
      }
    }
    arguments.add(value);
    return arguments.size() - 1;
  }
}
