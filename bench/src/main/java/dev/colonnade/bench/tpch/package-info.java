/** TPC-H data and query texts. */
@NullMarked
package dev.colonnade.bench.tpch;

import org.jspecify.annotations.NullMarked;
