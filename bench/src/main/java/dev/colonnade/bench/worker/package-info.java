/** The Spark application that runs a workload on one engine and measures it. */
@NullMarked
package dev.colonnade.bench.worker;

import org.jspecify.annotations.NullMarked;
