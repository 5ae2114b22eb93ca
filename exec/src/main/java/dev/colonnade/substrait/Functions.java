package dev.colonnade.substrait;

import dev.colonnade.Settings;
import dev.colonnade.substrait.PipelineSpec.JvmExpression;
import io.substrait.proto.FunctionOption;
import io.substrait.proto.Plan;
import io.substrait.proto.SimpleExtensionDeclaration;
import io.substrait.proto.SimpleExtensionDeclaration.ExtensionFunction;
import io.substrait.proto.SimpleExtensionURN;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** The functions that one plan names, and the expressions that it may have the JVM evaluate. */
public final class Functions {
  /** Functions have Spark's semantics, so none is one of Substrait's standard ones. */
  private static final String URN = "extension:dev.colonnade:spark";

  private static final int URN_ANCHOR = 1;

  private final Settings settings;
  private final Map<String, Integer> anchors = new LinkedHashMap<>();
  private final List<JvmExpression> jvmExpressions = new ArrayList<>();

  Functions(Settings settings) {
    this.settings = settings;
  }

  public static FunctionOption option(String name, String value) {
    return FunctionOption.newBuilder().setName(name).addPreference(value).build();
  }

  public int anchor(String name) {
    return anchors.computeIfAbsent(name, unused -> anchors.size() + 1);
  }

  /** The option that lets the engine have Spark evaluate {@code bound} over its arguments. */
  public FunctionOption jvmOption(Expression bound, int argumentCount) {
    Expression safe = fitForTasks(bound);
    jvmExpressions.add(new JvmExpression(safe, argumentCount, ErrorContext.allIn(safe)));
    return option("jvm", Integer.toString(jvmExpressions.size() - 1));
  }

  private static Expression fitForTasks(Expression expression) {
    return CsvOptions.withSessionDefault(
        ArrayPositions.withCheck(expression.mapChildren(Functions::fitForTasks)));
  }

  Settings settings() {
    return settings;
  }

  List<JvmExpression> jvmExpressions() {
    return jvmExpressions;
  }

  void declareIn(Plan.Builder plan) {
    plan.addExtensionUrns(
        SimpleExtensionURN.newBuilder().setExtensionUrnAnchor(URN_ANCHOR).setUrn(URN));
    anchors.forEach(
        (name, anchor) ->
            plan.addExtensions(
                SimpleExtensionDeclaration.newBuilder()
                    .setExtensionFunction(
                        ExtensionFunction.newBuilder()
                            .setExtensionUrnReference(URN_ANCHOR)
                            .setFunctionAnchor(anchor)
                            .setName(name))));
  }
}
