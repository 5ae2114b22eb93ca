/** The command line of the demo and the benchmarks. */
@NullMarked
package dev.colonnade.bench;

import org.jspecify.annotations.NullMarked;
