package dev.colonnade.substrait;

import static dev.colonnade.substrait.ExpressionTable.DOMAIN;
import static dev.colonnade.substrait.ExpressionTable.OVERFLOW;
import static dev.colonnade.substrait.ExpressionTable.checks;
import static dev.colonnade.substrait.ExpressionTable.integer;
import static dev.colonnade.substrait.ExpressionTable.isTransparent;
import static dev.colonnade.substrait.ExpressionTable.literal;
import static dev.colonnade.substrait.ExpressionTable.text;

import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.*;
import org.apache.spark.sql.catalyst.expressions.Empty2Null;
import org.apache.spark.sql.catalyst.expressions.GetJsonObject;
import org.apache.spark.sql.catalyst.expressions.StringSplit;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.util.CharVarcharCodegenUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.UTF8String;

/** Functions of text in the default collation, and of binary values. */
final class StringExpressions {
  /** How wildcard_match.cc takes % and _. */
  private static final int ANY_TEXT = 0xFF;

  private static final int ANY_CHARACTER = 0xFE;

  private StringExpressions() {}

  static void addTo(ExpressionTable table) {
    addSearches(table);
    addParts(table);
    addBuilders(table);
    charCheck(table, "readSidePadding", "char_padding", false);
    charCheck(table, "charTypeWriteSideCheck", "char_check", true);
    charCheck(table, "varcharTypeWriteSideCheck", "varchar_check", true);
  }

  private static void addSearches(ExpressionTable table) {
    table.when(
        Like.class, e -> isTransparent(e) && isPlainPattern(e), (e, to) -> to.kernel("like", e));
    table.when(
        Like.class,
        e -> isTransparent(e) && wildcards(e).isPresent(),
        (e, to) ->
            to.kernelWithTwin(
                "wildcard_match", e, List.of(e.left()), List.of(wildcards(e).orElseThrow())));
    table.exact(StartsWith.class, "starts_with");
    table.exact(EndsWith.class, "ends_with");
    table.exact(Contains.class, "contains");
    table.when(
        StringInstr.class,
        ExpressionTable::isTransparent,
        (e, to) ->
            to.kernelWithTwin("instr", e, List.of(e.str(), e.substr()), List.of(integer(1))));
    table.when(
        StringLocate.class,
        e -> isTransparent(e) && literal(e.start(), Integer.class).isPresent(),
        (e, to) ->
            to.kernelWithTwin(
                "locate", e, List.of(e.substr(), e.str()), List.of((Literal) e.start())));
  }

  private static void addParts(ExpressionTable table) {
    table.when(
        Length.class,
        ExpressionTable::isTransparent,
        (e, to) ->
            to.kernel(
                e.child().dataType() instanceof StringType ? "char_length" : "octet_length", e));
    table.exact(OctetLength.class, "octet_length");
    table.when(
        BitLength.class,
        ExpressionTable::isTransparent,
        (e, to) ->
            to.kernel("multiply", e.dataType(), List.of(new OctetLength(e.child()), integer(8))));
    table.exact(Empty2Null.class, "empty_to_null");
    table.withTwin(Ascii.class, "ascii");
    table.when(
        Substring.class,
        e -> isTransparent(e) && e.dataType() instanceof StringType,
        (e, to) -> to.kernelWithTwin("substring", e));
    table.withTwin(StringTrim.class, "trim");
    table.withTwin(StringTrimLeft.class, "ltrim");
    table.withTwin(StringTrimRight.class, "rtrim");
    table.withTwin(SubstringIndex.class, "substring_index");
    table.when(ElementAt.class, StringExpressions::isSplitPart, StringExpressions::splitPart);
    table.when(
        StringSplit.class,
        e -> isTransparent(e) && separator(e).isPresent(),
        (e, to) ->
            to.kernelWithTwin(
                "split", e, List.of(e.str(), e.limit()), separator(e).orElseThrow().parameters()));
    table.when(
        GetJsonObject.class,
        e -> isTransparent(e) && steps(e).isPresent(),
        (e, to) ->
            to.kernelWithTwin("get_json_object", e, List.of(e.json()), steps(e).orElseThrow()));
  }

