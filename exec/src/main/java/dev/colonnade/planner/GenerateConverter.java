package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.Functions;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.RelTranslator;
import dev.colonnade.substrait.Relation;
import dev.colonnade.substrait.Types;
import io.substrait.proto.Expression.ScalarFunction;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CollectionGenerator;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Explode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Generator;
import org.apache.spark.sql.catalyst.expressions.Inline;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.PosExplode;
import org.apache.spark.sql.catalyst.expressions.Stack;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.unsafe.types.UTF8String;

/** The engine unnests the bytes that an array or a map has in an UnsafeRow. */
final class GenerateConverter
    implements OperatorConverter<GenerateExec>, RelTranslator<GenerateExec> {
  private static final long serialVersionUID = 1L;

  private static final Set<Class<?>> GENERATORS =
      Set.of(Explode.class, PosExplode.class, Inline.class, Stack.class);

  static boolean isNative(Generator generator) {
    return GENERATORS.contains(generator.getClass());
  }

  @Override
  public Class<GenerateExec> operator() {
    return GenerateExec.class;
  }

  @Override
  public Conversion convert(GenerateExec node, Demand demand, Planner planner) {
    if (!isNative(node.generator())) {
      return new Conversion.Refused(
          ((Expression) node.generator()).prettyName() + " has no native form");
    }
    // Spark fills the rows that have no values with nulls, however many they are.
    if (node.generator() instanceof Stack stack && rowCount(stack) >= stack.children().size()) {
      return new Conversion.Refused("stack has more rows than values");
    }
    // Such an element is wider in an array than in the engine.
    if (node.generatorOutput().exists(column -> column.dataType() instanceof NullType)) {
      return new Conversion.Refused("the engine can't unnest values of type VOID");
    }
    return planner.operator(node, this, demand, Planner.inputDemand(node, demand));
  }

  @Override
  public Relation translate(GenerateExec node, NodeContext context) {
    CollectionGenerator generator =
        node.generator() instanceof Stack stack
            ? unstacked(stack)
            : (CollectionGenerator) node.generator();
    Expression collection = ((Expression) generator).children().head();
    List<Attribute> passed =
        Scala.list(node.requiredChildOutput()).stream()
            .filter(context.required()::contains)
            .toList();
    List<Expression> columns = new ArrayList<>(passed);
    columns.add(collection);
    Relation input = context.projectApart(context.input(node.child(), node.references()), columns);

    String kind = collection.dataType() instanceof MapType ? "MAP" : "ARRAY";
    ScalarFunction.Builder call =
        ScalarFunction.newBuilder()
            .addOptions(Functions.option("of", generator.inline() ? "STRUCTS" : kind))
            .addOptions(Functions.option("position", Boolean.toString(generator.position())))
            .addOptions(Functions.option("outer", Boolean.toString(node.outer())));
    List<Attribute> generated = Scala.list(node.generatorOutput());
    List<Attribute> elements = generated.subList(generator.position() ? 1 : 0, generated.size());
    call.getOutputTypeBuilder().setStruct(Types.schema(elements).getStruct());
    return new Relation(
        ExtensionRels.of("Unnest", input.rel(), call, context.common()),
        Stream.concat(passed.stream(), generated.stream()).toList());
  }

  private static int rowCount(Stack stack) {
    return (Integer) stack.children().head().eval(null);
  }

  /** The same rows, from an array of them. */
  private static CollectionGenerator unstacked(Stack stack) {
    Iterator<Expression> values = Scala.list(stack.children()).listIterator(1);
    StructField[] fields = stack.elementSchema().fields();
    List<Expression> rows = new ArrayList<>();
    for (int count = rowCount(stack); rows.size() < count; ) {
      List<Expression> row = new ArrayList<>();
      for (StructField field : fields) {
        row.add(new Literal(UTF8String.fromString(field.name()), DataTypes.StringType));
        row.add(values.hasNext() ? values.next() : new Literal(null, field.dataType()));
      }
      rows.add(fields.length == 1 ? row.get(1) : new CreateNamedStruct(Scala.seq(row)));
    }
    Expression array = new CreateArray(Scala.seq(rows), false);
    return fields.length == 1 ? new Explode(array) : new Inline(array);
  }
}
