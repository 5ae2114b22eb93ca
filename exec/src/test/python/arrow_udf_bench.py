"""Times Python's vectorized UDFs with Colonnade off and on.

Usage: COLONNADE_JAR=... python3 arrow_udf_bench.py
"""

import os
import tempfile
import time

import pandas as pd
import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

ROWS = 4_000_000
RUNS = 3


def jobs(table):
    @F.pandas_udf("double")
    def mean(values: pd.Series) -> float:
        return values.mean()

    sizes = F.arrow_udf(lambda lists: pa.compute.list_value_length(lists), "int")
    return {
        "nested argument": lambda: table.select(F.sum(sizes("tags"))).collect(),
        "mapInArrow": lambda: table.mapInArrow(lambda all: all, table.schema).count(),
        "applyInPandas": lambda: table.drop("tags")
        .groupBy("key")
        .applyInPandas(lambda group: group.head(1), table.drop("tags").schema)
        .count(),
        "aggregate": lambda: table.groupBy("key").agg(mean("price")).collect(),
        "toArrow": lambda: table.toArrow().num_rows,
    }


def best_seconds(spark, enabled, job):
    spark.conf.set("spark.colonnade.enabled", enabled)
    seconds = []
    for _ in range(RUNS):
        start = time.perf_counter()
        job()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def main():
    spark = (
        SparkSession.builder.master("local[2]")
        .config("spark.driver.memory", "4g")
        .config("spark.driver.extraClassPath", os.environ["COLONNADE_JAR"])
        .config("spark.plugins", "dev.colonnade.ColonnadePlugin")
        .config("spark.ui.showConsoleProgress", "false")
        .getOrCreate()
    )
    with tempfile.TemporaryDirectory() as directory:
        spark.range(ROWS).selectExpr(
            "id % 200 AS key", "id / 7 AS price", "'n' || id % 999 AS name", "array(id, 1, 2) AS tags"
        ).write.mode("overwrite").parquet(directory)
        for name, job in jobs(spark.read.parquet(directory)).items():
            off, on = (best_seconds(spark, enabled, job) for enabled in [False, True])
            print(f"{name:16} {off:6.2f} s off {on:6.2f} s on")


if __name__ == "__main__":
    main()
