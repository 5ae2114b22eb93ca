"""Vectorized UDFs give Spark's results from native batches. Run it with `./run test python`."""

import os
import re
import unittest
from typing import Iterator

import pandas as pd
import pyarrow as pa
from pyspark.errors import PythonException
from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

NATIVE = re.compile(r"Colonnade\w+(Python|InPandas|InArrow)")
FLAT_VALUES = [
    "n % 3 = 0",
    "tinyint(n % 100)",
    "smallint(n)",
    "int(n)",
    "n",
    "float(n / 7)",
    "n / 7",
    "cast(n / 100 AS decimal(9, 2))",
    "cast(n AS decimal(19, 0)) * 100000000000000001",
    "repeat('\u00e9' || n, n % 5)",
    "unhex(hex(n))",
    "date_from_unix_date(int(n))",
    "timestamp_seconds(n * 1000)",
    "cast(timestamp_seconds(n) AS timestamp_ntz)",
    "make_dt_interval(int(n))",
]
NESTED_VALUES = [
    "if(n > 0, sequence(0, n % 9), null)",
    "if(n % 5 > 0, named_struct('a', n, 'b', if(n > 9, array(string(n), null), null)), null)",
    "if(n % 4 > 0, map(string(id), array(named_struct('c', n / 7))), null)",
]


def spark():
    return SparkSession.active()


def numbers(count=12000):
    """The filter leaves batches whose sizes aren't multiples of 8."""
    ids = spark().range(0, count, 1, 1).where("id % 7 > 0")
    return ids.selectExpr("id", "if(id % 11 = 0, null, id) AS n")


def every_type(count=12000):
    values = FLAT_VALUES + NESTED_VALUES
    return numbers(count).selectExpr(*(f"{e} AS c{i}" for i, e in enumerate(values)))


def groups(count=9000):
    """One group spans several batches, one has a null key, and some have a single row."""
    return numbers(count).selectExpr("if(n > 100, 0, n % 60) AS k", "id", "n / 4 AS v")


def unchanged(batches):
    yield from batches


def setUpModule():
    session = (
        SparkSession.builder.master("local[1]")
        .config("spark.driver.extraClassPath", os.environ["COLONNADE_JAR"])
        .config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1")
        .config("spark.plugins", "dev.colonnade.ColonnadePlugin")
        .config("spark.colonnade.disable", "CostFallback")
        .config("spark.memory.offHeap.enabled", "true")
        .config("spark.memory.offHeap.size", "24m")
        .config("spark.unsafe.exceptionOnMemoryLeak", "true")
        .config("spark.sql.session.timeZone", "Asia/Kolkata")
        .config("spark.sql.shuffle.partitions", "2")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.log.level", "OFF")
        .getOrCreate()
    )
    unittest.addModuleCleanup(session.stop)


