/** TPC-H and TPC-DS: their data and query texts. */
@NullMarked
package dev.colonnade.bench.tpc;

import org.jspecify.annotations.NullMarked;
