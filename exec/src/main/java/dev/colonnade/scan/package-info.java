/**
 * Feeds the engine's Parquet scan: footers, pruning and file bytes, or rows from Spark's reader.
 */
@NullMarked
package dev.colonnade.scan;

import org.jspecify.annotations.NullMarked;