  private static void addBuilders(ExpressionTable table) {
    table.withTwin(Upper.class, "upper");
    table.withTwin(Lower.class, "lower");
    table.withTwin(InitCap.class, "initcap");
    table.withTwin(Concat.class, "concat");
    table.withTwin(ConcatWs.class, "concat_ws");
    table.withTwin(StringReplace.class, "replace");
    table.withTwin(Reverse.class, "reverse");
    table.withTwin(StringRepeat.class, "repeat", OVERFLOW);
    table.withTwin(StringLPad.class, "lpad", OVERFLOW);
    table.withTwin(StringRPad.class, "rpad", OVERFLOW);
    table.always(
        StringSpace.class, (e, to) -> to.translate(new StringRepeat(text(" "), e.child())));
    table.when(
        StringTranslate.class,
        e -> isTransparent(e) && isAscii(e.matchingExpr()) && isAscii(e.replaceExpr()),
        (e, to) ->
            to.kernelWithTwin(
                "translate",
                e,
                List.of(e.srcExpr()),
                List.of((Literal) e.matchingExpr(), (Literal) e.replaceExpr())));
  }

  /** What Spark wraps a CHAR or VARCHAR column in. */
  private static void charCheck(ExpressionTable table, String method, String name, boolean fails) {
    table.when(
        StaticInvoke.class,
        e ->
            e.staticObject() == CharVarcharCodegenUtils.class
                && e.functionName().equals(method)
                && isTransparent(e)
                && literal(e.arguments().last(), Integer.class).isPresent(),
        (e, to) -> to.kernelWithTwin(name, e, checks(fails, DOMAIN)));
  }

  private static Optional<SplitPattern> separator(StringSplit e) {
    return literal(e.regex(), UTF8String.class).map(UTF8String::toString).flatMap(SplitPattern::of);
  }

  private static Optional<List<Literal>> steps(GetJsonObject e) {
    return literal(e.path(), UTF8String.class).map(UTF8String::toString).flatMap(JsonPaths::steps);
  }

  private static boolean isAscii(Expression e) {
    return literal(e, UTF8String.class).filter(UTF8String::isFullAscii).isPresent();
  }

  /** Spark matches decoded text, in which any invalid bytes have become U+FFFD. */
  private static boolean isPlainPattern(Like e) {
    return literal(e.right(), UTF8String.class)
        .filter(
            pattern ->
                pattern
                    .toString()
                    .chars()
                    .noneMatch(c -> c == '_' || c == e.escapeChar() || c == '\uFFFD'))
        .isPresent();
  }

  /** Nothing for a pattern that varies, or that Spark refuses. */
  private static Optional<Literal> wildcards(Like e) {
    Optional<UTF8String> pattern = literal(e.right(), UTF8String.class).filter(UTF8String::isValid);
    if (pattern.isEmpty() || e.escapeChar() > Byte.MAX_VALUE) {
      return Optional.empty();
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    boolean escaped = false;
    for (byte next : pattern.get().getBytes()) {
      if (escaped && next != '%' && next != '_' && next != e.escapeChar()) {
        return Optional.empty();
      } else if (escaped) {
        out.write(next);
        escaped = false;
      } else if (next == e.escapeChar()) {
        escaped = true;
      } else {
        out.write(next == '%' ? ANY_TEXT : next == '_' ? ANY_CHARACTER : next);
      }
    }
    return escaped
        ? Optional.empty()
        : Optional.of(new Literal(out.toByteArray(), DataTypes.BinaryType));
  }

  /** What Spark replaces split_part with. */
  private static boolean isSplitPart(ElementAt e) {
    return e.left() instanceof StringSplitSQL split
        && isTransparent(split)
        && !e.failOnError()
        && e.defaultValueOutOfBound().exists(value -> UTF8String.EMPTY_UTF8.equals(value.value()));
  }

  private static io.substrait.proto.Expression splitPart(ElementAt e, ExpressionTranslator to) {
    StringSplitSQL split = (StringSplitSQL) e.left();
    return to.kernelWithTwin(
        "split_part",
        e,
        List.of(split.str(), split.delimiter(), e.right()),
        List.of(),
        checks(ArrayPositions.mayBeInvalid(e.right()), DOMAIN));
  }
}
