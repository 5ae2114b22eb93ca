/** Starts each engine in a JVM of its own, as a user would. */
@NullMarked
package dev.colonnade.bench.launch;

import org.jspecify.annotations.NullMarked;