class ArrowUdfTest(unittest.TestCase):
    def set(self, key, value):
        spark().conf.set(key, value)
        self.addCleanup(spark().conf.unset, key)

    def assert_sparks_rows(self, query, native=True):
        self.set("spark.colonnade.enabled", False)
        expected = sorted(map(repr, query().collect()))
        self.set("spark.colonnade.enabled", True)
        result = query()
        rows = sorted(map(repr, result.collect()))
        self.assertTrue(rows == expected, "The rows differ from Spark's")
        plan = result._jdf.queryExecution().executedPlan().toString()
        self.assertEqual(bool(NATIVE.search(plan)), native, plan)

    def test_every_type_goes_there_and_back(self):
        def same(values: pa.Array) -> pa.Array:
            return values

        def query():
            table = every_type()
            return table.select("*", *(F.arrow_udf(same, f.dataType)(f.name) for f in table.schema))

        self.assert_sparks_rows(query)
        self.set("spark.sql.execution.arrow.useLargeVarTypes", True)
        self.assert_sparks_rows(query)

    def test_batches_end_where_sparks_do(self):
        @F.pandas_udf("long")
        def place(ids: pd.Series, texts: pd.Series) -> pd.Series:
            return (ids - ids.min()) * 100000 + len(texts)

        def query():
            return numbers().select(place("id", F.expr("array_repeat(repeat('x', n % 40), int(n % 3))")))

        for key, limit in [("maxRecordsPerBatch", 5003), ("maxBytesPerBatch", 30000)]:
            with self.subTest(key):
                self.set("spark.sql.execution.arrow." + key, limit)
                self.assert_sparks_rows(query)

    def test_chained_named_and_shared_arguments_and_nested_results(self):
        double = F.udf(lambda n: n and 2 * n, "long", useArrow=True)
        pair = F.udf(lambda a, b: [a, b], "array<long>", useArrow=True)
        self.assert_sparks_rows(
            lambda: numbers(300)
            .withColumn("kept", F.expr("map(id, array(n))"))
            .select("kept", double(double("id")), pair(b="id", a=F.expr("id + (SELECT 5)")))
        )

    def test_rows_wait_on_disk_for_a_udf_that_reads_all_its_input_first(self):
        @F.pandas_udf("long")
        def below_max(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
            everything = pd.concat(list(batches))
            yield everything.max() - everything

        self.assert_sparks_rows(
            lambda: numbers(200000)
            .selectExpr("id", "repeat(md5(string(id)), 10) AS text")
            .select(F.bit_xor(F.xxhash64("text", below_max("id"))))
        )

    def test_no_rows_and_an_early_end(self):
        negate = F.pandas_udf(lambda ids: -ids, "long")
        self.assert_sparks_rows(lambda: numbers().where("id * id = 2").select(negate("id")))
        self.assert_sparks_rows(
            lambda: numbers(10**9).select(negate("id").alias("v")).where("v < -9").limit(3)
        )

    def test_errors_are_sparks(self):
        fails = F.pandas_udf(lambda ids: 1 // 0, "long")
        with self.assertRaisesRegex(PythonException, "ZeroDivisionError"):
            numbers().select(fails("id")).collect()
        same = F.pandas_udf(lambda values: values, "double")
        with self.assertRaisesRegex(Exception, "DIVIDE_BY_ZERO"):
            numbers().select(same(F.expr("1 / (id - 11000)"))).collect()

    def test_collects_sparks_tables_and_frames(self):
        self.set("spark.sql.execution.arrow.pyspark.enabled", True)
        self.set("spark.sql.execution.arrow.pyspark.fallback.enabled", False)
        for codec in ["none", "zstd"]:
            self.set("spark.sql.execution.arrow.compression.codec", codec)
            results = []
            for enabled in [False, True]:
                self.set("spark.colonnade.enabled", enabled)
                values = every_type(25000)
                results.append((values.toArrow(), values.toPandas()))
            self.assertIn("Colonnade", values._jdf.queryExecution().executedPlan().toString())
            self.assertTrue(results[1][0].equals(results[0][0]))
            pd.testing.assert_frame_equal(results[1][1], results[0][1])

    def test_a_variant_argument_is_left_to_spark(self):
        one = F.udf(lambda value: 1, "int", useArrow=True)
        self.assert_sparks_rows(
            lambda: numbers(50).select(one(F.expr("cast(n AS variant)"))), native=False
        )

    def test_functions_over_batches(self):
        def sizes(frames):
            for frame in frames:
                yield pd.DataFrame({"size": [len(frame)], "first": [frame.c4.min()]})

        self.set("spark.sql.execution.arrow.maxBytesPerBatch", 300000)
        self.assert_sparks_rows(lambda: every_type().mapInPandas(sizes, "size int, first long"))
        self.assert_sparks_rows(lambda: every_type().mapInArrow(unchanged, every_type().schema))
        self.assert_sparks_rows(
            lambda: numbers().where("id * id = 2").mapInArrow(unchanged, "id long, n long")
        )

    def test_results_that_break_their_schema_raise_sparks_errors(self):
        def error(schema):
            with self.assertRaises(Exception) as raised:
                numbers().mapInArrow(unchanged, schema).collect()
            return re.search(r"\[[A-Z_.]+\].*|java\.lang\.\w+Exception.*", str(raised.exception))[0]

        for validates in [False, True]:
            self.set("spark.sql.execution.arrow.pyspark.validateSchema.enabled", validates)
            for schema in ["id long, n long NOT NULL", "id long, n int"]:
                self.set("spark.colonnade.enabled", False)
                expected = error(schema)
                self.set("spark.colonnade.enabled", True)
                self.assertEqual(error(schema), expected)

    def test_a_limit_may_stop_before_a_null_that_breaks_the_schema(self):
        self.assert_sparks_rows(
            lambda: numbers().mapInArrow(unchanged, "id long, n long NOT NULL").limit(3)
        )

    def test_a_large_constant_is_copied_a_few_rows_at_a_time(self):
        size = F.arrow_udf(lambda ids, blobs: pa.array([len(ids)] * len(ids)), "long")
        self.set("spark.sql.execution.arrow.maxBytesPerBatch", 3000000)
        self.assert_sparks_rows(
            lambda: numbers(4000).select(size("id", F.lit(bytes(10**6))).alias("n")).limit(9)
        )

    def test_each_partition_of_a_task_frees_its_vectors(self):
        def query():
            texts = spark().range(0, 16000, 1, 16).selectExpr("repeat('x', 2000) AS text")
            return texts.mapInArrow(unchanged, "text string").coalesce(1).select(F.count("*"))

        allocator = spark()._jvm.org.apache.spark.sql.util.ArrowUtils.rootAllocator()
        before = allocator.getPeakMemoryAllocation()
        self.assert_sparks_rows(query)
        self.assertLess(allocator.getPeakMemoryAllocation(), max(before + 1, 24 << 20))

    def test_functions_over_groups(self):
        def summary(key, frame):
            return pd.DataFrame({"key": [str(key)], "size": [len(frame)], "total": [frame.v.sum()]})

        def sizes(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for batch in batches:
                yield pa.RecordBatch.from_pydict({"size": [len(batch)]})

        schema = "key string, size int, total double"
        for keys in [["k"], [], [F.expr("array(k % 2)"), F.expr("string(k % 3) COLLATE UNICODE")]]:
            self.assert_sparks_rows(lambda: groups().groupBy(*keys).applyInPandas(summary, schema))
        self.set("spark.sql.execution.arrow.maxRecordsPerBatch", 1000)
        self.assert_sparks_rows(lambda: groups().groupBy("k").applyInArrow(sizes, "size long"))

    def test_functions_over_pairs_of_groups(self):
        def sizes(key, left, right):
            return pd.DataFrame({"sizes": [str((key, left.shape, right.shape))]})

        def table_sizes(left, right):
            return pa.table({"sizes": [str((left.shape, right.shape))]})

        def pairs():
            others = numbers(200).selectExpr("n % 40 * 2 AS k", "array(id)")
            return groups().groupBy("k").cogroup(others.groupBy("k"))

        self.assert_sparks_rows(lambda: pairs().applyInPandas(sizes, "sizes string"))
        self.assert_sparks_rows(lambda: pairs().applyInArrow(table_sizes, "sizes string"))

    def test_aggregates(self):
        @F.pandas_udf("double")
        def total(values: pd.Series, weights: pd.Series) -> float:
            return (values * weights).sum()

        results = [total("v", "id") + 1, total(weights="v", values=F.lit(2))]
        self.assert_sparks_rows(lambda: groups().groupBy(F.expr("k + 1")).agg(*results))
        self.assert_sparks_rows(lambda: groups().agg(*results))
        self.assert_sparks_rows(lambda: groups().where("id * id = 2").agg(*results))

    def test_aggregates_over_windows(self):
        @F.pandas_udf("string")
        def ends(ids: pd.Series) -> str:
            return str((len(ids), ids.min(), ids.max()))

        by_key = Window.partitionBy(F.expr("k % 3"))
        by_id = by_key.orderBy("id")
        frames = [
            by_id,
            by_id.rowsBetween(Window.unboundedPreceding, Window.unboundedFollowing),
            by_id.rowsBetween(-3, -2),
            by_id.rowsBetween(1, Window.unboundedFollowing),
            by_id.rangeBetween(2, 9),
        ]
        self.assert_sparks_rows(lambda: groups().select("v", ends("id").over(by_key)))
        self.assert_sparks_rows(
            lambda: groups(300).select("v", *(ends("id").over(frame) for frame in frames))
        )


if __name__ == "__main__":
    unittest.main(warnings="ignore")
