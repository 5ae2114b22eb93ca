/** Judges results, and prints them as tables and charts. */
@NullMarked
package dev.colonnade.bench.report;

import org.jspecify.annotations.NullMarked;
